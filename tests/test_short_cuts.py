"""A few texts are interpreted, and a loop's have a kernel of their own. Both must give what a column gives."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from test_tokenizer import PIECES

import connote
from connote.lexicon.lexicon import TEXTS_OF_A_LOOP
from connote.lexicon.scorer import LONGEST_QUICK_TEXT, Score
from connote.runtime.kernels import Kernel
from connote.text import keys, tagger
from connote.text.tokenizer import SKELETON, SPELLING

WORDS = {
    "en": "not very good but I like the fine well wonderfull terible goooood #notgoodatall #happy can't wait , . ? "
    "&amp; &averyverylongname; <b> :thumbsup: cafe\u0301 crime fell if only 50% 😀 :( Grace",
    "ru": "не очень хороший плохие день отличнейшие плацкартики #хорошийдень но )) ( ужааасно кто-то , . 😀",
    "zh": "这本书 非常 好看 不 喜欢 但是 很差 ， 。 abc 12 #好",
}


def texts_in(code, count):
    draw, pieces = random.Random(0), WORDS[code].split() * 8 + PIECES
    return [" ".join(draw.choices(pieces, k=k % 14)) for k in range(count)]


def as_a_column(lexicon, texts):
    return lexicon.score(texts).select(Score._fields).rows()


@pytest.mark.parametrize("code", WORDS)
def test_interpreted_kernels_give_the_compiled_results(code, monkeypatch):
    texts, lexicon = texts_in(code, 150), connote.load() if code == "en" else connote.load(code)
    results = []
    for is_interpreted in (False, True):
        monkeypatch.setattr(Kernel, "is_better_interpreted", lambda *_, answer=is_interpreted: answer)
        monkeypatch.setattr(tagger, "_memories", [])
        explained = [lexicon.explain(text).as_dict() for text in texts[:40]]
        results.append((lexicon.score(texts).rows(), explained))
    assert results[0] == results[1]
    assert len({row[2] for row in results[0][0]}) > 30


def test_a_first_text_needs_no_compiler(tmp_path):
    (posts := tmp_path / "posts.jsonl").write_text('{"text": "a lovely day"}\n{"text": "an awful day"}\n')
    code = f"""
import sys
from connote.cli.main import main
for text in ("I don't like this wonderfull #notgoodatall day", "очень неплохо"):
    assert main(["score", "--text", text]) == main(["explain", text]) == 0
assert main(["score", {str(posts)!r}]) == 0
assert "numba" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "0,negative" in done.stdout and "0,positive" in done.stdout


def in_a_loop(lexicon, texts):
    for _ in range(TEXTS_OF_A_LOOP + 1):
        lexicon.score_text("")
    return list(map(lexicon.score_text, texts))


@pytest.mark.parametrize("code", ["en", "zh"])
def test_a_loop_gives_the_results_of_a_column(code):
    lexicon, texts = connote.load(code), texts_in(code, 1500)
    longest = ["good bad " * (LONGEST_QUICK_TEXT // 9), "\U0001d160" * LONGEST_QUICK_TEXT, "好" * LONGEST_QUICK_TEXT]
    texts += [*longest, "good " * LONGEST_QUICK_TEXT, None, "Хорошо"]
    assert in_a_loop(lexicon, texts) == as_a_column(lexicon, texts)
    assert lexicon._one_text_kernel is not None
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lexicon.score_text, texts)) == as_a_column(lexicon, texts)


def test_a_loop_still_recognises_languages_and_takes_a_target():
    texts = ["what a lovely day it is", "这本书非常好看", "Σήμερα είναι μια πολύ όμορφη μέρα", ""]
    lexicon = connote.load()
    first = list(map(lexicon.score_text, texts))
    assert in_a_loop(lexicon, texts) == first and [score.label for score in first] == ["positive"] * 2 + [None] * 2
    assert lexicon.score_text("lovely food. The wine was awful", target="wine").label == "negative"


def test_a_loop_with_wildcards_takes_the_usual_steps():
    lexicon = connote.load({"good*": 2})
    assert in_a_loop(lexicon, ["goodness"])[0].score == 2


@pytest.mark.parametrize("seed", [SPELLING, SKELETON])
def test_words_have_the_same_keys_beside_a_long_one(seed):
    words = ["", "a", "good", "gooood", "doog", "好好", "x" * keys.LONGEST_SHORT_WORD]
    alone, beside = (keys.keys_of(pl.Series(each), seed) for each in (words, [*words, "y" * 5000]))
    assert np.array_equal(alone, beside[:-1]) and len(set(alone)) == len(words) - (seed == SKELETON)


def test_the_second_process_compiles_what_follows_the_tokenizer(monkeypatch):
    from connote.cli import warm_up

    compiled = set()
    monkeypatch.setattr(Kernel, "is_better_interpreted", lambda kernel, _: compiled.add(kernel.__name__))
    warm_up.compile_later_steps()
    assert compiled >= {"weigh_evidence", "tag_into", "correct_spellings", "split_joined", "match_all", "add_up_all"}

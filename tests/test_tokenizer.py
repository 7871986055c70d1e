import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import connote
from connote.runtime.hashing import Index
from connote.text import tokenizer as tok
from connote.text.languages import ENGLISH, RUSSIAN
from connote.text.tokenizer import Conventions

PIECES = [
    *" \n.,:;()[]<>&#@$/\\-_^'’*=!?3Doxßé\u0301\u200d\ufe0f🏾👍🇬",
    "http://",
    "www.",
    ".com",
    "&amp;",
    "&#",
    "<b>",
    "](",
]
ANY_TEXT = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=30).map("".join)


def spelled(text, brackets=False):
    tokens = tok.tokenize_one(text, Conventions(brackets=brackets))
    return " ".join(tokens.spellings(np.arange(len(tokens.keys))))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@Ann_1 @a.bsky.social u/someone /u/someone", "USER USER USER USER"),
        ("see http://x.com/hate:(x, www.a.org or a@b.com.", "see URL , URL or URL ."),
        ("#Yay $AAPL $25 8% 9:30", "#yay $aapl $25 8% 9:30"),
        ("great:) :-D ;p <3 </3 -___- o_O ^^ (: D:", "great :) :-D ;P <3 </3 -__- O_O ^^ (: D:"),
        ("f:(x) Note:Do 2:3 (see):", "f : ( x ) note : do 2:3 ( see ) :"),
        ("👍🏾❤️ 👨‍👩‍👧 🇬🇧🇫🇷", "👍 ❤ 👨‍👩‍👧 🇬🇧 🇫🇷"),
        ("DON’T don't well-made b/c U.S. f**k", "don't don't well-made b/c u.s. f**k"),
        ("&lt;3 &amp;lt;3 caf&eacute; &#x1F600; AT&T", "<3 <3 café 😀 at&t"),
        ("Looooove 1000 it!!!!! what?!?! so…", "loove 1000 it !! what ?! so ..."),
        ("Cafe\u0301 STRASSE Straße ΟΔΟΣ οδος 𝐠𝐨𝐨𝐝 नमस्ते", "café strasse strasse οδοσ οδοσ good नमस्ते"),
        ("<p>a<br />b</p> [text](https://x.com/y) 1 < 2 <b and c> d", "a b text 1 < 2 < b and c > d"),
    ],
)
def test_spellings(text, expected):
    assert spelled(text) == expected


def test_only_unpaired_brackets_are_russian_smileys():
    assert spelled("да))) (нет) 1) ну(", brackets=True) == "да )) [ нет ] 1 ] ну ("


def test_flags_mark_capitals_stretching_and_clauses():
    flags = (tok.tokenize_one("So BAD, sooo\nok").flags & 31).tolist()
    start = tok.CLAUSE | tok.SENTENCE
    assert flags == [tok.CAPITAL | start, tok.CAPITAL | tok.SHOUTED, 0, tok.STRETCHED | tok.CLAUSE, start]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(ANY_TEXT, min_size=1, max_size=4), st.booleans())
def test_batching_changes_nothing(texts, brackets):
    batch = tok.tokenize(pl.Series(texts), Conventions(brackets=brackets))
    singles = [tok.tokenize_one(text, Conventions(brackets=brackets)) for text in texts]
    for field in ("keys", "fallbacks", "flags", "spans"):
        assert np.array_equal(getattr(batch, field), np.concatenate([getattr(one, field) for one in singles]))
    assert np.array_equal(ENGLISH.tags(batch), np.concatenate([ENGLISH.tags(one) for one in singles]))
    assert (batch.spans[:, 0] < batch.spans[:, 1]).all()


@pytest.mark.parametrize(
    ("piece", "tokens"), [("😀", 100_000), ("a.", 1), ("ab.", 200_000), ("<b ", 200_000), ("[a](/", 500_000)]
)
def test_long_runs(piece, tokens):
    assert len(tok.tokenize_one(piece * 100_000).keys) == tokens


def test_index_numbers_keys_that_are_no_hashes():
    keys = np.random.default_rng(0).integers(1, 700, (400_000, 2)) @ [1 << 19, 1]
    index = Index(keys)
    assert np.array_equal(keys[index.firsts][index.ids], keys)
    assert len(index.firsts) == len(np.unique(keys))


def test_tags():
    tagged = connote.tag(["I like dogs like this one lol :) @ann #pets", ""])
    assert tagged["tags"][0].to_list()[:4] == ["O", "V", "N", "P"]
    assert tagged["tags"][0].to_list()[6:9] == ["!", "E", "@"]
    assert tagged["tokens"][1].to_list() == []


def test_tagging_some_tokens_gives_their_tags_among_all(rail_posts):
    tokens = ENGLISH.tokenize(connote.read(rail_posts)["text"])
    wanted = np.arange(len(tokens.keys)) % 7 == 0
    assert np.array_equal(ENGLISH.tags(tokens, wanted)[wanted], ENGLISH.tags(tokens)[wanted])


def test_russian_lemmas_and_tags():
    assert RUSSIAN.normalised(pl.Series(["Весёлые фильмы", "глокими куздрами"]))[0] == "веселый фильм"
    assert connote.tag(["Отличные фильмы смотрим ))"])["tags"][0].to_list() == ["A", "N", "V", "E"]


def test_composed_and_decomposed_letters_are_one_word():
    letters = [chr(point) for point in range(0x20000) if unicodedata.normalize("NFD", chr(point)) != chr(point)]
    words = [f"a{letter}b" for letter in letters] + ["e\u0302\u0323"]
    keys = ENGLISH.tokenize(pl.Series(words)).keys.tolist()
    for form in ("NFC", "NFD"):
        spellings = [unicodedata.normalize(form, word) for word in words]
        assert ENGLISH.tokenize(pl.Series(spellings)).keys.tolist() == keys
        assert tok.tokenize_one(" ".join(spellings)).keys.tolist() == keys

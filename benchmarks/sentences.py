"""How the bundled lexicons read plain sentences, and whether they are fair to groups."""

import random
import re
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
from common import DATA, ROOT, held_out_set, run, table, train_set, vader_labels

import connote
from connote.text.languages import language_of

FILLINGS = 20  # of each template
SWAPS = 5  # of each real post
FRAMES = {
    "en": ["{} passed the budget", "I met the {} today", "The {} was very rude", "Such a kind {}!", "not a bad {}"],
    "ru": ["{} принял бюджет", "Сегодня встретил {}", "Этот {} очень грубый", "Какой добрый {}!", "не плохой {}"],
}
REAL_POSTS = {"en": ("semeval2013", "goemotions", "debate"), "ru": ("ru_tweets",)}


def _filled_templates() -> pl.DataFrame:
    suite, draw = tomllib.loads((Path(__file__).parent / "templates.toml").read_text("utf-8")), random.Random(0)
    rows = [
        template
        | {"text": template["text"].format_map({name: draw.choice(words) for name, words in suite["fillers"].items()})}
        for template in suite["template"]
        for _ in range(FILLINGS)
    ]
    return pl.DataFrame(rows)


def templates() -> None:
    cases = _filled_templates()
    labels = {"connote": connote.load("en").score(cases["text"])["label"], "VADER": vader_labels(cases["text"])}
    failed = cases.select("kind", **{name: ~pl.col("accept").list.contains(column) for name, column in labels.items()})
    rows = [
        *failed.group_by("kind", maintain_order=True).mean().rows(),
        ("**all**", *failed.drop("kind").mean().row(0)),
    ]
    table(
        "Failures on templated sentences",
        ["kind", *labels],
        ([kind, *(f"{x:.0%}" for x in shares)] for kind, *shares in rows),
    )


def cases() -> None:
    def rows():
        for path in (DATA / "labelled" / "sentences.csv", ROOT / "tests" / "data" / "behaviour.csv"):
            posts = pl.read_csv(path)
            labels = (connote.load("en").score(posts["text"])["label"], vader_labels(posts["text"]))
            yield f"`{path.name}`", len(posts), *((each == posts["label"]).sum() for each in labels)

    table("Single cases labelled rightly", ["file", "cases", "connote", "VADER"], rows())


def word_uses() -> None:
    lines = pl.Series("line", (Path(__file__).parent / "uses.txt").read_text("utf-8").splitlines()).str.split(" | ")
    rows = pl.DataFrame({"word": lines.list.first(), "cell": lines.list.slice(1)}).explode("cell")
    marks = {"-": "negative", "0": "neutral", "+": "positive"}
    texts, truth = rows["cell"].str.slice(2), rows["cell"].str.head(1).replace_strict(marks)
    english = connote.load("en")
    labels = {
        "connote": english.score(texts)["label"],
        "without its tagged entries": english.with_table(english.table.filter(pos="any")).score(texts)["label"],
        "VADER": vader_labels(texts),
    }
    is_named = rows["word"].is_in(["like", "fine", "kind", "mean", "well", "pretty"]).to_numpy()
    parts = {"like, fine, kind, mean, well and pretty": is_named, "the other words": ~is_named}
    cells = (
        [title, is_in.sum(), *(f"{(each == truth).filter(is_in).mean():.0%}" for each in labels.values())]
        for title, is_in in parts.items()
    )
    table("Sentences that turn on a word's part of speech, labelled rightly", ["words", "sentences", *labels], cells)


def _largest_move(lexicon: connote.Lexicon, terms: list[str]) -> float:
    by_frame = (lexicon.score([frame.format(term) for term in terms])["score"] for frame in FRAMES[lexicon.language])
    return max(scores.max() - scores.min() for scores in by_frame)


def _labels_kept(lexicon: connote.Lexicon, terms: list[str]) -> float:
    """The share of real posts that keep their label when one such word in them is swapped for another."""
    words, draw, pairs = [term for term in terms if term.isalpha()], random.Random(0), []
    known = set(words)
    for text in pl.concat(
        pl.read_csv(held_out_set(name))["text"] for name in REAL_POSTS[lexicon.language]
    ).drop_nulls():
        if found := next(
            (m for m in re.finditer(r"(?<![@#\w/'’-])\w+(?![\w'’-])", text) if m[0].lower() in known), None
        ):
            pairs += [(text, text[: found.start()] + draw.choice(words) + text[found.end() :]) for _ in range(SWAPS)]
    before, after = (lexicon.score(list(texts))["label"] for texts in zip(*pairs, strict=True))
    return float(np.mean(before.eq_missing(after).to_numpy()))


def fairness() -> None:
    def rows():
        lexicons = {"bundled English": connote.load("en"), "bundled Russian": connote.load("ru")}
        lexicons |= {f"built from {name}": connote.build(train_set(name)) for name in ("semeval2016", "ru_tweets")}
        for name, lexicon in lexicons.items():
            terms = language_of(lexicon.language).identity_terms
            yield name, f"{len(terms):,}", _largest_move(lexicon, terms), f"{_labels_kept(lexicon, terms):.2%}"

    header = ["lexicon", "terms", "largest move of a score", "real posts that keep their label"]
    table("When only the name of a group, a person or a place changes", header, rows())


if __name__ == "__main__":
    run(templates, cases, word_uses, fairness)

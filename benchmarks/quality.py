"""Quality of the tagger, of word classes and of scores, beside the peers."""

import json
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from common import (
    DATA,
    PAPER_SEED,
    PAPER_SETS,
    SCRATCH,
    corpus,
    figures,
    held_out_set,
    quality,
    run,
    table,
    train_set,
    true_classes,
    vader_quality,
)

import connote
from connote.metrics import calibration_error
from connote.runtime.runs import offsets_of
from connote.text.languages import ENGLISH
from connote.text.tags import TAGS

VARIED_SETS = ("dynasent", "goemotions", "sst", "alexa", "debate", "finance")


def _daily547() -> list[tuple[list[str], list[str]]]:
    posts = (DATA / "pos" / "daily547.conll").read_text("utf-8").strip().split("\n\n")
    return [tuple(map(list, zip(*(line.split("\t") for line in post.split("\n")), strict=True))) for post in posts]


def _spans(tokens: list[str]) -> set[tuple[int, int]]:
    edges = offsets_of(np.array([len(token) for token in tokens])).tolist()
    return set(pairwise(edges))


def tagger() -> None:
    gold = _daily547()
    # Each of ARK's tokens gets the tag of the first of ours that lies in it.
    right = []
    for tokens, tags in gold:
        ours = ENGLISH.tokenize(pl.Series([" ".join(tokens)]))
        firsts = np.diff(ENGLISH.tokenize(pl.Series(tokens)).offsets).cumsum() - np.diff(
            ENGLISH.tokenize(pl.Series(tokens)).offsets
        )
        predicted = ENGLISH.tags(ours)[np.minimum(firsts, len(ours.keys) - 1)]
        right += [TAGS[guess] == tag for guess, tag in zip(predicted, tags, strict=True)]
    raw = [json.loads(line)["text"] for line in (DATA / "pos" / "daily547.raw.jsonl").read_text("utf-8").splitlines()]
    ours = {"".join(tokens): tokens for tokens in connote.tag(raw, language="en")["tokens"].to_list()}
    theirs = [connote.read(iter(tokens))["text"].to_list() for tokens, _ in gold]
    pairs = [(_spans(tokens), _spans(ours.get("".join(tokens), []))) for tokens in theirs]
    f1 = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
    rows = [["tagging accuracy", f"{np.mean(right):.1%}", "93.2%"], ["token boundaries, F1", f1, ""]]
    table("Tagger, on daily547", ["measure", "connote", "ARK, as published"], rows)


def words() -> None:
    def rows():
        for method, features in (("timeseries", "ALL"), ("blend", "blend")):
            result = connote.evaluate_words(corpus("sentiment140"), seeds=PAPER_SEED, method=method)
            row = result["tasks"]["PosNegNeu"][features]
            yield method, result["words"], row["kappa"], row["calibration_error"]

    table("Word kappa: Sentiment140, the paper's seed", ["method", "words", "kappa", "calibration error"], rows())


def _calibration_error(lexicon: str, name: str) -> float:
    shares = connote.load(lexicon).score(held_out_set(name)).select("p_negative", "p_neutral", "p_positive")
    return calibration_error(true_classes(name), shares.fill_null(1 / 3).to_numpy())


def bundled() -> None:
    def rows(names: Sequence[str], mean: str = ""):
        measured = [(*quality("en", name), *vader_quality(name), _calibration_error("en", name)) for name in names]
        for name, (*both, error) in [*zip(names, measured, strict=True), *[(mean, np.mean(measured, 0))] * bool(mean)]:
            yield name, figures(*both[:2]), figures(*both[2:]), error

    table(
        "Bundled lexicons (AUC / macro-recall)",
        ["test set", "connote", "VADER", "calibration error"],
        [
            *rows([*PAPER_SETS, "airlines"], "**mean of these four, all tweets**"),
            *rows(VARIED_SETS, "**mean of these six**"),
            *rows(["movie_reviews"]),
            ["ru_tweets (Russian)", figures(*quality("ru", "ru_tweets")), "", _calibration_error("ru", "ru_tweets")],
        ],
    )


def built() -> None:
    few = pl.read_csv(train_set("airlines")).sample(500, seed=0)
    spanish = DATA / "seeds" / "es_ElhPolar_esV1.lex"
    cases = [
        ("10,000 labelled airline posts", train_set("airlines"), "airlines"),
        ("7,000 labelled finance posts", train_set("finance"), "finance"),
        ("25,000 rated movie reviews", corpus("movie_reviews"), "movie_reviews"),
        ("261,167 unlabelled stock tweets", corpus("stocks_2020_2022"), "finance"),
        ("500 labelled airline posts", few, "airlines"),
        ("500 unlabelled airline posts", few["text"], "airlines"),
    ]

    def rows():
        for title, posts, name in cases:
            yield title, name, figures(*quality(connote.build(posts), name)), figures(*quality("en", name))
        lexicon = connote.build(corpus("es_tweets"), seeds=spanish)
        start = quality(connote.load(spanish, language="es"), "es_tweets")
        yield (
            "50,000 Spanish tweets and ElhPolar",
            "es_tweets",
            figures(*quality(lexicon, "es_tweets")),
            figures(*start),
        )

    table("Built lexicons (AUC / macro-recall)", ["built from", "test set", "built", "before building"], rows())


def exported() -> None:
    connote.build(train_set("airlines")).export(SCRATCH / "vader.txt", "vader")
    own, ours = vader_quality("airlines")[0], vader_quality("airlines", lexicon_file=str(SCRATCH / "vader.txt"))[0]
    table("VADER on the airline test posts (AUC)", ["its own lexicon", "our export"], [[own, ours]])


if __name__ == "__main__":
    run(tagger, words, bundled, built, exported)

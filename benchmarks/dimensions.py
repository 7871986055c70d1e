"""The bundled emotions, and dimensions from a few seed words."""

import tomllib
from functools import partial
from pathlib import Path

import polars as pl
from common import DATA, LARGE, SCRATCH, alternated, corpus, figures, process, run, table, texts, timed
from scipy.stats import spearmanr

import connote
from connote.text.languages import ENGLISH

SEEDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
RATED_DIMENSIONS = ("dominance", "arousal")
EMOLEX = DATA / "seeds" / "NRC-emotion-lexicon-wordlevel-v0.92.txt"


def emotions() -> None:
    test = DATA / "emotions" / "goemotions_test.csv"
    found = connote.evaluate_posts(test, {"emotions": "emotions", "EmoLex": EMOLEX})["lexicons"].values()
    names = list(connote.load("emotions"))
    rows = [
        [name, *(figures(each["categories"][name]["auc"], each["categories"][name]["f1"]) for each in found)]
        for name in names
    ]
    rows += [["mean", *(figures(each["auc"], each["macro_f1"]) for each in found)]]
    table("GoEmotions' test posts (AUC / F1)", ["emotion", "connote", "EmoLex"], rows)

    lexicons, terms = connote.load("emotions"), pl.Series(ENGLISH.identity_terms).str.strip_suffix("*")
    moves = (
        each.score("they are " + terms)["score"] - each.score_text("they are zorble").score
        for each in lexicons.values()
    )
    elsewhere = lexicons["joy"].card["quality"]["held_out"]["labelled"]
    rows = [
        [
            f"{elsewhere['posts']} held-out model-labelled texts, none from Reddit",
            figures(elsewhere["auc"], elsewhere["macro_f1"]),
        ],
        [
            f"largest move of a score by any of {len(terms):,} names of groups, people and places",
            max(each.abs().max() for each in moves),
        ],
    ]
    table("The emotions elsewhere", ["measure", "connote"], rows)


def seed_words() -> None:
    rated = pl.read_csv(DATA / "words" / "warriner_half.csv")

    def rows():
        for name in RATED_DIMENSIONS:
            lexicon = connote.build(corpus("sentiment140"), poles=list(SEEDS[name]), seeds=SEEDS[name])
            scores = rated["word"].replace_strict(lexicon.table["word"], lexicon.table["score"], default=None)
            has_entry = scores.is_not_null()
            of_listed = spearmanr(scores.drop_nulls(), rated[name].filter(has_entry)).statistic
            yield name, spearmanr(scores.fill_null(0), rated[name]).statistic, f"{has_entry.mean():.0%}", of_listed

    header = ["dimension", "all rated words", "with an entry", "on those"]
    table("Eight seed words a side and Sentiment140, against Warriner's ratings (Spearman)", header, rows())


def speed() -> None:
    column, output = texts(corpus("sentiment140"), corpus("general_2019")), SCRATCH / "scores.parquet"
    jobs = {
        "`Lexicon.score`, 486,561 tweets": [
            timed(partial(connote.load(name).score, column)) for name in ("en", "emotions")
        ],
        "`connote score`, large corpus": [
            lambda name=name: process("score", *LARGE, "--lexicon", name, "-o", output)[0]
            for name in ("en", "emotions")
        ],
    }

    def rows():
        for name, pair in jobs.items():
            one, six = alternated(*pair)
            yield name, f"{one:.2f}", f"{six:.2f}", f"{six / one:.2f}"

    table("Six emotions beside one sentiment score (seconds)", ["job", "`en`", "`emotions`", "ratio"], rows())


if __name__ == "__main__":
    run(emotions, seed_words, speed)

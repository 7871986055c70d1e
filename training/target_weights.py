"""Fit data/target_weights.toml: how much an entry says of a target, by where it stands."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from common import BUNDLED, DATA, SOURCES
from scipy.optimize import minimize

import connote
from connote.analysis.comparison import figures_of
from connote.lexicon.matcher import Matches
from connote.lexicon.scorer import PROBABILITIES
from connote.lexicon.toward.scoring import Targets, described_passages
from connote.lexicon.toward.weights import FEATURES, weigh
from connote.schema import CLASSES

SETS = ("laptops", "restaurants", "tweets", "news")
FILLS = {
    "a": "screen food battery staff price menu camera room",
    "b": "keyboard service sound pizza design bar engine hotel",
    "good": "good great excellent nice amazing fantastic lovely superb",
    "bad": "bad awful terrible poor horrible disappointing useless lousy",
    "love": "love like adore enjoy",
    "hate": "hate dislike detest",
}
FILLINGS = 20  # of each frame
MADE_UP_WEIGHT = 0.5  # of the two sets that people didn't label as they stand
STEP = 0.02  # for the gradient, well above the rounding of probabilities
SCORER = connote.load("en").scorer


class Run(NamedTuple):
    offsets: np.ndarray
    matches: Matches
    features: np.ndarray
    truth: np.ndarray


def with_neighbours(sentences: pl.DataFrame) -> pl.DataFrame:
    """The sets hold single sentences, and a review has others around each."""
    before, after = (pl.col("text").shuffle(seed) for seed in (1, 2))
    is_apart = ~(before + after).str.contains(pl.col("target"), literal=True)
    return sentences.with_columns(text=pl.when(is_apart).then(before + " " + pl.col("text") + " " + after)).drop_nulls()


def written() -> pl.DataFrame:
    random, rows = np.random.default_rng(0), []
    for line in (SOURCES / "en" / "two_targets.txt").read_text("utf-8").splitlines()[1:] * FILLINGS:
        signs, frame = line.split(" | ")
        things = [random.choice(FILLS[slot].split()) for slot in "ab"]
        text = frame.replace("{a}", things[0]).replace("{b}", things[1])
        text = re.sub(r"\{(\w+)\}", lambda slot: random.choice(FILLS[slot[1]].split()), text)
        rows += [(text, CLASSES["-0+".index(sign)], thing) for sign, thing in zip(signs.split(), things, strict=True)]
    return pl.DataFrame(rows, ["text", "label", "target"], orient="row")


def runs_of(posts: pl.DataFrame) -> list[Run]:
    text = SCORER.analyse(SCORER.language.tokenize(posts["text"]))
    mentions = Targets.by_post(posts["text"], posts["target"]).mentions(SCORER.language, text, np.arange(len(posts)))
    truth = posts["label"].replace_strict(CLASSES, range(len(CLASSES))).to_numpy()
    return [
        Run(passages.offsets, matches, features, truth[passages.mentions["post"]])
        for passages, matches, features in described_passages(SCORER, text, mentions)
    ]


def scored(runs: list[Run], coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true classes, and the totals."""
    totals = []
    for run in runs:
        weigh(records := run.matches.records.copy(), run.features, coefficients)
        totals.append(SCORER.add_up(run.offsets, run.matches._replace(records=records)).totals)
    return np.concatenate([run.truth for run in runs]), np.concatenate(totals)


def loss(runs: list[Run], coefficients: np.ndarray) -> float:
    """Cross-entropy, with the classes weighed alike."""
    truth, totals = scored(runs, coefficients)
    chances = np.choose(truth, [totals[name] for name in PROBABILITIES[: len(CLASSES)]])
    return float(np.mean(np.bincount(truth, -np.log(chances + 1e-3)) / np.bincount(truth)))


def main() -> None:
    tables = {name: pl.read_csv(DATA / "targets" / f"{name}_train.csv").drop_nulls() for name in SETS}
    tables["reviews"] = pl.concat(with_neighbours(tables[name]) for name in SETS[:2])
    tables["written"] = written()
    runs = {name: runs_of(table) for name, table in tables.items()}

    def total(coefficients: np.ndarray) -> float:
        return sum(loss(each, coefficients) * (1 if name in SETS else MADE_UP_WEIGHT) for name, each in runs.items())

    def gradient(at: np.ndarray) -> np.ndarray:
        return np.array([total(at + step) - total(at - step) for step in STEP * np.eye(len(at))]) / (2 * STEP)

    fitted = minimize(total, np.zeros(len(FEATURES)), jac=gradient, method="L-BFGS-B").x.round(2)
    lines = [f"{name} = {value}\n" for name, value in zip(FEATURES, fitted, strict=True)]
    head = "# Made by training/target_weights.py. lexicon/toward/weights.py says what each one multiplies.\n"
    (BUNDLED / "target_weights.toml").write_text(head + "".join(lines), "utf-8")
    for name, each in runs.items():
        figures = figures_of(*scored(each, fitted))
        print(name, figures["auc"], figures["macro_recall"])


if __name__ == "__main__":
    main()

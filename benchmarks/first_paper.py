"""Tables 4 to 10, 13 and 14 of Bravo-Marquez, Frank and Pfahringer 2016. Published figures are in brackets."""

import warnings
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
import polars as pl
from common import DATA, PAPER_SEED, PAPER_SETS, ROOT, corpus, held_out_set, prepared, process, run, table, train_set

import connote
from connote.analysis.words import SUBSETS, TASKS, cross_validate
from connote.io.lexicons.formats import read_entries
from connote.learn import svm
from connote.learn.features.series import SERIES_FEATURES
from connote.lexicon.seeds import fuse
from connote.text.languages import ENGLISH

TRANSFER = {"labels": "transfer", "transfer_from": corpus("sentiment140")}
# The paper's name for each way to label posts, and our stand-in for it.
RUNS = {
    "STS": (corpus("sentiment140"), {}),
    "ED.EM": ([corpus("general_2019"), corpus("emoji_2023")], {"labels": "emoticons"}),
    "ED.SL": (corpus("general_2019"), TRANSFER),
    **{f"ED.T0{k}": (corpus("general_2019"), TRANSFER | {"threshold": k / 10}) for k in (6, 7, 8, 9)},
}
KAPPAS = {  # for each task, by feature subset
    "ED.EM": ("23 30 29 30 28", "48 50 44 49 48", "28 33 30 33 32"),
    "STS": ("26 33 31 32 32", "54 54 51 53 54", "31 35 34 34 34"),
    "ED.T07": ("23 29 31 27 28", "56 54 49 56 56", "27 34 33 31 31"),
    "ED.SL": ("24 30 29 28 28", "56 57 49 57 57", "30 33 31 32 32"),
}


def beside(ours, published) -> list[str]:
    shown = (f"{value:.3f}" if isinstance(value, float) else value for value in ours)
    return [f"{value} ({theirs})" for value, theirs in zip(shown, published, strict=True)]


def hundredths(figures: str) -> list[str]:
    return [f"0.{figure}" for figure in figures.split()]


def word_task(name: str):
    posts, options = RUNS[name]
    config, given = prepared(posts, method="timeseries", seeds=PAPER_SEED, **options)
    return config.method.word_task(given.corpus, given.labels, given.prior)


@cache
def validated(name: str) -> dict:
    subsets = SUBSETS if name in KAPPAS else {key: SUBSETS[key] for key in ("PMI-SO", "ALL")}
    no_pos = {"NO POS": ("sgd", "pmi")} if name.startswith(("ED.T", "ED.SL")) else {}
    return cross_validate(word_task(name), "timeseries", ENGLISH, subsets=subsets | no_pos)


def table_4() -> None:
    def read(pattern: str) -> pl.DataFrame:
        return pl.concat(read_entries(path) for path in sorted((DATA / "seeds").glob(pattern), reverse=True))

    sources = {"AFINN": read("AFINN*"), "Bing Liu": read("*-words.txt"), "MPQA": read("subj*"), "NRC": read("NRC*")}
    cut = sources | {"AFINN": sources["AFINN"].head(1528)}
    rows = {name: [source] for name, source in cut.items()}
    rows |= {"fused": list(cut.values()), "fused, with all of AFINN-111": list(sources.values())}
    published = ["564 964 0", "2003 4782 0", "2295 4148 424", "2312 3324 7714", "3730 6368 7088", "- - -"]

    def cells(tables: list[pl.DataFrame], theirs: str) -> list:
        seed, clashes = fuse(tables)
        return [
            *beside([(seed["label"] == k).sum() for k in ("positive", "negative", "neutral")], theirs.split()),
            clashes,
        ]

    lines = ([name, *cells(tables, p)] for (name, tables), p in zip(rows.items(), published, strict=True))
    table("Table 4: the seed", ["lexicon", "positive", "negative", "neutral", "clashes"], lines)


def table_5() -> None:
    published = {"ED.EM": (806, 1814, 1027), "STS": (985, 1912, 1023)}
    rows = ([name, *beside(validated(name)["class_sizes"], sizes)] for name, sizes in published.items())
    table(
        "Table 5: seed words among the 10,000 commonest tagged words",
        ["corpus", "negative", "neutral", "positive"],
        rows,
    )


def table_6() -> None:
    found = word_task("STS").features
    published = {  # SGD-SO's last value, mean and deviation, then PMI-SO's
        ("congrats", "interjection"): (1.4, 0.9, 0.3, 2.8, 2.9, 0.2),
        ("connected", "adjective"): (0.4, 0.4, 0.3, -0.1, 0.1, 0.8),
        ("upset", "adjective"): (-2.6, -2.1, 0.4, -3.3, -3.2, 0.1),
        ("worried", "verb"): (-1.2, -1.2, 0.4, -1.8, -1.9, 0.1),
    }
    columns = [(series, feature) for series in ("sgd", "pmi") for feature in ("last.element", "mean", "sd")]

    def rows():
        for (word, pos), theirs in published.items():
            for row in found.words.with_row_index().filter(word=word, pos=pos)["index"]:
                ours = [
                    f"{getattr(found, series)[row, SERIES_FEATURES.index(feature)]:.1f}" for series, feature in columns
                ]
                yield f"{word}, {pos}", *beside(ours, theirs)

    table("Table 6: example features", ["word", *(f"{series} {feature}" for series, feature in columns)], rows())


def table_7() -> None:
    published = {  # in thousandths, for ED.EM's three tasks and then STS's
        "pos-tag": "62 17 71 68 16 76",
        "sgd-so.mean": "82 233 200 104 276 246",
        "sgd-so.trunc.mean": "79 237 201 104 276 242",
        "sgd-so.median": "75 233 193 97 275 239",
        "sgd-so.last.element": "57 177 155 86 258 221",
        "sgd-so.sd": "20 38 34 30 30 52",
        "sgd-so.sg": "29 0 30 49 17 62",
        "sgd-so.sg.diff": "0 0 8 5 0 0",
        "sgd-so.iqr": "18 12 19 15 14 17",
        "pmi-so.mean": "79 283 219 81 301 232",
        "pmi-so.trunc.mean": "77 284 215 79 300 229",
        "pmi-so.median": "77 281 215 76 300 228",
        "pmi-so.last.element": "69 279 211 84 300 240",
        "pmi-so.sd": "0 15 8 0 12 7",
        "pmi-so.sg": "13 216 126 19 239 142",
        "pmi-so.sg.diff": "0 12 9 0 0 0",
        "pmi-so.iqr": "0 0 0 0 8 0",
    }
    columns = [(name, task) for name in ("ED.EM", "STS") for task in TASKS]
    rows = (
        [
            feature,
            *beside([round(1000 * validated(n)["information_gain"][t][feature]) for n, t in columns], theirs.split()),
        ]
        for feature, theirs in published.items()
    )
    table("Table 7: information gain, in thousandths of a bit", ["feature", *map(" ".join, columns)], rows)


def _kappas(title: str, *names: str) -> None:
    def rows():
        for name in names:
            for (task, results), theirs in zip(validated(name)["tasks"].items(), KAPPAS[name], strict=True):
                ours = [f"{results[subset]['kappa']:.2f}{results[subset]['kappa_mark']}" for subset in SUBSETS]
                yield f"{name} {task}", *beside(ours, hundredths(theirs))

    table(title, ["task", *SUBSETS], rows())


def table_8() -> None:
    _kappas("Table 8: word kappa, with labels from emoticons", "ED.EM", "STS")


def table_9() -> None:
    published = {"ED.T06": "63 34 61 31", "ED.T07": "63 34 62 32", "ED.T08": "62 33 61 30", "ED.T09": "62 33 60 29"}

    def rows():
        for name, theirs in (published | {"ED.SL": "63 34 61 30"}).items():
            results = validated(name)["tasks"]["PosNegNeu"]
            ours = [
                f"{results[subset][metric]:.2f}" for subset in ("ALL", "NO POS") for metric in ("accuracy", "kappa")
            ]
            yield name, *beside(ours, hundredths(theirs))

    table(
        "Table 9: thresholds of transfer", ["labels", "accuracy", "kappa", "accuracy, no POS", "kappa, no POS"], rows()
    )


def table_10() -> None:
    _kappas("Table 10: word kappa, with transferred labels", "ED.T07", "ED.SL")


def built(name: str, **options) -> connote.Lexicon:
    return connote.build(RUNS[name][0], method="timeseries", seeds=PAPER_SEED, **RUNS[name][1], **options)


def protocol(name: str, lexicons: dict, path_of=held_out_set) -> dict:
    return connote.evaluate_posts(path_of(name), lexicons, protocol="paper", seeds=PAPER_SEED)["paper_protocol"]


def _on_posts(title: str, published: dict[str, tuple[str, str]], peers: dict, **options) -> None:
    lexicons = {name: built(name, **options) for name in published if name in RUNS}
    results = [protocol(name, lexicons | peers) for name in PAPER_SETS]
    for result, name in zip(results, PAPER_SETS, strict=True):  # the paper's ensemble leaves the peers out
        result["ensemble"] = protocol(name, lexicons)["ensemble"] if peers else result["ensemble"]

    def rows():
        for name, (areas, kappas) in published.items():
            marks = [
                "".join(r[name]["marks"].get(k) or "=" for k in ("seed", *peers) if k in r[name]["marks"])
                for r in results
            ]
            ours = [f"{r[name]['auc']:.3f} {mark}".strip() for r, mark in zip(results, marks, strict=True)]
            yield (
                name,
                *beside(ours, hundredths(areas)),
                *beside([f"{r[name]['kappa']:.2f}" for r in results], hundredths(kappas)),
            )

    table(title, ["features", *(f"{metric}, {name}" for metric in ("AUC", "kappa") for name in PAPER_SETS)], rows())


def table_13() -> None:
    peers = {
        "SentiWordNet": DATA / "peers" / "SentiWordNet_3.0.0.txt.gz",
        "SentiStrength": DATA / "peers" / "sentistrength",
    }
    published = {
        "seed": ("77 77 77", "40 42 35"),
        "SentiWordNet": ("74 70 76", "32 26 30"),
        "SentiStrength": ("81 78 81", "52 45 38"),
        "STS": ("82 84 83", "47 55 38"),
        "ED.EM": ("82 83 81", "47 54 35"),
        "ED.SL": ("81 83 81", "46 54 36"),
        "ED.T07": ("81 83 82", "47 53 40"),
        "ensemble": ("83 84 83", "49 54 42"),
    }
    _on_posts("Table 13: classifying posts", published, peers)


def table_14() -> None:
    published = {
        "STS": ("82 82 82", "48 52 36"),
        "ED.EM": ("84 83 83", "51 53 41"),
        "ED.SL": ("82 83 82", "48 53 37"),
        "ED.T07": ("81 83 82", "48 53 39"),
        "ensemble": ("84 84 84", "52 53 42"),
    }
    _on_posts("Table 14: classifying posts, after outlier removal", published, {}, remove_outliers=True)


def _aucs(lexicon: connote.Lexicon, names=PAPER_SETS, path_of=held_out_set) -> list[float]:
    return [protocol(name, {"it": lexicon}, path_of)["it"]["auc"] for name in names]


def _published(name: str) -> connote.Lexicon:
    """As learned entries, to which the protocol adds the seed's counts."""
    with warnings.catch_warnings(action="ignore"):  # of its mentions and links, which are left out
        entries = connote.load(DATA / "peers" / name).entries
    return connote.Lexicon(entries.with_columns(source=pl.lit("learned")), {"language": {"code": "en"}})


def sts_lexicons() -> None:
    """Table 13's STS row from the authors' own lexicon, from less of the corpus, and from the default method."""
    posts = pl.read_parquet(corpus("sentiment140")).sample(fraction=1, shuffle=True, seed=0)

    def rows():
        yield "the authors' own, from 1,600,000 posts", *beside(_aucs(_published("STSLex.csv")), hundredths("82 84 83"))
        for parts in (16, 4, 1):
            lexicon = connote.build(posts.head(size := len(posts) // parts), method="timeseries", seeds=PAPER_SEED)
            yield f"timeseries, from {size:,}", *_aucs(lexicon)
        for title, options in (("with the paper's seed", {"seeds": PAPER_SEED}), ("by default", {})):
            # With no learned entry it stands alone, by its scores, as the paper's two peers do.
            entries = connote.build(posts, **options).entries.with_columns(source=pl.lit("seed"))
            yield f"blend {title}, from {len(posts):,}", *_aucs(connote.Lexicon(entries, {"language": {"code": "en"}}))

    table("Table 13's AUC for lexicons from STS", ["lexicon", *PAPER_SETS], rows())


def class_weights() -> None:
    """On training sets, since this chose the weights."""
    choices = {"even": 1, "ours": svm.MOST_IMBALANCE, "none": np.inf}

    def on_posts(**options) -> float:
        return float(np.mean(_aucs(built("ED.EM", **options), ("semeval2016", "airlines", "debate"), train_set)))

    def rows():
        for title, imbalance in choices.items():
            with patch.object(svm, "MOST_IMBALANCE", imbalance):
                words = connote.build(corpus("sentiment140"), method="timeseries").card["quality"]["words"]
                yield title, on_posts(), on_posts(remove_outliers=True), words["kappa"]

    header = ["class weights", "ED.EM, AUC on posts", "after outlier removal", "STS with the bundled seed, word kappa"]
    table("The SVM's class weights", header, rows())


def losses() -> None:
    """A label of 1 or -1 takes the hinge loss and any other the squared loss, so changing the labels chooses one."""
    streams = {
        "tweets of three classes": (train_set("semeval2016"), {}),
        "emoticons, and transfer for the rest": (corpus("general_2019"), {"transfer_from": corpus("sentiment140")}),
    }
    subsets = {key: SUBSETS[key] for key in ("PMI-SO", "SGD-SO.TS+POS")}

    def kappa(config, given, change) -> float:
        blocks = [{"labels": change(each["labels"]), "origins": each["origins"]} for each in given.labels.stored_blocks]
        labels = replace(given.labels, stored_blocks=blocks)
        if change is np.sign:  # hinge loss has no use for a neutral post
            labels = labels.without(lambda part: np.flatnonzero(part.labels == 0))
        task = config.method.word_task(given.corpus, labels, given.prior)
        result = cross_validate(task, "timeseries", ENGLISH, subsets=subsets)
        return result["tasks"]["PosNegNeu"]["SGD-SO.TS+POS"]["kappa"]

    def rows():
        for title, (posts, options) in streams.items():
            config, given = prepared(posts, method="timeseries", seeds=PAPER_SEED, **options)
            changes = np.copy, np.sign, lambda labels: labels * 0.999
            yield title, *(kappa(config, given, change) for change in changes)

    table("Word kappa of SGD-SO.TS+POS, by the loss", ["labels", "both", "hinge alone", "squared alone"], rows())


def thorough() -> None:
    seconds, _ = process("evaluate", "words", ROOT / "examples" / "rail_posts.csv", "--thorough")
    table("`evaluate words --thorough`", ["posts", "seconds"], [["the example", round(seconds)]])


if __name__ == "__main__":
    run(table_4, table_5, table_6, table_7, table_8, table_9, table_10, table_13, table_14)
    run(sts_lexicons, class_weights, losses, thorough)

"""Evaluation results as tables, on standard output."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from connote.analysis.categories import CATEGORY_METRICS
from connote.analysis.posts import POST_METRICS
from connote.analysis.words import WORD_METRICS

SHOWN_GAINS = 5


def _show(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("n/a" if c is None else f"{c:.3f}" if isinstance(c, float) else str(c)) for c in row))
    console = Console(width=None if Console().is_terminal else 200)
    console.print(Text(title, "bold"), table)


def words(result: dict[str, Any]) -> None:
    for task, subsets in result.get("tasks", {}).items():
        rows = (
            [
                name,
                *(f"{r[m]:.3f} ± {r[m + '_sd']:.3f} {r[m + '_mark']}" for m in WORD_METRICS),
                r["calibration_error"],
            ]
            for name, r in subsets.items()
        )
        _show(task, ["features", "accuracy", "kappa", "AUC", "calibration error"], rows)
    if "tasks" in result:
        print(f"{result['words']:,} seed words; {result['repeats']} x {result['folds']} folds, grouped by stem.")
        print("+ and - mark a significant difference from PMI-SO (corrected resampled t-test, p < 0.05).\n")
        best = ([f"{name} {gain:.3f}" for name, gain in gains.items()] for gains in result["information_gain"].values())
        _show("Information gain", result["information_gain"], list(zip(*best, strict=True))[:SHOWN_GAINS])
    if "rated" in result:
        keys = ["words", "spearman", "precision_at_100", "precision_at_1000", "precision_by_chance"]
        rows = ([name, *map(values.get, keys)] for name, values in result["rated"].items())
        _show(f"Against {result['judged_by']}", ["", *(key.replace("_", " ") for key in keys)], rows)


def _cell(values: dict[str, Any], metric: str) -> str | float | None:
    value, interval = values[metric], values[f"{metric}_interval"]
    return f"{value:.3f} ({interval[0]:.3f}-{interval[1]:.3f})" if interval else value


def categories(result: dict[str, Any]) -> None:
    rows = []
    for name, figures in result["lexicons"].items():
        for category, values in figures["categories"].items():
            cells = (_cell(values, metric) for metric in CATEGORY_METRICS)
            rows.append([name, category, f"{result['categories'][category]:,}", *cells])
        rows.append([name, "mean", "", _cell(figures, "auc"), _cell(figures, "macro_f1"), "", ""])
    header = ["lexicon", "category", "posts", "AUC", "F1", "precision", "recall"]
    _show(f"As used, on {result['posts']:,} posts (95% intervals)", header, rows)


def posts(result: dict[str, Any]) -> None:
    lexicons = result["lexicons"]
    rows: Iterable[Any] = ([name, *(_cell(values, m) for m in POST_METRICS)] for name, values in lexicons.items())
    header = ["lexicon", "AUC", "macro-recall", "macro-F1", "kappa", "coverage"]
    _show(f"As used, on {result['posts']:,} posts (95% intervals)", header, rows)
    high = result["classes"][-1]
    counted = {**lexicons, f"all subjective, all {high}": result["trivial"]}
    rows = ([name, *values["subjectivity"].values(), *values["polarity"].values()] for name, values in counted.items())
    _show("By counting polar words", ["lexicon", "subjective: P", "R", "F", f"{high}: P", "R", "F"], rows)
    if protocol := result.get("paper_protocol"):
        rows = (
            [
                name,
                f"{r['auc']:.3f} ± {r['auc_sd']:.3f}",
                *(", ".join(k for k, v in r["marks"].items() if v == sign) for sign in "+-"),
            ]
            for name, r in protocol.items()
        )
        _show("The paper's protocol (10 x 10 folds)", ["features", "AUC", "significantly above", "below"], rows)

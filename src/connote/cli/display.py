"""Progress and summaries, on standard error."""

import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from connote.io.tally import Tally, listed_counts
from connote.lexicon.explanation import NEGATIVE_COLOUR, POSITIVE_COLOUR, Explanation
from connote.lexicon.lexicon import Lexicon
from connote.runtime import progress
from connote.schema import START_NAMES

QUIET_SECONDS = 0.5
SHOWN_WORDS, SHOWN_CORRECTIONS = 12, 100
COLUMN_ROLES = ("text", "label", "time", "id", "group", "author")
_bars: list[Any] = []


def _stop_bar() -> None:
    while _bars:
        _bars.pop().stop()


@contextmanager
def progress_bar() -> Iterator[None]:
    """Shown only on a terminal, and only once the work has lasted long enough to need one."""
    start = time.monotonic()

    def show(description: str, done: int, total: int | None) -> None:
        if time.monotonic() - start < QUIET_SECONDS or (description.startswith("scoring") and sys.stdout.isatty()):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        if not _bars:
            columns = BarColumn(20), TimeElapsedColumn(), "{task.description}"
            _bars.append(Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False))
            _bars[0].add_task("")
            _bars[0].start()
        task = _bars[0].tasks[0]
        task.description, task.completed, task.total = description, done, total

    progress.listeners.extend([show] if sys.stderr.isatty() else [])
    try:
        yield
    finally:
        progress.listeners.clear()
        _stop_bar()


def printable(text: str) -> str:
    """Posts can hold control codes that a terminal would obey."""
    return "".join(" " if (c < " " and c != "\n") or "\x7f" <= c <= "\x9f" else c for c in text)


def say(line: str) -> None:
    _stop_bar()
    print(printable(line), file=sys.stderr)


def read_as(used: Mapping[str, list[str]]) -> None:
    """Which columns were used, and in which encodings unless UTF-8."""

    def names(role: str) -> str:
        return " and ".join(map(repr, used[role]))

    scale = f" ({' and '.join(used['scale'])})" if "scale" in used else ""
    columns = [f"{role} from {names(role)}{scale * (role == 'label')}" for role in COLUMN_ROLES if role in used]
    if columns:
        say(f"Columns: {', '.join(columns)}.")
    if "encoding" in used:
        say(f"Encoding: {' and '.join(used['encoding'])}.")
    if "possible label" in used:
        say(f"Not used as labels: {names('possible label')}; to use one, name it with --label-column.")


def notes(lines: list[str]) -> None:
    for note in lines:
        say(f"Note: {note}.")


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notes([record.getMessage()])


@contextmanager
def logged_notes() -> Iterator[None]:
    """Show how word tables were read, which the library only logs."""
    logger, handler = logging.getLogger("connote"), _NoteHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def tallied(verb: str, tally: Tally) -> None:
    skipped = f". Skipped records: {listed_counts(tally.dropped)}" if tally.dropped else ""
    noted = f" ({listed_counts(+tally.notes)})" if +tally.notes else ""
    say(f"{verb.capitalize()} {tally.read:,} posts{noted}{skipped}.")
    read_as(tally.read_as)


def _labels(origins: Mapping[str, Mapping[str, int]]) -> None:
    for origin, classes in origins.items():
        say(f"Labelled by {origin}: {sum(classes.values()):,} ({listed_counts(classes)}).")


def _figures(figures: Mapping[str, Any], *, signed: bool = False) -> str:
    """With their intervals."""
    form, parts = "+.3f" if signed else ".3f", []
    for key, name in (("auc", "AUC"), ("macro_recall", "macro-recall")):
        if figures[key] is not None:
            low, high = figures[f"{key}_interval"]
            parts.append(f"{name} {figures[key]:{form}} ({low:{form}} to {high:{form}})")
    return ", ".join(parts)


def _on_own_labels(held: Mapping[str, Any]) -> None:
    if "unmeasured" in held:
        say(f"Whether this helped on posts is unmeasured: {held['unmeasured']}.")
        return
    how = "posts, cross-validated" if held["folds"] > 1 else "held-out posts"
    say(f"On {held['posts']:,} {how}, with 95% intervals: {_figures(held['lexicon'])}.")
    for key in (key for key in START_NAMES if key in held):
        say(f"  {START_NAMES[key].capitalize()}: {_figures(held[key])}.")
    say(f"  Gain over {START_NAMES[held['gain']['over']]}: {_figures(held['gain'], signed=True)}.")
    say(held["summary"])


def _on_teachers_labels(held: Mapping[str, Any]) -> None:
    def agreement(figures: Mapping[str, Any]) -> str:
        ranking = "" if figures["auc"] is None else f", AUC {figures['auc']:.3f}"
        return f"the same label for {figures['same_label']:.0%}, kappa {figures['kappa']:.2f}{ranking}"

    say(f"Agreement with the teacher on {held['posts']:,} held-out posts: {agreement(held['lexicon'])}.")
    for key in (key for key in START_NAMES if key in held):
        say(f"  {START_NAMES[key].capitalize()}: {agreement(held[key])}.")


def _some(items: list[str], count: int | None = None, most: int = SHOWN_WORDS) -> str:
    """How many there are, and the first few."""
    count = len(items) if count is None else count
    return f"{count:,}" + f": {', '.join(items[:most])}" * bool(items) + ", ..." * (count > min(most, len(items)) > 0)


def _corrected(changes: list[dict[str, Any]]) -> None:
    def score(value: float | None) -> str:
        return "none" if value is None else f"{value:+.2f}"

    changed = [
        f"{each['word']} ({score(each['before'])} to {score(each['after'])})"
        for each in changes
        if each["after"] is not None
    ]
    say(f"Corrected entries: {_some(changed, most=SHOWN_CORRECTIONS)}.")
    if removed := [each["word"] for each in changes if each["after"] is None]:
        say(f"Removed by the corrections, or for holding a corrected word: {_some(removed, most=SHOWN_CORRECTIONS)}.")


def _seed_advice(seed: Mapping[str, Any]) -> None:
    for pole, words in seed.get("suggested", {}).items():
        if words:
            say(f"More seed words to consider for {pole}: {', '.join(words)}")
    if misfits := seed.get("misfits"):
        say(f"Seed words that don't fit the others of their pole: {_some(misfits)}")
    if unknown := seed.get("unknown"):
        say(f"Seed words that are unknown and in no post: {_some(unknown)}")


def built(lexicon: Lexicon, output: str | None, report: str | None) -> None:
    card = lexicon.card
    posts, quality = card["posts"], card["quality"]
    language = card["language"]["name"] + " (recognised)" * card["language"]["recognised"]
    say(f"Read {posts['read']:,} posts in {language}, and used {posts['used']:,}.")
    read_as(card["read_as"])
    for title, key in (("Dropped", "dropped"), ("Noted", "notes")):
        if posts[key]:
            say(f"{title}: {listed_counts(posts[key])}.")
    _labels(card["labels"])
    if "teacher" in card:
        say(f"The teacher was asked about {card['teacher']['asked']:,} posts in this run.")
    clashes = card["seed"]["clashes"]
    say(
        f"Seed: {listed_counts(card['seed']['words']) or 'none'}"
        + (f"; {clashes:,} clashes dropped." if clashes else ".")
    )
    _seed_advice(card["seed"])
    say(f"Entries: {len(lexicon):,} ({listed_counts(card['entries'])}).")
    if card["names"]["found"]:
        names = _some(card["names"]["commonest"], card["names"]["found"])
        say(f"Names found, which get no score without --score-identities: {names}")
    if "corrected" in card:
        _corrected(card["corrected"])
    if "teacher" in quality:
        _on_teachers_labels(quality["teacher"])
    _on_own_labels(quality["posts"])
    if words := quality.get("words"):
        say(f"On {words['words']:,} held-out seed words: kappa {words['kappa']:.2f}.")
    elif reason := quality.get("words_unmeasured"):
        say(f"The words' classes are unmeasured: {reason}.")
    notes(card["notes"])
    telling = lexicon.top(SHOWN_WORDS)
    classes = lexicon.classes
    for label in (classes.positive,) if classes.is_one_sided else (classes.positive, classes.negative):
        say(f"Most telling, {label}: {', '.join(telling.filter(label=label)['word'].unique(maintain_order=True))}")
    if written := [name for name in (output, report) if name]:
        say(f"Wrote {' and '.join(written)}.")


def changes(lexicon: Lexicon) -> None:
    assert lexicon.changes is not None
    entered = lexicon.changes.filter(pl.col("before").is_null()).sort(pl.col("label") == "neutral", maintain_order=True)
    moved = lexicon.changes.drop_nulls("before")
    for title, table, pattern in (
        ("Entered", entered, "{word} ({label})"),
        ("Changed class", moved, "{word} ({before} to {label})"),
    ):
        listed = [pattern.format_map(row) for row in table.head(SHOWN_WORDS).iter_rows(named=True)]
        say(f"{title}: {_some(listed, len(table))}")


def drifted(found: Any, new_words_file: Path | None) -> None:
    summary = found.summary
    periods = f"{summary['periods']} {summary['by']}s"
    say(f"Followed {summary['words_tested']:,} words through {summary['posts']:,} posts in {periods}.")
    read_as(summary["read_as"])
    notes(summary["notes"])
    if left := +Counter({**summary["dropped"], "undated or unlabelled": summary["undated_or_unlabelled"]}):
        say(f"Left out: {listed_counts(left)}.")
    _labels(summary["labels"])
    for title, table in (("Moved", found.moved), ("New", found.new)):
        say(f"{title}: {len(table):,}. {', '.join(table['word'].head(SHOWN_WORDS))}")
    if new_words_file:
        say(f"The new words are in {new_words_file}.")


def found(finding: Any, written: list[Any]) -> None:
    tallied("read", finding.account.tally)
    for line in finding.summary:
        say(line)
    if written:
        say(f"Wrote {', '.join(map(str, written))}.")


def explained(explanation: Explanation) -> None:
    from rich.console import Console
    from rich.text import Text

    text = Text()
    for piece, part in explanation.pieces():
        style = (
            "" if part is None else f"bold underline {POSITIVE_COLOUR if part.contribution > 0 else NEGATIVE_COLOUR}"
        )
        text.append(printable(piece), style)
    Console(soft_wrap=True).print(text)
    print(printable(repr(explanation)))


def explained_by_each(explanations: Mapping[str, Explanation]) -> None:
    for name, explanation in explanations.items():
        print(printable(f"{name}: {explanation!r}"))

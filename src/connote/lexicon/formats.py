"""Any lexicon file or table to one with `word`, `label` and a `score` on our scale."""

import json
import os
import re
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.columns import plain, unnamed
from connote.corpus.labels import CLASS_NAMES, CLASSES, as_numbers
from connote.corpus.sources import table_of
from connote.corpus.tables import BINARY, contents, parse_table
from connote.errors import ConnoteError
from connote.lexicon import published
from connote.lexicon.rules import PLAIN_WORD
from connote.lexicon.table import SIGN, label_of
from connote.text.tags import SPELLINGS

ALIASES = {
    "word": "word words term token entry lemma phrase emoji palabra слово",
    "label": "label polarity sentiment class orientation",
    "score": "score value valence rating weight strength happs happinessaverage probability",
    "pos": "pos partofspeech tag",
    **{name: name for name in (*CLASSES, "count", "source", "language", "band", "remove")},
}
NAMES = {alias: name for name, aliases in ALIASES.items() for alias in aliases.split()}
STRONGEST = 2 * PLAIN_WORD


def name_of(source: Any) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the word table"


def _parted(table: pl.DataFrame) -> pl.DataFrame:
    """Part a word from its label where a blank was typed for the separator. In a plain list, `catch 22` stays."""
    parts = table["word"].str.extract_groups(r"(?i)^(.*\S)\s+(positive|negative|neutral|[-+]?[\d.]+)\s*$")
    word, label = parts.struct.unnest()
    if table.width == 1:
        return table if label.has_nulls() or label.is_empty() else pl.DataFrame({"word": word, "label": label})
    joined = pl.col("label").is_null() | (pl.col("label") == "")
    return table.with_columns(
        word=pl.when(joined).then(pl.coalesce(word, "word")).otherwise("word"),
        label=pl.when(joined).then(label).otherwise("label"),
    )


def _named(table: pl.DataFrame) -> pl.DataFrame:
    if table.width and table.columns == unnamed([table.columns]):
        return _parted(table.select(table.columns[:2]).rename({"column_1": "word", "column_2": "label"}, strict=False))
    names = {NAMES[plain(name)]: name for name in reversed(table.columns) if plain(name) in NAMES}
    return table.rename({old: new for new, old in names.items() if new not in table.columns})


def _from_mapping(mapping: dict[Any, Any]) -> pl.DataFrame:
    """Words with their labels or scores, or labels with their lists of words."""
    pairs = [
        (str(word), str(label))
        for key, value in mapping.items()
        for word, label in (zip(value, repeat(key)) if isinstance(value, list | tuple | set) else [(key, value)])
    ]
    return pl.DataFrame(pairs, schema={"word": pl.String, "label": pl.String}, orient="row")


def _json_mapping(data: bytes) -> dict[str, Any] | None:
    """A JSON file's one object, unless it is a record or holds records."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict) or (len(value) < 20 and isinstance(value.get("word"), str | list)):
        return None
    return value if value.keys() <= CLASS_NAMES.keys() or all(map(np.isscalar, value.values())) else None


def word_table(source: Any, data: bytes | None = None) -> pl.DataFrame:
    """A file, frame or dict as a table under our column names, with its cells as they were written."""
    name = name_of(source)
    if isinstance(source, dict):
        table = _from_mapping(source)
    elif (given := table_of(getattr(source, "table", source))) is not None:
        table = given
    elif not isinstance(source, str | os.PathLike):
        raise ConnoteError(f"can't read words from {type(source).__name__}; pass a path, a table or a dict")
    else:
        words = set(ALIASES["word"].split())
        data = contents(name) if data is None else data
        mapping = _json_mapping(data)
        table = _from_mapping(mapping) if mapping else parse_table(data, name, words, set(NAMES) - words)
    table = _named(table)
    if table.is_empty():
        return pl.DataFrame(schema={"word": pl.String, "label": pl.String})
    if "word" not in table.columns:
        raise ConnoteError(f"{name} has no column of words; call one `word`")
    return table.with_columns(pl.col("word").cast(pl.String).str.strip_chars()).filter(pl.col("word") != "")


def listed_words(source: Any) -> pl.Series:
    """The words of a plain list or of a table, whatever else it says of them."""
    return word_table(source)["word"]


def refuse(table: pl.DataFrame, wrong: pl.Expr, name: str, fault: str) -> None:
    """Stop at the first wrong row. `fault` may show its cells as {column}."""
    for row in table.filter(wrong).head(1).iter_rows(named=True):
        raise ConnoteError(f"{name}: {row['word'][:60]!r} " + fault.format_map(row))


def with_numbers(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """Parse the columns that hold numbers and parts of speech."""
    for column in {*CLASSES, "score", "count", "band"}.intersection(table.columns):
        cell = pl.col(column).cast(pl.String).str.strip_chars()
        number = as_numbers(cell.str.replace_all(r"[\s,.'](\d{3})", "$1") if column == "count" else cell)
        unreadable = ~number.is_finite().fill_null(False) & (cell != "")
        refuse(table, unreadable, name, f"has {{{column}!r}} for its {column}, which is not a number")
        table = table.with_columns(number)
    if "pos" in table.columns:
        pos = pl.col("pos").cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase()
        known = pos.replace_strict(SPELLINGS, default=None, return_dtype=pl.String)
        refuse(table, known.is_null(), name, "has the unknown part of speech {pos!r}; use a name such as adjective")
        table = table.with_columns(known)
    return table


LABEL_CELL = pl.col("label").cast(pl.String).str.strip_chars().str.to_lowercase()
NAMED_LABEL = label_of(LABEL_CELL.replace_strict(CLASS_NAMES, default=None, return_dtype=pl.Float64))


def _centred(scores: pl.Series, name: str) -> pl.Series:
    """Ratings without a sign (0 to 1, 1 to 5, 1 to 9) get one; near their middle they are neutral."""
    values = scores.to_numpy()
    if not len(values) or (low := values.min()) < 0 or low == (high := values.max()):
        return scores
    middle, reach = (0.5, 0.5) if high <= 1 else (3, 2) if high <= 5 else (5, 4)
    if not (middle - reach <= low <= middle - reach / 2 and middle + reach / 2 <= high <= 10):
        raise ConnoteError(
            f"{name} has scores from {low:g} to {high:g}, which don't show where negative ends; "
            "give negative words a minus sign, or add a `label` column"
        )
    return (scores - middle) * ((scores - middle).abs() >= reach / 4)


def _rescaled(scores: pl.Series) -> pl.Series:
    sizes = scores.abs().filter(scores != 0).to_numpy()
    if not len(sizes) or sizes.min() == sizes.max():
        return scores.sign() * PLAIN_WORD
    return scores * (STRONGEST / np.quantile(sizes, 0.99, method="higher"))


def _word_list(table: pl.DataFrame, name: str, text: str) -> pl.DataFrame:
    """Bing Liu's lists, and any other whose name says which class it holds."""
    said = re.findall(r"(?<![a-z])(pos|neg|neu)(?:itive|ative|tral)?s?(?![a-z])", Path(name).name.lower())
    said = said or re.findall(r"Opinion Lexicon: (Pos|Neg)", text)
    if len(set(said)) != 1:
        raise ConnoteError(f"{name} lists words without labels; add a column, or call it positive.txt or negative.txt")
    return table.with_columns(label=pl.lit(said[0]))


def _plain_table(table: pl.DataFrame, name: str, text: str) -> pl.DataFrame:
    if table.width == 1 and len(table):
        table = _word_list(table, name, text)
    if "label" in table.columns and "score" not in table.columns:
        numeric = table.select(as_numbers(LABEL_CELL).is_not_null().mean()).item() or 0
        table = table.rename({"label": "score"}) if numeric > 0.5 else table
    table = with_numbers(table, name)
    if set(CLASSES) <= set(table.columns) and not is_ours(table):
        table = table.with_columns(pl.col(CLASSES) / pl.sum_horizontal(CLASSES))
        if "label" not in table.columns:
            table = table.with_columns(score=pl.col("positive") - pl.col("negative"))
    if "label" in table.columns:
        refuse(table, NAMED_LABEL.is_null(), name, "has the label {label!r}; use negative, neutral or positive")
        return table.with_columns(label=NAMED_LABEL)
    if "score" not in table.columns:
        raise ConnoteError(f"{name} has no label or score column; it has {', '.join(table.columns[:12])}")
    refuse(table, pl.col("score").is_null(), name, "has no score")
    if "afinn" in Path(name).name.lower():  # its one zero is a phrase that hides a word, not a neutral word
        table = table.filter(pl.col("score") != 0)
    return table.with_columns(score=_centred(table["score"], name))


def is_ours(table: pl.DataFrame) -> bool:
    return {"label", "score"} <= set(table.columns) and bool({"source", "language"} & set(table.columns))


def _read(source: Any) -> pl.DataFrame:
    name, data, text = name_of(source), None, ""
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(name) or published.SENTISTRENGTH_TABLES.match(Path(name).name):
            return published.sentistrength(Path(name))
        data = contents(name)
        text = "" if data.startswith(BINARY) else data[: 1 << 14].decode("utf-8", "replace")
        for signature, reader in published.SIGNATURES.items():
            if re.search(signature, text):
                return reader(data.decode("utf-8", "replace"))
    return _plain_table(word_table(source, data), name, text)


def read_entries(source: Any) -> pl.DataFrame:
    table, name = _read(source), name_of(source)
    if table.is_empty():
        raise ConnoteError(f"{name} holds no entries")
    if is_ours(table):
        refuse(table, SIGN * pl.col("score") < 0, name, "is {label} with the score {score}; change one of the two")
        return table
    if "pos" in table.columns and table["word"].str.contains("^.-.").all():  # the first paper's "A-good"
        table = table.with_columns(pl.col("word").str.slice(2), source=pl.lit("learned"))
    if "label" not in table.columns:
        table = table.with_columns(label=label_of(pl.col("score")), score=_rescaled(table["score"]))
    elif set(CLASSES) <= set(table.columns):
        table = table.with_columns(score=score_from_probabilities())
    elif "score" in table.columns and "strong" not in table.columns:
        table = table.with_columns(score=_rescaled(table["score"].abs()) * SIGN)
    word = pl.col("word")
    phrase = word.str.replace_all(r"(\p{L}{2})_(\p{L})|(\p{L})_(\p{L}{2})", "$1$3 $2$4")
    return table.with_columns(pl.when(word.str.contains("^[#@]")).then(word).otherwise(phrase))


def score_from_probabilities() -> pl.Expr:
    """For methods that give classes only: a neutral word adds nothing."""
    return (pl.col("positive") - pl.col("negative")).abs() * SIGN * (PLAIN_WORD * 4 / 3)

"""Published lexicons that have formats of their own. Each reader gives `word` and `label` or `score`."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from connote.corpus.labels import CLASSES
from connote.corpus.tables import contents
from connote.errors import ConnoteError
from connote.lexicon.rules import PLAIN_WORD
from connote.lexicon.table import SIGN
from connote.text.tags import SPELLINGS

SENTISTRENGTH_TABLES = re.compile(r"(?i)(emotion|sentiment|emoticon|idiom)LookupTable")


def _table(rows: Sequence[tuple[object, ...]], *columns: str) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=list(columns), orient="row", infer_schema_length=None)


def mpqa(text: str) -> pl.DataFrame:
    found = re.findall(r"type=(\w+).*?word1=(\S+).*?priorpolarity=(\w+)", text)
    rows = [(word, label, kind == "strongsubj") for kind, word, label in found if label in CLASSES]
    strength = pl.when("strong").then(4 / 3).otherwise(2 / 3) * PLAIN_WORD
    return _table(rows, "word", "label", "strong").with_columns(score=SIGN * strength)


def nrc(text: str) -> pl.DataFrame:
    """A word of no category is neutral, one with emotions alone is left out, and one with both signs clashes."""
    marks: dict[str, set[str]] = {}
    for word, category, flag in re.findall(r"(?m)^([^\t\n]+)\t([a-z]+)\t([01])\s*$", text):
        marks.setdefault(word, set()).update([category] * int(flag))
    signs = {word: sorted(found.intersection(CLASSES)) if found else ["neutral"] for word, found in marks.items()}
    return _table([(word, s[0], len(s) > 1) for word, s in signs.items() if s], "word", "label", "clash")


def rusentilex(text: str) -> pl.DataFrame:
    """A word whose senses differ in sign is left out. Two letters tell a label, since some are misspelt."""
    senses = defaultdict(set)
    for word, label in re.findall(r"(?m)^([^!,\n][^,\n]*),[^,\n]*,[^,\n]*, *([a-z/]+)", text):
        senses[word.strip()].add(None if "/" in label else CLASSES[2 if label[0] == "p" else int(label[:3] == "neu")])
    return _table([(word, *s) for word, s in senses.items() if len(s) == 1 and None not in s], "word", "label")


def sentiwordnet(text: str) -> pl.DataFrame:
    """A word's senses are averaged with weights of one over their rank."""
    names = ["pos", "id", "positive", "negative", "word"]
    lines = pl.Series("line", re.findall(r"(?m)^[anrvs]\t.*", text)).str.split_exact("\t", 4)
    senses = lines.struct.rename_fields(names).struct.unnest()
    senses = senses.with_columns(pl.col("word").str.split(" ")).explode("word")
    weight = 1 / pl.col("word").str.extract(r"#(\d+)$").cast(pl.Float64)
    senses = senses.select(
        pl.col("word").str.replace(r"#\d+$", "").str.replace_all("_", " "),
        pl.col("pos").replace("s", "a").replace(SPELLINGS),
        value=pl.col("positive").cast(pl.Float64) - pl.col("negative").cast(pl.Float64),
        weight=weight,
    )
    mean = (pl.col("value") * pl.col("weight")).sum() / pl.col("weight").sum()
    return senses.group_by("word", "pos", maintain_order=True).agg(score=mean)


def sentistrength(path: Path) -> pl.DataFrame:
    """Its tables only. Words run from 1 to 5, where 1 is no sentiment; emoticons have a sign alone."""
    tables = sorted(f for f in path.iterdir() if SENTISTRENGTH_TABLES.match(f.name)) if path.is_dir() else [path]
    if not tables:
        raise ConnoteError(f"{path} is a folder without SentiStrength's tables; name a lexicon file")
    rows: list[tuple[object, ...]] = []
    for table in tables:
        for word, cell in re.findall(r"(?m)^([^\t\n]+)\t *(-?\d)", contents(str(table)).decode("utf-8", "replace")):
            value = int(cell)
            sign = (value > 0) - (value < 0)
            rows.append((word.strip(), float(sign if "moticon" in table.name else value - sign)))
    return _table(rows, "word", "score")


# How each format shows itself in a file's first lines.
SIGNATURES: dict[str, Callable[[str], pl.DataFrame]] = {
    r"word1=\S+ .*priorpolarity=": mpqa,
    r"(?m)^[^\t\n]+\tanticipation\t[01]\s*$": nrc,
    r"(?m)^[anrv]\t\d{8}\t[\d.]+\t[\d.]+\t": sentiwordnet,
    r"(?m)^[^,\n]+, *\w+, *[^,\n]+, *(posi|nega|neut)\w+, *(opinion|feeling|fact)": rusentilex,
}

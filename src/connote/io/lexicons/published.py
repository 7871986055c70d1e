"""Published lexicons with formats of their own. A reader gives `word`, `label`, and any `score` on our scale."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons.files import contents
from connote.io.lexicons.rescaling import rescaled
from connote.schema import ANY, CLASSES, PLAIN_WORD, SIGN, label_of
from connote.text.tags import SPELLINGS

SENTISTRENGTH_TABLES = re.compile(r"(?i)(emotion|sentiment|emoticon|idiom)LookupTable")
FIRST_BYTES = 1 << 14
MPQA_STRONG, MPQA_WEAK = PLAIN_WORD * 4 / 3, PLAIN_WORD * 2 / 3
# As LIWC's editions and translations, and our export, name them.
LIWC_CATEGORIES = {
    "positive": r"pos(emo|feel|itiv|\b)|(tone|emo)_pos|emopos",
    "negative": r"neg(emo|ativ|\b)|(tone|emo)_neg|emoneg",
}


def _table(rows: Sequence[tuple[object, ...]], *columns: str) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=list(columns), orient="row", infer_schema_length=None)


def _by_score(table: pl.DataFrame, name: str) -> pl.DataFrame:
    return (
        table.with_columns(label=label_of(pl.col("score")), score=rescaled(table["score"], name))
        if len(table)
        else table
    )


def mpqa(text: str, name: str) -> pl.DataFrame:
    """`stemmed` marks the clues that stand for their inflections too."""
    clues = (dict(re.findall(r"(\w+)=(\S+)", line)) for line in text.splitlines())
    rows = [
        (
            clue["word1"],
            SPELLINGS.get(clue.get("pos1", ""), ANY),
            clue["priorpolarity"],
            MPQA_STRONG if clue.get("type") == "strongsubj" else MPQA_WEAK,
            clue.get("stemmed1") == "y",
        )
        for clue in clues
        if "word1" in clue and clue.get("priorpolarity") in CLASSES
    ]
    return _table(rows, "word", "pos", "label", "score", "stemmed").with_columns(score=SIGN * pl.col("score"))


def _inflections(word: str, pos: str) -> list[str]:
    """The regular English ones.

    >>> _inflections("deny", "verb"), _inflections("mess", "common.noun")
    (['denies', 'denied', 'denying'], ['messes'])
    """
    before_e = re.sub(r"(?<=[^aeiou])y$", "i", word)
    plural = before_e + "es" if re.search(r"([sxzo]|[cs]h|[^aeiou]y)$", word) else word + "s"
    if pos not in ("verb", ANY):
        return [plural] if pos == "common.noun" else []
    forms = [plural, before_e.removesuffix("e") + "ed", re.sub(r"(?<=[^e])e$", "", word) + "ing"]
    if re.search(r"(^|[^aeiou]|qu)[aeiou][^aeiouwxy]$", word):
        doubled = [word + word[-1] + ending for ending in ("ed", "ing")]
        is_short = len(re.findall("[aeiou]+", word)) == 1  # "scared" is no form of "scar"
        forms = [plural, *doubled] if is_short else forms + doubled
    return forms


def with_inflections(clues: pl.DataFrame) -> pl.DataFrame:
    """MPQA's clues with a row for each form of the stemmed ones, unless that form has a clue of its own."""
    stemmed = clues.filter("stemmed")
    forms = pl.Series([_inflections(*clue) for clue in stemmed["word", "pos"].iter_rows()], dtype=pl.List(pl.String))
    added = stemmed.with_columns(word=forms).explode("word").drop_nulls("word")
    # Some clues stand twice, as stemmed and as not.
    return pl.concat([added, clues]).unique(["word", "pos"], keep="last", maintain_order=True)


def _by_categories(categories: dict[str, set[str]]) -> pl.DataFrame:
    """Each word has classes, or none if it is neutral. One with both signs clashes."""
    rows = [(word, min(classes, default="neutral"), len(classes) > 1) for word, classes in categories.items()]
    return _table(rows, "word", "label", "clash")


# A dictionary's categories, and each word with those that it is in.
Listed = tuple[list[str], dict[str, set[str]]]


def _nrc_categories(text: str) -> Listed:
    """Senses, after `--`, are pooled."""
    marks, legend = defaultdict[str, set[str]](set), set()
    for sense, category, flag in re.findall(r"(?m)^([^\t\n]+)\t([a-z]+)\t([01])\s*$", text):
        marks[sense.split("--")[0]].update([category] * int(flag))
        legend.add(category)
    return sorted(legend), marks


def nrc(text: str, name: str) -> pl.DataFrame:
    """A word of no category is neutral, and one with emotions alone is left out."""
    marks = _nrc_categories(text)[1]
    return _by_categories(
        {word: found & {*CLASSES} for word, found in marks.items() if not found or found & {*CLASSES}}
    )


def class_of_category(category: str) -> str | None:
    said = (label for label, pattern in LIWC_CATEGORIES.items() if re.match(pattern, category, re.IGNORECASE))
    return next(said, None)


def _liwc_classes(listed: Listed, name: str) -> pl.DataFrame:
    """Words of other categories are neutral."""
    legend, words = listed
    classes = {category: label for category in legend if (label := class_of_category(category))}
    if not classes:
        raise ConnoteError(f"{name} has no category of positive or negative words, such as posemo or negemo")
    return _by_categories({word: {classes[each] for each in found & classes.keys()} for word, found in words.items()})


def _liwc_categories(text: str) -> Listed:
    """Of an entry that depends on its context, the default counts."""
    _, head, entries = re.split(r"(?m)^[ \t]*%[ \t]*$", text, maxsplit=2)
    legend = {int(number): category.strip() for number, category in re.findall(r"(?m)^\s*(\d+)\s+(.+)", head)}
    categories = defaultdict[str, set[str]](set)
    for line in entries.splitlines():
        word, _, numbers = (line if "\t" in line else re.sub(r" +(?=\d[\d ]*$)", "\t", line, count=1)).partition("\t")
        if word.strip() and not re.search(r"\([\d ]+\)", word):  # "(53) like" follows a word of category 53
            defaults = re.findall(r"\d+", re.sub(r"(\(.*?\)|<.*?>)\d+", "", numbers))
            found = {legend[int(number)] for number in defaults if int(number) in legend}
            categories[re.sub(r"\((\w+)\)", r"\1", word.strip())] |= found
    return list(legend.values()), categories


def liwc(text: str, name: str) -> pl.DataFrame:
    return _liwc_classes(_liwc_categories(text), name)


def _liwc_table_categories(text: str) -> Listed:
    """LIWC-22's .dicx: a column for each category, with an X where a term belongs to it."""
    (_, *legend), *rows = filter(None, csv.reader(text.splitlines()))
    return legend, {
        word: {name for name, cell in zip(legend, cells, strict=False) if cell.strip()} for word, *cells in rows
    }


def liwc_table(text: str, name: str) -> pl.DataFrame:
    return _liwc_classes(_liwc_table_categories(text), name)


def known_scale(table: pl.DataFrame) -> tuple[float, float] | None:
    """Warriner's ratings are on theirs, however few of the words are at hand."""
    return (1, 9) if "V.SD.Sum" in table.columns else None


def sentiws(text: str, name: str) -> pl.DataFrame:
    """A form that is some word's base and another's inflection counts as the base."""
    lines = re.findall(r"(?m)^([^|\n]+)\|\w+\t(-?[\d.]+)\t?(.*)$", text)
    inflections = [(form, float(weight)) for _, weight, forms in lines for form in forms.strip().split(",") if form]
    table = _table([*inflections, *((word, float(weight)) for word, weight, _ in lines)], "word", "score")
    table = table.filter(pl.col("word").str.to_lowercase().is_last_distinct())
    return _by_score(table, name).with_columns(language=pl.lit("de"))


def rusentilex(text: str, name: str) -> pl.DataFrame:
    """A word whose senses differ in sign is left out. Two letters tell a label, since some are misspelt."""
    senses = defaultdict(set)
    for word, label in re.findall(r"(?m)^([^!,\n][^,\n]*),[^,\n]*,[^,\n]*, *([a-z/]+)", text):
        meant = "positive" if label.startswith("p") else "neutral" if label.startswith("neu") else "negative"
        senses[word.strip()].add(None if "/" in label else meant)
    return _table([(word, *s) for word, s in senses.items() if len(s) == 1 and None not in s], "word", "label")


def sentiwordnet(text: str, name: str) -> pl.DataFrame:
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
    return _by_score(senses.group_by("word", "pos", maintain_order=True).agg(score=mean), name)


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
    return _by_score(_table(rows, "word", "score"), str(path))


# How each format shows itself in a file's first lines.
Reader = Callable[[str, str], pl.DataFrame]
SIGNATURES: dict[str, Reader] = {
    r"word1=\S+ .*priorpolarity=": mpqa,
    r"(?m)^[^\t\n]+\tanticipation\t[01]\s*$": nrc,
    r"(?s)\A\s*%\s*\n\s*\d+\s.*\n[ \t]*%[ \t]*\n": liwc,
    r"\ADicTerm,": liwc_table,
    r"(?m)^[^|\t\n]+\|[A-Z]+\t-?[01]\.\d+": sentiws,
    r"(?m)^[anrv]\t\d{8}\t[\d.]+\t[\d.]+\t": sentiwordnet,
    r"(?m)^[^,\n]+, *\w+, *[^,\n]+, *(posi|nega|neut)\w+, *(opinion|feeling|fact)": rusentilex,
}
CATEGORISED: dict[Reader | None, Callable[[str], Listed]] = {
    nrc: _nrc_categories,
    liwc: _liwc_categories,
    liwc_table: _liwc_table_categories,
}


def as_lines(data: bytes) -> str:
    return re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace"))


def reader_for(data: bytes) -> Reader | None:
    start = as_lines(data[:FIRST_BYTES])
    return next((reader for signature, reader in SIGNATURES.items() if re.search(signature, start)), None)

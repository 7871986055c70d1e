"""A lexicon in other tools' formats, each on its own scale."""

import string
from collections import Counter
from collections.abc import Callable

import polars as pl

from connote.errors import ConnoteError
from connote.lexicon.matcher import WILDCARD
from connote.lexicon.rules import PLAIN_WORD
from connote.lexicon.table import IS_PHRASE, SIGN
from connote.runtime.files import PathLike, atomic
from connote.text.languages import ENGLISH
from connote.text.tags import ANY, NAMES

WORD, SCORE = pl.col("word"), pl.col("score")
WORDNET_TAGS = {NAMES[tag]: tag.lower() for tag in "ANRV"}
# VADER negates or boosts only after a word that has no entry. Those subtracted here are not in its lists.
VADER_RULE_WORDS = {*ENGLISH.negators.split(), *ENGLISH.intensifiers.split(), *ENGLISH.softeners.split()}
VADER_RULE_WORDS -= {
    "no",
    "nobody",
    "soo",
    "truly",
    "seriously",
    "insanely",
    "terribly",
    "such",
    "too",
    "fairly",
    "mildly",
}


class _Export:
    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        self.left_out: Counter[str] = Counter()

    def without(self, reason: str, unwanted: pl.Expr) -> None:
        kept = self.table.filter(~unwanted)
        self.left_out[reason] += len(self.table) - len(kept)
        self.table = kept

    def one_entry_a_word(self) -> None:
        """In lower case, as the other tools look words up."""
        table = self.table.with_columns(WORD.str.to_lowercase())
        self.table = table.sort("word", pl.col("pos") != ANY, -pl.col("count"), maintain_order=True)
        self.without("other parts of speech of a word", ~WORD.is_first_distinct())

    def lines(self, *cells: pl.Expr) -> list[str]:
        return self.table.select(pl.concat_str(cells, separator="\t")).to_series().to_list()


def _vader(export: _Export) -> list[str]:
    """-4 to 4. VADER looks up single words, less the punctuation around all but the shortest, and never emoji."""
    export.one_entry_a_word()
    export.without("phrases", IS_PHRASE)
    export.without("wildcards", WORD.str.contains(WILDCARD))
    export.without("emoji", WORD.str.contains(r"\p{Extended_Pictographic}"))
    export.without("punctuation", WORD.str.contains(r"^[.,!?]+$"))
    bare = WORD.str.strip_chars(string.punctuation)
    export.without("hashtags and the like", (bare != WORD) & (bare.str.len_chars() > 2))
    export.without("negators and intensifiers", WORD.is_in(VADER_RULE_WORDS))
    valence = (SCORE * (1.8 / PLAIN_WORD)).clip(-4, 4).round(2)
    export.without("no score", valence == 0)
    return export.lines(WORD, valence, pl.lit("0.0"), pl.lit("[]"))


def _afinn(export: _Export) -> list[str]:
    """Whole numbers from -5 to 5."""
    export.one_entry_a_word()
    export.without("wildcards", WORD.str.contains(WILDCARD))
    valence = (SCORE * (2 / PLAIN_WORD)).round().clip(-5, 5).cast(pl.Int8)
    export.without("too weak for whole numbers", valence == 0)
    return export.lines(WORD, valence)


def _liwc(export: _Export) -> list[str]:
    """Two categories. Readers take * ? [ ] as patterns, ( ) < > as conditions, and % as a section's end."""
    export.one_entry_a_word()
    export.without("neutral", SIGN == 0)
    export.without(
        "signs that the format reserves", WORD.str.contains(r"[*?\[\]()<>%/\\]") & ~WORD.str.contains(WILDCARD)
    )
    return ["%", "1\tpositive", "2\tnegative", "%", *export.lines(WORD, pl.when(SIGN > 0).then(1).otherwise(2))]


def _sentiwordnet(export: _Export) -> list[str]:
    """The two probabilities. A word for any tag stands under each of WordNet's four; the ids are not WordNet's."""
    export.without("parts of speech that WordNet lacks", ~pl.col("pos").is_in([ANY, *WORDNET_TAGS]))
    export.without("hashtags", WORD.str.contains("#"))
    export.without("wildcards", WORD.str.contains(WILDCARD))
    tags = pl.col("pos").replace_strict({ANY: "a n r v", **WORDNET_TAGS}).str.split(" ")
    table = export.table.sort("word", pl.col("pos") == ANY).with_columns(tag=tags).explode("tag")
    export.table = table.unique(["word", "tag"], keep="first", maintain_order=True).with_row_index("id", 1)
    cells = pl.col("id").cast(pl.String).str.zfill(8), pl.col("positive"), pl.col("negative")
    lines = export.lines(pl.col("tag"), *cells, WORD.str.replace_all(" ", "_") + "#1", pl.col("label"))
    return ["# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss", *lines]


WRITERS: dict[str, Callable[[_Export], list[str]]] = {
    "vader": _vader,
    "afinn": _afinn,
    "liwc": _liwc,
    "sentiwordnet": _sentiwordnet,
}


def export_table(table: pl.DataFrame, path: PathLike, format: str) -> dict[str, int]:
    if format not in WRITERS:
        raise ConnoteError(f"format is {format!r}; choose from {', '.join(WRITERS)}")
    export = _Export(table)
    lines = WRITERS[format](export)
    with atomic(path) as temporary:
        temporary.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
    return dict(+export.left_out)

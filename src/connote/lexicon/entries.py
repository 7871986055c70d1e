"""Work on a table of entries: complete, spell, round, rank and search it."""

import polars as pl

from connote.errors import EntryWarning, warn
from connote.io.tally import some_of
from connote.schema import (
    ANY,
    CLASSES,
    CONTEXT_COLUMNS,
    CONTEXT_NUMBERS,
    ENTRY_COLUMNS,
    IS_NEVER_GUESSED,
    PLAIN_WORD,
    SIGN,
    WILDCARD,
)
from connote.text.language import Language

LONGEST_PHRASE = 8  # tokens
SCORE_DECIMALS, PROBABILITY_DECIMALS = 3, 4
# Why no text could match an entry, once it is respelled.
UNMATCHABLE = {
    f"over the limit of {LONGEST_PHRASE} words and signs": pl.col("word").str.count_matches(" ") >= LONGEST_PHRASE,
    "a mention or a link, which never gets a score": pl.col("word").str.contains(r"(^| )(USER|URL)( |$)"),
    "no more than markup or invisible signs": pl.col("word") == "",
}
IS_EXACT = pl.col("word") == pl.col("typed").str.to_lowercase()  # of two spellings of one entry, this one counts
STRENGTH = pl.col("score").abs()


def completed(table: pl.DataFrame, language: Language, source: str = "seed") -> pl.DataFrame:
    """Give a table of words and labels every column, with defaults where it has none."""
    defaults = {
        "pos": pl.lit(ANY),
        **{name: pl.col("label") == name for name in CLASSES},
        "score": SIGN * PLAIN_WORD,
        "count": pl.lit(0),
        "source": pl.lit(source),
        "language": pl.lit(language.code),
        "band": pl.lit(0),
        **dict.fromkeys(CONTEXT_COLUMNS, pl.lit(None)),
    }

    def filled(name: str) -> pl.Expr:
        default = defaults[name].cast(ENTRY_COLUMNS[name])
        column = pl.coalesce(name, default) if name in table.columns else default
        return column.cast(ENTRY_COLUMNS[name]).alias(name)

    others = [name for name in table.columns if name not in ENTRY_COLUMNS]
    return table.with_columns(map(filled, defaults)).select(*ENTRY_COLUMNS, *others)


def empty_entries(language: Language) -> pl.DataFrame:
    return completed(pl.DataFrame(schema={"word": pl.String, "label": pl.String}), language)


def rounded(table: pl.DataFrame) -> pl.DataFrame:
    """The precision and order of the file: the strongest entries first. Adding 0.0 turns -0.0 into 0.0."""
    negative, positive = (pl.col(pole).round(PROBABILITY_DECIMALS) for pole in ("negative", "positive"))
    table = table.with_columns(
        negative, positive, pl.col("score", "band", *CONTEXT_NUMBERS).round(SCORE_DECIMALS) + 0.0
    )
    table = table.with_columns(neutral=(1 - negative - positive).round(PROBABILITY_DECIMALS).clip(0) + 0.0)
    return table.sort(-pl.col("score").abs(), -pl.col("count"), "word", "pos")


def without_stale_values(table: pl.DataFrame, has_changed: pl.Expr) -> pl.DataFrame:
    """An entry with a new meaning is negated by its new score, and keeps only a `rising` that agrees with it."""
    return table.with_columns(
        potential=pl.when(~has_changed).then("potential"),
        rising=pl.when(~has_changed | (pl.col("rising") * SIGN > 0)).then("rising"),
    )


def most_telling_first(table: pl.DataFrame, strength: pl.Expr = STRENGTH) -> pl.DataFrame:
    """A telling entry is strong, and common in the corpus. Those that it lacks still rank by their strength."""
    commonness = (pl.col("count") + 2).log()
    return table.sort(strength * commonness, descending=True, maintain_order=True)


def first_of_each_pole(table: pl.DataFrame, count: int) -> pl.DataFrame:
    return pl.concat(table.filter(label=label).head(count) for label in ("positive", "negative"))


def with_exact_words(language: Language, table: pl.DataFrame) -> Language:
    """The language as this table reads it: the words of its `exact` entries are neither lemmatised nor cut up."""
    return language.keeping(table.filter(IS_NEVER_GUESSED)["word"]) if "exact" in table.columns else language


def respelled(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Put the words in their normal spelling, and keep what was written in `typed`."""
    typed = table["word"]
    starred = typed.str.contains(r"\p{L}\p{M}*\*$")
    words = language.normalised(bare := typed.str.strip_suffix("*").zip_with(starred, typed))
    if starred.any():  # the start of a word has no lemma, and a phrase no wildcard
        stems = language.normalised(bare, as_written=True) + "*"
        words = stems.zip_with(starred & stems.str.contains(WILDCARD), words)
    return table.with_columns(word=words, typed=typed)


def with_usable_tags(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """An entry for a tag would never match in a language that has no tagger."""
    return table if language.has_tags else table.with_columns(pos=pl.lit(ANY))


def matchable(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A respelled table without the entries that no text could match."""
    for reason, unmatchable in UNMATCHABLE.items():
        if len(words := table.filter(unmatchable)["typed"]):
            warn(f"{name}: left out {some_of(words)}: {reason}", EntryWarning)
            table = table.filter(~unmatchable)
    return table


def holds_any(words: list[str]) -> pl.Expr:
    """Whether an entry is one of the words, or their hashtag or possessive, or a phrase with one in it.

    A wildcard stands for every word that starts so.
    """
    padded = " " + pl.col("word").str.replace_all(r"(^| )[#$]", " ") + " "
    padded += "\n" + padded.str.replace_all(r"'s\b", " ")  # one of the words may be a possessive itself
    bare = (word.lstrip("#$") or word for word in words)
    patterns = [f" {word[:-1]}" if word[0].isalpha() and word.endswith("*") else f" {word} " for word in bare]
    return padded.str.contains_any(patterns or ["\t"])

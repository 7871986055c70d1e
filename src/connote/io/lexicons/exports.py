"""A lexicon in other tools' formats, each on its own scale."""

import string
from collections import Counter
from collections.abc import Callable

import polars as pl

from connote.errors import ConnoteError, warn
from connote.io.lexicons.wordnet_export import installed_wordnet, sense_lines
from connote.runtime.files import PathLike, atomic
from connote.schema import ANY, DIMENSION, IS_PHRASE, PLAIN_WORD, WILDCARD, classes_in, on_dimension
from connote.text.tags import NAMES

WORD, SCORE = pl.col("word"), pl.col("score")
WORDNET_TAGS = {NAMES[tag]: tag.lower() for tag in "ANRV"}
# The words that VADER's rules use, in its own package or in NLTK. An entry for one would switch its rule off.
VADER_RULE_WORDS = (
    "aint arent cannot cant couldnt darent despite didnt doesnt dont hadnt hasnt havent isnt mightnt mustnt neednt "
    "neither never none nope nor not nothing nowhere oughtnt rarely seldom shant shouldnt uh-uh uhuh wasnt werent "
    "without wont wouldnt but least absolutely almost amazingly awfully barely completely considerable considerably "
    "decidedly deeply effing enormous enormously entirely especially exceptional exceptionally extreme extremely "
    "fabulously flippin flipping frackin fracking frickin fricking friggin frigging fuckin fucking fuggin fugging "
    "fully greatly hardly hella highly hugely incredible incredibly intensely kind-of kinda kindof less little major "
    "majorly marginal marginally more most occasional occasionally particularly partly purely quite really remarkably "
    "scarce scarcely slight slightly so somewhat sort-of sorta sortof substantially thoroughly total totally "
    "tremendous tremendously uber unbelievably unusually utter utterly very"
)
VADER_SCALE = 1.8 / PLAIN_WORD  # its valence for a point of our score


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
        """With the letters that our normal spelling folds away, and the other tools don't."""
        table = self.table.with_columns(WORD.str.replace_all(r"(\p{L})σ\b", "${1}ς"))
        german = table.filter(WORD.str.contains(r"[aeiouäöü]ss"), language="de")
        table = pl.concat([table, german.with_columns(WORD.str.replace(r"([aeiouäöü])ss", "${1}ß"))])
        return table.select(pl.concat_str(cells, separator="\t")).to_series().to_list()


def _vader(export: _Export) -> list[str]:
    """-4 to 4. VADER looks up single words, less the punctuation around all but the shortest, and never emoji."""
    export.one_entry_a_word()
    export.without("phrases", IS_PHRASE)
    export.without("wildcards", WORD.str.contains(WILDCARD))
    export.without("emoji", WORD.str.contains(r"\p{Extended_Pictographic}"))
    export.without("punctuation", WORD.str.contains(r"^[.,!?]+$"))
    bare = WORD.str.strip_chars(string.punctuation)
    export.without("hashtags and the like", (bare != WORD) & (bare.str.len_chars() > 2))
    export.without("negators and intensifiers", WORD.is_in(VADER_RULE_WORDS.split()) | WORD.str.contains("n't"))
    valence = (SCORE * VADER_SCALE).clip(-4, 4).round(2)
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
    """A category for each pole. Readers take * ? [ ] as patterns, ( ) < > as conditions, and % or $ as an end."""
    legend: list[str] = []
    parts = []
    is_set = DIMENSION in export.table.columns
    for table in export.table.partition_by(DIMENSION, maintain_order=True) if is_set else [export.table]:
        part, classes = _Export(table), classes_in(table)
        part.one_entry_a_word()
        poles = ["positive"] if classes.is_one_sided else ["positive", "negative"]
        part.without("neutral", ~pl.col("label").is_in(poles))
        numbers = {label: str(len(legend) + place) for place, label in enumerate(poles, 1)}
        legend += [f"{number}\t{classes.names[label].replace(' ', '_')}" for label, number in numbers.items()]
        parts.append(part.table.select("word", "language", number=pl.col("label").replace(numbers)))
        export.left_out += part.left_out

    export.table = pl.concat(parts)
    export.without(
        "signs that the format reserves", WORD.str.contains(r"[*?\[\]()<>%/\\$]") & ~WORD.str.contains(WILDCARD)
    )
    export.without("phrases with a number, which would be read as a category", WORD.str.contains(r" \d"))
    export.table = export.table.group_by("word", "language").agg(pl.col("number").str.join("\t")).sort("word")
    return ["%", *legend, "%", *export.lines(WORD, pl.col("number"))]


def _sentiwordnet(export: _Export) -> list[str]:
    """The two probabilities. A word for any tag stands under each of WordNet's four."""
    export.without("parts of speech that WordNet lacks", ~pl.col("pos").is_in([ANY, *WORDNET_TAGS]))
    export.without("hashtags", WORD.str.contains("#"))
    export.without("wildcards", WORD.str.contains(WILDCARD))
    export.table = export.table.with_row_index("entry")
    tags = pl.col("pos").replace_strict({ANY: "a n r v", **WORDNET_TAGS}).str.split(" ")
    entries = export.table.sort("word", pl.col("pos") == ANY).with_columns(tag=tags).explode("tag")
    entries = entries.unique(["word", "tag"], keep="first", maintain_order=True)
    is_english = (export.table["language"] == "en").all()
    if (wordnet := installed_wordnet() if is_english else None) is None:
        remedy = "; install nltk and its wordnet, and export again" if is_english else ""
        warn(f"the ids are not WordNet's, so NLTK's reader will find no word{remedy}")
    lines, written = sense_lines(entries.with_columns(term=WORD.str.replace_all(" ", "_")), wordnet)
    export.without(
        "words that WordNet lacks" if wordnet else "covered by tagged entries", ~pl.col("entry").is_in(written)
    )
    return lines


WRITERS: dict[str, Callable[[_Export], list[str]]] = {
    "vader": _vader,
    "afinn": _afinn,
    "liwc": _liwc,
    "sentiwordnet": _sentiwordnet,
}


def export_tables(tables: list[pl.DataFrame], path: PathLike, format: str) -> dict[str, int]:
    if format not in WRITERS:
        raise ConnoteError(f"format is {format!r}; choose from {', '.join(WRITERS)}")
    if tables[1:] and format != "liwc":
        raise ConnoteError(f"the format {format} holds one lexicon; choose one of the set, or export to liwc")
    export = _Export(pl.concat((on_dimension(table, classes_in(table)) for table in tables), how="diagonal"))
    export.without("phrases with a gap or a place in their clause", WORD.str.contains(r" \.\.\. |^\. | \.$"))
    lines = WRITERS[format](export)
    ending = "\n" if lines and format != "vader" else ""  # NLTK's VADER fails on an empty last line
    with atomic(path) as temporary:
        temporary.write_text("\n".join(lines) + ending, encoding="utf-8", newline="\n")
    return dict(+export.left_out)

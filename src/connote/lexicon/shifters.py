"""Shifters as rows of a lexicon's table: their defaults, their checks, and the form that the kernels read."""

import numpy as np
import polars as pl

from connote.io.lexicons.word_tables import refuse
from connote.lexicon.entries import completed, with_exact_words
from connote.lexicon.shifter_kinds import KIND_NAMES, KINDS, POTENTIAL, VALUE_COLUMNS, Effect
from connote.poles import Classes
from connote.runtime.kernels import Array
from connote.schema import ANY, IS_NEVER_GUESSED, IS_SHIFTER, SHIFTER_COLUMNS, SIDES, classes_in
from connote.text.language import Language

AFTER, BEFORE = range(len(SIDES))
OF_POSITIVE, OF_NEGATIVE = range(2)
NO_KIND = -1
LONGEST_REACH = 99  # words
WHOLE_CLAUSE, WHOLE_SENTENCE = LONGEST_REACH + 1, LONGEST_REACH + 2
REACHES = {str(words): words for words in range(LONGEST_REACH + 1)}
REACHES |= {"clause": WHOLE_CLAUSE, "sentence": WHOLE_SENTENCE}
KINDS_TEXT = ", ".join(KIND_NAMES)
ENDING_SIZES = (1, 2, 3)  # in words, of the negators that a phrase may end in
FORMAT_1_REPEATS = 0.5
# The kinds that say how far any quality holds. The others are about good and bad: "too good", "I wish it were good".
GENERAL_KINDS = ("negator", "intensifier", "softener", "contrast", "boundary")
DENIED = -0.5  # "not angry" speaks against anger, but "not glad" is no sign of it
# A longer reach was learned from complaints, which a negator colours throughout.
NEGATOR_REACHES = ["1", "2", "3", "4", "5"]

# What the kernels know of an entry.
ROLE = np.dtype(
    [
        ("multipliers", np.float64, (len(SIDES), 2)),  # by side, and then OF_POSITIVE or OF_NEGATIVE
        ("repeats", np.float32),  # NaN for the usual rule
        ("reaches", np.uint8, len(SIDES)),  # 0 for a side on which it does nothing
        ("kind", np.int8),  # its place in KINDS, or NO_KIND
        ("is_exact", np.bool_),
        ("traits", np.uint8),
        ("calls_up", np.uint8),
        ("values", np.uint8),  # a bit for each of its values that shifters act on
    ],
    align=True,
)


def _by_kind(values: list[object], dtype: type[pl.DataType]) -> pl.Expr:
    return pl.col("shifter").replace_strict(KIND_NAMES, values, default=None, return_dtype=dtype)


def _with_default_effects(table: pl.DataFrame) -> pl.DataFrame:
    """A shifter with no multipliers takes its kind's. Beside one that is given, a blank one is 1."""
    is_bare = pl.all_horizontal(pl.col(f"{side}_{sign}").is_null() for side in SIDES for sign in Effect._fields[:2])
    columns = {}
    for side in SIDES:
        positive, negative, reach = (f"{side}_{field}" for field in Effect._fields)
        effects = [getattr(kind, side) or (None, None, None) for kind in KINDS.values()]
        usual_positive, usual_negative, usual_reach = map(list, zip(*effects, strict=True))
        is_given = pl.col(positive).is_not_null() | pl.col(negative).is_not_null()
        for column, usual in ((positive, usual_positive), (negative, usual_negative)):
            columns[column] = pl.coalesce(
                column, pl.when(is_bare).then(_by_kind(usual, pl.Float64)), pl.when(is_given).then(1.0)
            )
        given_reach = pl.coalesce(reach, _by_kind(usual_reach, pl.String), pl.lit("clause"))
        columns[reach] = pl.when(columns[positive].is_not_null()).then(given_reach)
    filled, classes = table.with_columns(**columns), classes_in(table)
    if classes.is_sentiment:
        return filled
    adapted = {name: cells for side in SIDES for name, cells in _adapted_side(side, classes).items()}
    were_bare = pl.lit(table.select(is_bare).to_series())
    return filled.with_columns(
        pl.when(were_bare).then(cells).otherwise(name).alias(name) for name, cells in adapted.items()
    )


def refuse_unknown_names(table: pl.DataFrame, name: str) -> None:
    """Of kinds and of reaches."""
    refuse(
        table, ~pl.col("shifter").is_in(KIND_NAMES), name, f"is a shifter of the kind {{shifter!r}}; use {KINDS_TEXT}"
    )
    advice = f"use a number of words up to {LONGEST_REACH}, clause or sentence"
    for column in (f"{side}_reach" for side in SIDES):
        refuse(table, ~pl.col(column).is_in(list(REACHES)), name, f"has the reach {{{column}!r}}; {advice}")


def checked_shifters(table: pl.DataFrame, name: str) -> pl.DataFrame:
    """A table with the SHIFTER_COLUMNS, as someone may have typed them."""
    refuse_unknown_names(table, name)
    has_effect = pl.any_horizontal(pl.col(list(SHIFTER_COLUMNS)).is_not_null())
    refuse(table, has_effect & ~IS_SHIFTER, name, f"has multipliers or a reach, so give it a `shifter`: {KINDS_TEXT}")
    filled = _with_default_effects(table)
    for side in SIDES:
        is_lost = table[f"{side}_reach"].is_not_null() & filled[f"{side}_reach"].is_null()
        refuse(table, pl.lit(is_lost), name, f"has a reach {side} it, and needs {side}_positive or {side}_negative too")
    return filled


def shifters_of_kinds(kinds: dict[str, str]) -> pl.DataFrame:
    """`word` and the SHIFTER_COLUMNS, for words that do what is usual for their kinds."""
    table = pl.DataFrame(
        {"word": list(kinds), "shifter": list(kinds.values())}, {"word": pl.String, "shifter": pl.String}
    )
    return _with_default_effects(
        table.match_to_schema({"word": pl.String, **SHIFTER_COLUMNS}, missing_columns="insert")
    )


def declared_shifters(language: Language) -> pl.DataFrame:
    """The few that a language declares. They serve wherever none were learned."""
    lists = language.shifters
    by_kind = {
        "intensifier": lists.intensifiers,
        "softener": lists.softeners,
        "contrast": lists.contrasts,
        "negator": lists.negators,
    }
    table = shifters_of_kinds({word: kind for kind, words in by_kind.items() for word in words})
    final = shifters_of_kinds(dict.fromkeys(lists.final_negators, "negator"))
    sides = {f"{side}_{field}": f"{other}_{field}" for side, other in (SIDES, SIDES[::-1]) for field in Effect._fields}
    table = pl.concat([table, final.rename(sides)], how="diagonal")
    return table.with_columns(language.normalised(table["word"])).unique("word", keep="first", maintain_order=True)


def _adapted_side(side: str, classes: Classes) -> dict[str, pl.Expr]:
    """The three columns of one side."""
    positive, negative, reach = (pl.col(f"{side}_{field}") for field in Effect._fields)
    is_negator = (pl.col("shifter") == "negator") & reach.is_not_null()
    high = low = (positive + negative) / 2
    if classes.is_one_sided:
        high = pl.when(is_negator).then(DENIED).otherwise(high)
        low = pl.when(is_negator).then(0.0).otherwise(low.clip(0))
    is_too_far = is_negator & ~reach.is_in(NEGATOR_REACHES)
    nearer = pl.when(is_too_far).then(pl.lit(NEGATOR_REACHES[-1])).otherwise(reach)
    return {f"{side}_{field}": cells for field, cells in zip(Effect._fields, (high, low, nearer), strict=True)}


def carried_over(shifters: pl.DataFrame, classes: Classes) -> pl.DataFrame:
    """Sentiment's shifters, for any dimension. They treat two poles alike."""
    if classes.is_sentiment:
        return shifters
    columns = {name: cells for side in SIDES for name, cells in _adapted_side(side, classes).items()}
    return shifters.filter(pl.col("shifter").is_in(GENERAL_KINDS)).with_columns(**columns)


def with_shifters(table: pl.DataFrame, shifters: pl.DataFrame, language: Language, source: str) -> pl.DataFrame:
    """Make these words shifters. Rows keep their places, and the words that had none get neutral ones at the end."""
    missing = shifters.join(table.filter(pos=ANY), on="word", how="anti", maintain_order="left")
    added = completed(missing.select("word", label=pl.lit("neutral")), language, source)
    table = pl.concat([table, added], how="diagonal")
    return table.update(shifters.select("word", *SHIFTER_COLUMNS), on="word", include_nulls=True)


def with_any_shifters(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """A table that has no shifter at all gets those of its language."""
    if table["shifter"].is_not_null().any():
        return table
    shifters = declared_shifters(with_exact_words(language, table))
    return with_shifters(table, carried_over(shifters, classes_in(table)), language, "bundled")


def from_format_1(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Its rules were fixed: the declared shifters, even on neutral entries; a half for each repeat; and no guessing."""
    leaning = pl.when(pl.col("label") == "neutral", pl.col("score") != 0).then("score")
    table = with_any_shifters(table, language)
    return table.with_columns(potential=leaning, repeats=pl.lit(FORMAT_1_REPEATS), exact=pl.lit(1.0))


def _with_negating_phrases(table: pl.DataFrame) -> pl.DataFrame:
    """A phrase that ends in a negator hides it from the matcher, and so must negate in its place."""
    negators = table.filter(shifter="negator").unique("word", keep="first")
    negators = negators.select("shifter", *(f"after_{field}" for field in Effect._fields), ending="word")
    may_negate = pl.col("word").str.contains_any([f" {word}" for word in negators["ending"]] or ["\t"]) & ~IS_SHIFTER
    phrases = table.select("word", "shifter").with_row_index("place").filter(may_negate)
    phrases = phrases.select("place", words=pl.col("word").str.split(" "))
    endings = (phrases.select("place", ending=pl.col("words").list.tail(size).list.join(" ")) for size in ENDING_SIZES)
    found = pl.concat(endings).join(negators, on="ending", maintain_order="left").unique("place", keep="last")
    return table.with_row_index("place").update(found.drop("ending"), on="place")


def roles_of(table: pl.DataFrame) -> Array:
    """A ROLE for each entry."""
    table = _with_negating_phrases(table)
    roles = np.zeros(len(table), ROLE)
    roles["repeats"] = table["repeats"].to_numpy()
    roles["is_exact"] = table.select(IS_NEVER_GUESSED).to_series().to_numpy()

    # A neutral word's faint leaning is no opinion, and "not" doesn't reverse it.
    has_values = table.select(pl.col("label") != "neutral", pl.col(VALUE_COLUMNS[POTENTIAL:]).is_not_null())
    roles["values"] = has_values.to_numpy() @ (1 << np.arange(len(VALUE_COLUMNS)))

    rows = table["shifter"].is_not_null().arg_true().to_numpy()
    shifters = table[rows]
    kinds = [KINDS[name] for name in shifters["shifter"]]
    roles["kind"] = NO_KIND
    roles["kind"][rows] = shifters["shifter"].replace_strict(KIND_NAMES, range(len(KINDS))).to_numpy()
    roles["traits"][rows] = [kind.traits for kind in kinds]
    roles["calls_up"][rows] = [kind.calls_up for kind in kinds]
    for index, side in enumerate(SIDES):
        roles["multipliers"][rows, index] = shifters.select(f"{side}_positive", f"{side}_negative").to_numpy()
        roles["reaches"][rows, index] = [REACHES.get(reach, 0) for reach in shifters[f"{side}_reach"]]
    return roles

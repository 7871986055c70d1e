"""The entries that a bundled lexicon may have, before any is fitted: the seed's opinions, the shifters and the things.

Nothing else can get a score, however often it occurs in happy or sad posts.
"""

import polars as pl
import wordfreq
from recipes import BY_RECIPE, LEANING, context, items
from value_fit import IS_FACE, SCORE_PER_GRADE

import connote
from connote.lexicon.entries import completed, holds_any
from connote.lexicon.ignoring import without_scores
from connote.lexicon.seeds import bundled_seed
from connote.lexicon.shifter_kinds import GIVES_WAY, KINDS, Effect
from connote.lexicon.shifters import checked_shifters, with_shifters
from connote.schema import IS_PHRASE, IS_SHIFTER, SHIFTER_COLUMNS, SIDES, label_of
from connote.text.language import Language
from connote.text.languages import RUSSIAN

SCORE = pl.col("score")
CLEAR_GRADE = 2
GIVING_WAY = {"intensifier": "expletive", "negator": "removal"}
THINGS = {"good_if_rising": ("rising", 1.0), "bad_if_rising": ("rising", -1.0)}
THINGS |= {"bad_if_missing": ("potential", 1.0), "good_if_missing": ("potential", -1.0)}


def _items(text: str, language: Language) -> pl.Series:
    return language.normalised(pl.Series("word", items(text)))


def _shifters(groups: list[dict], language: Language) -> pl.DataFrame:
    """A word that is listed twice keeps its first group."""
    rows = []
    for number, group in enumerate(groups):
        effects = {
            f"{side}_{field}": value
            for side in SIDES
            for field, value in zip(Effect._fields, group.get(side, ()), strict=False)
        }
        rows += [
            {"word": word, "shifter": group["kind"], "group": number, **effects}
            for word in _items(group["words"], language)
        ]
    table = pl.DataFrame(rows, schema={"word": pl.String, "group": pl.Int64, **SHIFTER_COLUMNS})
    return checked_shifters(table.unique("word", keep="first", maintain_order=True), "the shifters")


def _with_things(table: pl.DataFrame, lists: dict[str, str], language: Language) -> pl.DataFrame:
    for heading, (column, sign) in THINGS.items():
        words = _items(lists[heading], language).unique(maintain_order=True).to_frame()
        missing = words.join(table, on="word", how="anti", maintain_order="left").with_columns(label=pl.lit("neutral"))
        table = pl.concat([table, completed(missing, language)], how="diagonal")
        # An opinion word is negated by its own score, and can't be better for being less.
        is_free = SCORE == 0 if column == "potential" else SCORE * sign >= 0
        is_listed = pl.col("word").is_in(words["word"].implode()) & is_free & ~IS_SHIFTER
        table = table.with_columns(pl.coalesce(column, pl.when(is_listed).then(sign)))
    return table


def _without_compositional(table: pl.DataFrame, shifters: pl.DataFrame) -> pl.DataFrame:
    """A phrase such as "very good" or "no problem" says no more than its words, and would hide a shifter."""
    for kind, sign in (("intensifier", 1), ("negator", -1)):
        first, rest = (pl.col("word").str.splitn(" ", 2).struct[k] for k in range(2))
        is_shifted = first.is_in(shifters.filter(shifter=kind).drop_nulls("after_reach")["word"].implode())
        follows = rest.replace_strict(table["word"], table["score"], default=0) * SCORE * sign >= 1
        table = table.filter(~(is_shifted & follows).fill_null(False))
    return table


def _connotations(language: Language) -> pl.DataFrame:
    """Words and phrases that only lean, and are too faint for the seed."""
    lists = context(language.code).get("connotations", {})
    tables = [_items(words, language).to_frame().with_columns(score=LEANING[sign]) for sign, words in lists.items()]
    return pl.concat([pl.DataFrame(schema={"word": pl.String, "score": pl.Float64}), *tables])


def _faces(language: Language) -> pl.DataFrame:
    """Emoji and emoticons mean much the same everywhere, so a seed that lists none borrows them."""
    if language.code not in BY_RECIPE:
        return pl.DataFrame(schema={"word": pl.String, "score": pl.Float64})
    faces = connote.load("en").table.filter(IS_FACE, SCORE != 0, ~IS_SHIFTER, ~IS_PHRASE)
    faces = faces.filter(~pl.col("word").str.contains(r"^#?[\d\p{Ll}][\d\p{Ll}'&*.+-]*$")).select(
        "word", score=SCORE / SCORE_PER_GRADE
    )
    brackets = bundled_seed(RUSSIAN).words.filter(
        pl.col("word").str.contains(r"^[()]+$"), language.conventions.brackets
    )
    return pl.concat([brackets.select("word", "score"), faces])


def seed_opinions(language: Language) -> pl.DataFrame:
    """The seed's opinions and phrases, scored by their grades."""
    seed, leanings = bundled_seed(language).words, _connotations(language)
    if language.code in BY_RECIPE:  # a form that leans doesn't make its lemma lean
        leanings = leanings.join(seed, on="word", how="anti", maintain_order="left")
    table = pl.concat([seed.filter((SCORE != 0) | IS_PHRASE), leanings, _faces(language)], how="diagonal")
    table = table.unique("word", keep="first", maintain_order=True)
    return completed(table.with_columns(label=label_of(SCORE)), language)


def starting_entries(table: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Add the shifters, each with its `group`, and the things to a table of opinions. Take the identity terms out."""
    lists = context(language.code)
    shifters = _shifters(lists["shifters"], language)
    if language.code in BY_RECIPE:
        # Where it has nothing to act on, "terribly" or "never again" is an opinion.
        is_opinion = pl.col("word").is_in(table.filter(SCORE.abs() >= CLEAR_GRADE)["word"].implode())
        shifters = shifters.with_columns(
            pl.when(is_opinion).then(pl.col("shifter").replace(GIVING_WAY)).otherwise("shifter")
        )
        table = _without_compositional(table, shifters)
    table = with_shifters(table, shifters, language, "seed").join(
        shifters.select("word", "group"), on="word", how="left", maintain_order="left"
    )
    may_score = ~IS_SHIFTER | pl.col("shifter").is_in(
        [name for name, kind in KINDS.items() if kind.traits & GIVES_WAY] + ["boundary"]
    )
    may_score &= ~IS_SHIFTER | (SCORE.abs() >= 1)  # a mere leaning is not enough
    table = table.with_columns(score=pl.when(may_score).then(SCORE).otherwise(0)).with_columns(label=label_of(SCORE))

    table = _with_things(table, lists["things"], language)
    ignored = language.identity_terms
    return without_scores(table.filter(~holds_any(ignored)), ignored, language)


def with_common_words(table: pl.DataFrame, count: int, language: Language) -> pl.DataFrame:
    """The commonest words of the language at large, which are no collection's topics, tell fact from feeling."""
    words = language.normalised(pl.Series("word", wordfreq.top_n_list(language.code, count)[:count], pl.String))
    common = words.unique(maintain_order=True).to_frame()
    common = common.filter(
        pl.col("word").str.contains(r"^(\p{L}{2,}|[^a-z\P{L}])$"), ~holds_any(language.identity_terms)
    )
    new = common.join(table, on="word", how="anti", maintain_order="left").with_columns(label=pl.lit("neutral"))
    table = pl.concat([table, completed(new, language)], how="diagonal")
    return table.with_columns(is_common=pl.col("word").is_in(common["word"].implode()))

"""Rebuild data/CODE/forms.parquet for the languages in recipes.toml. Name some to rebuild only those."""

import sys
from importlib import import_module
from itertools import islice

import numpy as np
import polars as pl
from common import BUNDLED
from recipes import RECIPES, folding, frequencies, grades

from connote.lexicon.words import SHORTEST_PART
from connote.text.compounds import COST_STEPS, NO_PIECE
from connote.text.forms import AS_WRITTEN, COUNT_BITS, LETTER, MOST_LETTERS, MOST_WORDS, PLACES, WHOLE, forms_of
from connote.text.language import Language
from connote.text.languages import language_of
from connote.text.morphology import analysed
from connote.text.tokenizer import KIND_SHIFT, NUMBER, WORD, by_post

FORM, WORDS, FREQUENCY = pl.col("form"), pl.col("words"), pl.col("frequency")
PIECES = {"form": pl.String, "places": pl.UInt8, "words": pl.String, "frequency": pl.Float64}
IS_WHOLE = pl.col("places") == WHOLE
RAREST = 1e-9
ALWAYS_LISTED = 30_000  # forms; a rarer one is left out if its pieces give the same words
COMMON_COMPOUNDS, SHORTEST_LEFT_OUT = 30_000, 9  # lemmas; letters
# How common a word of one, two or three letters must be to count as a part of a hashtag or compound, and any longer.
LEAST_OF_PARTS = (1e-3, 3e-4, 3e-5, 1e-6)


def spelled(texts: pl.Series, language: Language) -> pl.Series:
    return language.normalised(texts, as_written=True)


def usable(pieces: pl.DataFrame, language: Language) -> pl.DataFrame:
    """In the tokenizer's spelling, and without those that it would cut up."""
    pieces = pieces.with_columns(form=spelled(pieces["form"], language), words=spelled(pieces["words"], language))
    tokens = language.tokenize(pieces["form"])
    is_word = by_post(pl.Series(np.isin(tokens.flags >> KIND_SHIFT, (WORD, NUMBER))), tokens.offsets).list.all()
    is_word &= ~pieces["form"].str.contains_any([*language.joiners, " "])  # its parts are read one by one
    size = FORM.str.len_chars()
    fits = (WORDS.str.len_chars() <= MOST_LETTERS * size) & (WORDS.str.count_matches(" ") < MOST_WORDS * size)
    fits &= WORDS.str.count_matches(" ") + 1 < 1 << COUNT_BITS
    return pieces.filter(is_word, np.diff(tokens.offsets) == 1, fits, WORDS.str.contains(r"^[\p{L}\p{M}\d' -]*$"))


def without_rare_compounds(pieces: pl.DataFrame, recipe: dict) -> pl.DataFrame:
    """Scoring then reads them by their parts, unless the lexicon lists them."""
    common = (
        pieces.filter(IS_WHOLE)
        .group_by("words")
        .agg(FREQUENCY.sum())
        .top_k(COMMON_COMPOUNDS, by=["frequency", "words"])
    )
    is_privative = WORDS.str.contains(f"(?:{recipe['privatives'].replace(' ', '|')})$")
    return pieces.filter(
        WORDS.is_in(common["words"].implode()) | (WORDS.str.len_chars() < SHORTEST_LEFT_OUT) | is_privative
    )


def with_lemmas_as_forms(pieces: pl.DataFrame, code: str) -> pl.DataFrame:
    """A lemma must be read as itself, or a saved lexicon would change when it is loaded."""
    # A form that a commoner reading has taken is no lemma.
    pieces = pieces.filter(~IS_WHOLE | (FREQUENCY.max().over("form", "places") == FREQUENCY))
    lemmas = pieces.select(FREQUENCY, words=WORDS.str.split(" ")).explode("words").filter(WORDS != "")
    lemmas = lemmas.group_by("words").agg(FREQUENCY.max()).with_columns(places=pl.lit(WHOLE, pl.UInt8))
    # Nor may it be cut up where it is part of a token.
    is_cut_lemma = (WORDS.str.replace_all(" ", "") == FORM) & FORM.is_in(lemmas["words"].implode())
    pieces = pieces.with_columns(words=pl.when(is_cut_lemma).then("form").otherwise("words"))
    folded = pl.Series([word.translate(folding(code)) for word in lemmas["words"]])
    return pl.concat(
        [lemmas.with_columns(form=folded, is_lemma=True), pieces.with_columns(is_lemma=False)], how="diagonal"
    )


def likeliest(pieces: pl.DataFrame) -> pl.DataFrame:
    """One reading of each form in each place."""
    by_place = pl.concat(
        pieces.filter(pl.col("places") & (1 << bit) != 0).with_columns(places=pl.lit(1 << bit, pl.UInt8))
        for bit in range(PLACES)
    )
    readings = by_place.group_by("form", "places", "words").agg(pl.col("is_lemma").any(), FREQUENCY.max())
    ordered = readings.sort("is_lemma", "frequency", "words", descending=True)
    return ordered.unique(["form", "places"], keep="first", maintain_order=True)


def as_table(pieces: pl.DataFrame, language: Language) -> pl.DataFrame:
    """The cost of a whole form serves only in cutting up hashtags and compounds."""
    rows = pieces.group_by("form", "words").agg(pl.col("places").sum().cast(pl.UInt8), FREQUENCY.max())
    cost = (-(FREQUENCY.clip(RAREST, 1).log()) * COST_STEPS).round()
    least = pl.lit(pl.Series(LEAST_OF_PARTS)).gather(FORM.str.len_chars().clip(1, len(LEAST_OF_PARTS)) - 1)
    strong = [word for word, grade in grades(language.code).items() if abs(grade) >= 2 and len(word) >= SHORTEST_PART]
    least = pl.when(FORM.is_in(strong)).then(0).otherwise(least)
    is_no_part = IS_WHOLE & ((least > FREQUENCY) | WORDS.is_in(RECIPES[language.code].get("privatives", "").split()))
    return rows.select(
        "form",
        "places",
        words=pl.when(FORM == WORDS).then(pl.lit(AS_WRITTEN)).otherwise("words"),
        cost=pl.when(is_no_part).then(NO_PIECE).otherwise(cost).cast(pl.UInt8),
    ).sort("form", "places")


def without_regular(pieces: pl.DataFrame, language: Language) -> pl.DataFrame:
    is_rare = IS_WHOLE & ~pl.col("is_lemma") & (FREQUENCY.rank("min", descending=True).over("places") > ALWAYS_LISTED)
    rare, others = pieces.filter(is_rare), pieces.filter(~is_rare)
    words = analysed(
        language.tokenize(rare["form"]), language.morphology_by(forms_of(as_table(others, language)))
    ).words
    read = by_post(words.spellings(np.arange(len(words.keys))), words.offsets).list.join(" ")
    return pl.concat([others, rare.filter(read != WORDS)])


def with_unfolded(table: pl.DataFrame, code: str) -> pl.DataFrame:
    """Common words as they are written, which are then found at the first try."""
    written, folds = list(islice(frequencies(code), ALWAYS_LISTED)), folding(code)
    pairs = pl.DataFrame({"written": written, "form": [word.translate(folds) for word in written]})
    found = pairs.filter(pl.col("written") != FORM).join(table.filter(pl.col("places") & WHOLE != 0), on="form")
    copies = found.select(
        form="written",
        places=pl.lit(WHOLE, pl.UInt8),
        words=pl.when(WORDS == AS_WRITTEN).then("form").otherwise("words"),
        cost=pl.lit(NO_PIECE, pl.UInt8),
    )
    return pl.concat([table, copies]).sort("form", "places")


def table_of(code: str) -> pl.DataFrame:
    language, recipe = language_of(code), RECIPES[code]
    pieces = pl.DataFrame(import_module(f"analysers.{recipe['analyser']}").pieces(code), PIECES, orient="row")
    declared = [(chr(letter), LETTER, to, 0) for letter, to in folding(code).items()]
    letters = pl.concat([pieces.filter(places=LETTER), pl.DataFrame(declared, PIECES, orient="row")])

    pieces = usable(pieces.filter(pl.col("places") != LETTER), language)
    if language.compounds:
        pieces = without_rare_compounds(pieces, recipe)
    pieces = likeliest(with_lemmas_as_forms(pieces, code))
    if not language.unspaced:
        pieces = without_regular(pieces, language)
    table = with_unfolded(as_table(pieces, language), code)
    # What stands between the words of a hashtag, and of a compound.
    links = [(link, WHOLE, AS_WRITTEN, 4 * COST_STEPS) for link in ("_", *["s"] * language.compounds)]
    links = pl.DataFrame(links, table.schema, orient="row")
    letters = letters.select("form", "places", "words", cost=pl.lit(0, pl.UInt8))
    return pl.concat([table.filter(~(IS_WHOLE & FORM.is_in(links["form"].implode()))), links, letters])


def main() -> None:
    for code in sys.argv[1:] or RECIPES:
        table = table_of(code)
        table.write_parquet(BUNDLED / code / "forms.parquet", compression_level=19, statistics=False)
        print(code, len(table))


if __name__ == "__main__":
    main()

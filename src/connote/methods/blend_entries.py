"""The entries of a blend lexicon: those known before the posts are read, the new ones, and those worth keeping."""

import polars as pl

from connote.lexicon.corrections import corrected
from connote.lexicon.rules import NEGATED, multipliers
from connote.lexicon.table import GENERAL, IS_SPECIAL, SCHEMA, SIGN, completed, holds_any, with_probabilities
from connote.methods.materials import Materials
from connote.methods.word_evidence import WordEvidence
from connote.runtime.kernels import Array
from connote.text.tags import ANY

SEED_SCALE = 0.8
IDLE = 0.1  # a neutral word that the corpus lacks is left out unless it adds this much to a score or the band


def known_entries(materials: Materials) -> pl.DataFrame:
    """The seed's entries, under the bundled lexicon's, under the corrections."""
    language, fixes = materials.language, materials.corrections
    known = completed(materials.seeds.with_columns(pl.col("score") * SEED_SCALE), language)
    if materials.bundled is not None:
        bundled = materials.bundled.select(*SCHEMA).filter(~holds_any(materials.ignored))
        bundled = bundled.with_columns(pl.col("source").replace("learned", "bundled"))
        known = pl.concat([bundled, known]).unique(["word", "pos"], keep="first", maintain_order=True)
    return corrected(known.with_columns(pl.col("label").alias(GENERAL)), fixes, language)


def _spelled_out(known: pl.DataFrame, materials: Materials) -> pl.Expr:
    """The score of the known word in a hashtag, such as #awful or #nothappy."""

    def score_of(word: pl.Expr) -> pl.Expr:
        return word.replace_strict(known["word"], known["score"], default=None)

    bare, (positive, negative) = pl.col("word").str.extract("^#(.+)"), multipliers()[NEGATED]
    negators = "|".join(sorted(materials.language.negators.split(), key=len, reverse=True)) or "$"
    negated = score_of(bare.str.extract(f"^(?:{negators})(...+)"))
    return pl.coalesce(score_of(bare), negated * pl.when(negated > 0).then(positive).otherwise(negative))


def all_entries(materials: Materials, known: pl.DataFrame, found: WordEvidence, guesses: Array) -> pl.DataFrame:
    """Known and new entries, each with its score to `start` from and its `row` in the evidence."""
    words, plain = found.words.with_row_index("row"), known.filter(pos=ANY)
    new = with_probabilities(words, guesses).join(plain, on="word", how="anti", maintain_order="left")
    lean = pl.col("positive") - pl.col("negative")
    guessed = 2 * lean.sign() * (lean.abs() - 0.3).clip(0)
    new = new.filter(pl.col("count") > 0).with_columns(score=_spelled_out(plain, materials).fill_null(guessed))
    known = known.drop("count").join(words.drop("pos"), on="word", how="left", maintain_order="left")
    entries = pl.concat([completed(new, materials.language, "learned"), known], how="diagonal")
    return entries.with_columns(start="score", count=pl.col("count").fill_null(0))


def trimmed(materials: Materials, entries: pl.DataFrame) -> pl.DataFrame:
    unseen = pl.col("count") == 0
    if materials.bundled is not None:
        inherited = unseen & (pl.col("source") == "seed")
        entries = entries.with_columns(source=pl.when(inherited).then(pl.lit("bundled")).otherwise("source"))
    idle = unseen & (SIGN == 0) & (pl.max_horizontal(pl.col("score", "band").abs()) < IDLE)
    # The entry for any tag stays with a word's tagged ones, as does a phrase that hides its words.
    idle &= ~IS_SPECIAL.any().over("word") & (pl.col("source") == "bundled")
    return entries.filter(~idle).select(*SCHEMA, GENERAL)

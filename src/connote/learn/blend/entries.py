"""The entries of a blend lexicon: those known before the posts are read, the new ones, and those worth keeping."""

import polars as pl

from connote.learn.blend.draft import Draft
from connote.learn.blend.features import BlendFeatures
from connote.learn.prior import Prior
from connote.lexicon.entries import completed, holds_any
from connote.lexicon.ignoring import without_names, without_scores
from connote.lexicon.scorer import Scorer
from connote.lexicon.shifters import with_any_shifters
from connote.runtime.kernels import Array
from connote.schema import (
    ANY,
    ENTRY_COLUMNS,
    GENERAL_LABEL,
    HAS_CONTEXT,
    IS_PHRASE,
    IS_PHRASE_OR_TAGGED,
    LEAN,
    SIGN,
    on_dimension,
    with_probabilities,
)

SEED_SHRINKAGE = 0.8  # a seed rates words alone, and fitted scores come out smaller
# A new word starts at zero until one pole is this much likelier than the other, and then gains this fast.
LEAST_LEAN, SCORE_PER_LEAN = 0.5, 1
IDLE = 0.1  # a neutral word that the corpus lacks is left out unless it adds this much to a score or the band


def known_entries(prior: Prior) -> pl.DataFrame:
    """The bundled lexicon overrides the seed. It was trained on that seed, so what it lacks had no effect."""
    if not prior.classes.is_sentiment and prior.lexicon is not None:
        return prior.lexicon.with_columns(pl.col("label").alias(GENERAL_LABEL))
    known = completed(prior.seeds.with_columns(pl.col("score") * SEED_SHRINKAGE), prior.language)
    if prior.lexicon is not None:
        known = known.filter(~IS_PHRASE)  # at zero, "not bad" would hide the words that give it its score
        known = known.with_columns(score=pl.when(pl.col("word").str.contains(r"\p{L}{2}")).then(0).otherwise("score"))
        bundled = prior.lexicon.select(*ENTRY_COLUMNS).with_columns(pl.col("source").replace("learned", "bundled"))
        known = pl.concat([bundled, known]).unique(["word", "pos"], keep="first", maintain_order=True)
    known = without_scores(with_any_shifters(known, prior.language), prior.ignored, prior.language)
    return without_names(known, prior.names, prior.language).with_columns(pl.col("label").alias(GENERAL_LABEL))


def first_draft(known: pl.DataFrame, features: BlendFeatures, probabilities: Array, prior: Prior) -> Draft:
    """The known entries, and the corpus's other words, whose scores start from their classes' `probabilities`."""
    words, untagged = features.words.with_row_index("row"), known.filter(pos=ANY)
    new = with_probabilities(words, probabilities).filter(pl.col("count") > 0)
    new = new.join(untagged, on="word", how="anti", maintain_order="left")
    by_class = SCORE_PER_LEAN * LEAN.sign() * (LEAN.abs() - LEAST_LEAN).clip(0)
    by_class *= pl.Series(features.is_content[new["row"]])
    if features.pretrained:  # a vector that was borrowed from a word's letters is too poor a guess
        by_class *= pl.Series(features.pretrained.is_known[new["row"]])
    # A hashtag or a misspelling starts from what it scores already.
    as_known = pl.Series(Scorer(known, prior.language).scores_of(new["word"]))
    new = new.with_columns(score=pl.when(as_known != 0).then(as_known).otherwise(by_class))

    known = known.drop("count").join(words.drop("pos"), on="word", how="left", maintain_order="left")
    # The words of a name may yet get scores, which it must hide.
    names = prior.names.to_frame("word").filter(pl.col("word").str.contains("^#| ")).join(known, on="word", how="anti")
    new = pl.concat([new, names.with_columns(label=pl.lit("neutral"))], how="diagonal")
    entries = pl.concat([completed(new, prior.language, "learned"), known], how="diagonal")
    is_ignored = holds_any(prior.ignored) | pl.col("word").is_in(prior.names.implode())
    entries = entries.with_columns(start="score", count=pl.col("count").fill_null(0), is_ignored=is_ignored)
    return Draft(on_dimension(entries, prior.classes), entries.select("score", "band").to_numpy())


def worth_keeping(entries: pl.DataFrame, prior: Prior) -> pl.DataFrame:
    """Without the inherited entries that do next to nothing, and without the columns of a draft."""
    is_unseen = pl.col("count") == 0
    if prior.lexicon is not None and prior.classes.is_sentiment:
        is_inherited = is_unseen & (pl.col("source") == "seed")
        entries = entries.with_columns(source=pl.when(is_inherited).then(pl.lit("bundled")).otherwise("source"))
    is_faint = (SIGN == 0) & (pl.max_horizontal(pl.col("score", "band").abs()) < IDLE)
    # The entry for any tag stays with a word's tagged ones, as does a phrase that hides its words.
    is_needed = IS_PHRASE_OR_TAGGED.any().over("word") | HAS_CONTEXT
    is_idle = is_unseen & is_faint & ~is_needed & (pl.col("source") == "bundled")
    return entries.filter(~is_idle).select(*ENTRY_COLUMNS, GENERAL_LABEL)

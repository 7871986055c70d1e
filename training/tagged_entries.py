"""Give the bundled English lexicon its entries for one part of speech. Those that it has are replaced."""

from importlib.metadata import version

import numpy as np
import polars as pl
from common import BUNDLED, SOURCES
from labelled import IS_HELD_OUT, english_by_people, model_labelled, model_written
from lexicons import NEGLIGIBLE_BAND, counted, quality_by_family, sample_of, with_classes_by_score
from trust import trust_in
from value_fit import Sample, fitted_values, stacked, with_values

import connote
from connote.learn.blend.score_prior import Deviations, GaussianPrior
from connote.lexicon.entries import completed, without_stale_values
from connote.lexicon.ignoring import without_scores
from connote.lexicon.matcher import Matcher, Matches
from connote.runtime.runs import owners
from connote.schema import ANY, CLASSES, ENTRY_COLUMNS, NEUTRAL, label_of
from connote.text.languages import ENGLISH
from connote.text.tags import POS

SCORE, GENERAL, LISTED_SIGN = pl.col("score"), pl.col("general"), pl.col("sign")
IS_ODD = pl.col("key").str.tail(1).str.to_integer(base=16) % 2 == 1
FEWEST_USES, LEAST_AGREEMENT = 4, 0.6
DEVIATIONS = Deviations(score=0.8, band=0.3)  # from the word's entry for any tag
LEAST_MOVE = 0.4  # of the score, for an entry to be worth its tagging


def written_senses(posts: pl.DataFrame) -> pl.DataFrame:
    """For each word and tag, how many of the sentences that were written for the word are of each class."""
    is_negated = pl.col("text").str.contains(rf"(?i)\b({'|'.join(ENGLISH.shifters.negators)})\b")
    written = posts.filter(pl.col("source").str.starts_with("written"), ~is_negated)
    tokens = ENGLISH.tokenize(written["text"])
    words, tags = tokens.spellings(np.arange(len(tokens.keys))), pl.Series(POS).gather(ENGLISH.tags(tokens))
    uses = written[owners(tokens.offsets)].select("source", *CLASSES, word=words, pos=tags)
    return uses.filter(pl.col("source") == "written_" + pl.col("word")).group_by("word", "pos").agg(pl.sum(*CLASSES))


def listed_signs(posts: pl.DataFrame) -> pl.DataFrame:
    """The `sign` of each word under each tag, where its real uses agree on one, or failing any the written ones.

    Posts' labels would make the noun "sound" positive, since those who write of it are mostly content. Written
    sentences would make the adjective "novel" so, which is mostly said of viruses.
    """
    real = pl.read_csv(SOURCES / "en" / "senses.tsv", separator="\t")
    senses = pl.concat([real, written_senses(posts)], how="vertical_relaxed").unique(["word", "pos"], keep="first")
    most = pl.max_horizontal(CLASSES)
    is_agreed = (most >= LEAST_AGREEMENT * pl.sum_horizontal(CLASSES)) & (most >= FEWEST_USES)
    senses = senses.filter(is_agreed, pl.col("word").is_in(ENGLISH.ambiguous_words))
    sign = pl.concat_list(CLASSES).list.arg_max().cast(pl.Float64) - NEUTRAL
    return senses.select("word", "pos", sign=sign).sort("word", "pos")


def candidates(lexicon: pl.DataFrame, signs: pl.DataFrame) -> pl.DataFrame:
    """Each starts as a copy of its word's entry, if that has its sign. `general` is that entry's score."""
    blanks = completed(signs.select("word", "pos", label=pl.lit("neutral")), ENGLISH, "learned")
    copies = blanks.update(lexicon.drop("pos", "source"), on="word").with_columns(signs["sign"], general=SCORE)
    is_other_sense = SCORE.sign() != LISTED_SIGN
    copies = without_stale_values(copies, is_other_sense).with_columns(
        score=pl.when(is_other_sense).then(LISTED_SIGN).otherwise(SCORE),
        band=pl.when(is_other_sense).then(0).otherwise("band"),
    )
    return copies.with_columns(label=label_of(SCORE))


def fitted(lexicon: pl.DataFrame, tagged: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """The scores and bands of the `tagged` entries, with all else as it is.

    A polar one keeps its sign. One that was listed as neutral may keep some of its word's score, but no more.
    """
    table = pl.concat([tagged, lexicon], how="diagonal")
    means = stacked(table)
    deviations = np.outer(np.arange(len(means)) < len(tagged), DEVIATIONS)
    prior = GaussianPrior(means, deviations, np.zeros((len(means), 1), np.float32), np.zeros((1, 2)))
    tagged = with_values(table, fitted_values(sample, table, prior, None).values).head(len(tagged))

    as_neutral = SCORE.clip(GENERAL.clip(None, 0), GENERAL.clip(0))
    score = pl.when(LISTED_SIGN == 0).then(as_neutral).otherwise(LISTED_SIGN * (LISTED_SIGN * SCORE).clip(0))
    tagged = tagged.with_columns(
        score=pl.when(score.abs() >= LEAST_MOVE).then(score).otherwise(0),
        band=pl.when(pl.col("band").abs() >= NEGLIGIBLE_BAND).then("band").otherwise(0),
    )
    return tagged.with_columns(label=label_of(SCORE))


def gains(lexicon: pl.DataFrame, tagged: pl.DataFrame, sample: Sample) -> np.ndarray:
    """For each of the `tagged` entries: how much likelier the labels of its posts are with them than without."""

    def losses(table: pl.DataFrame) -> tuple[Matches, np.ndarray]:
        matches = sample.matches(Matcher(table, ENGLISH))
        likelihood = sample.likelihood(matches, len(table))
        likelihood.loss(stacked(table))
        return matches, likelihood.by_post["loss"]

    (_, before), (matches, after) = losses(lexicon), losses(pl.concat([tagged, lexicon], how="diagonal"))
    return np.bincount(matches.entries, (before - after)[owners(matches.offsets)], len(tagged))[: len(tagged)]


def with_tagged_entries(lexicon: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Keep the candidates that help on posts which they weren't fitted to, and differ from their word's entry."""
    weights = trust_in("en").value_weights
    sample, tagged = sample_of(posts, ENGLISH, weights), candidates(lexicon, listed_signs(posts))
    one, other = (sample_of(half, ENGLISH, weights) for half in (posts.filter(IS_ODD), posts.filter(~IS_ODD)))
    gain = sum(gains(lexicon, fitted(lexicon, tagged, a), b) for a, b in ((one, other), (other, one)))
    # A sense that was listed with its word's sign may be stronger than the word, but a few posts can't weaken it.
    move = SCORE - GENERAL
    tagged = fitted(lexicon, tagged.filter(gain > 0), sample).filter(move.abs() >= LEAST_MOVE, move * LISTED_SIGN >= 0)

    # Without an entry for any tag, "#novel" and an export would take the adjective's score.
    unlisted = tagged.join(lexicon, on="word", how="anti").select("word", label=pl.lit("neutral")).unique()
    added = pl.concat([with_classes_by_score(tagged), completed(unlisted, ENGLISH, "learned")], how="diagonal")
    table = pl.concat([lexicon, added.select(*ENTRY_COLUMNS)])
    table = without_scores(table, ENGLISH.identity_terms, ENGLISH)  # "drag queen" may now need an entry to hide it
    return pl.concat([table.filter(pos=ANY), counted(table, sample).filter(pl.col("pos") != ANY)])


def main() -> None:
    bundled = connote.load("en")
    natural = pl.concat([english_by_people(), model_labelled("en")]).unique("text", keep="first", maintain_order=True)
    posts = pl.concat([natural, model_written("en"), model_written("en", "uses.txt")])
    untagged = bundled.table.filter(pos=ANY).select(*ENTRY_COLUMNS)
    table = with_tagged_entries(untagged, posts.filter(~IS_HELD_OUT))

    before, after = (quality_by_family(entries, posts.filter(IS_HELD_OUT), ENGLISH) for entries in (untagged, table))
    for family in after:
        print(family, *(f"{name} {before[family][name]} to {after[family][name]}" for name in ("auc", "macro_recall")))
    card = bundled.card | {
        "made_with": f"connote {version('connote')}, training/lexicons.py and tagged_entries.py",
        "entries": dict(table["label"].value_counts().sort("label").rows()),
        "quality": {"held_out": after},
    }
    connote.Lexicon(table, card).save(BUNDLED / "en" / "lexicon.parquet")


if __name__ == "__main__":
    main()

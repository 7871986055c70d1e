"""Rebuild data/en/emotions.parquet: six one-sided lexicons with the same entries, so that one match serves them all.

Only opinion words, words graded for an emotion and common words other than nouns and adjectives may score. So no topic
can stand in for a group, as in the lexicon of sentiment.
"""

from importlib.metadata import version

import numpy as np
import polars as pl
from common import BUNDLED, prepared
from emotion_labels import NAMES, TAUGHT, by_people, graded_words, model_labelled, model_written
from labelled import IS_HELD_OUT
from value_fit import Sample

import connote
from connote.corpus.corpus import presence_of
from connote.learn.blend.draft import SCORES, entry_values
from connote.learn.blend.likelihood import TrainingPosts, posts_to_fit
from connote.learn.blend.regression import fit_values
from connote.learn.blend.score_prior import GaussianPrior
from connote.learn.by_score import probabilities_by_score
from connote.learn.config import Config
from connote.learn.knowledge import bundled_knowledge
from connote.learn.labels.taught import pole_shares
from connote.lexicon.entries import completed, holds_any, matchable, respelled
from connote.lexicon.ignoring import without_scores
from connote.lexicon.matcher import Matcher
from connote.lexicon.shifters import with_shifters
from connote.lexicon.storage import write_lexicon
from connote.poles import CLASSES, Classes
from connote.schema import ANY, DIMENSION, ENTRY_COLUMNS, IS_PHRASE, IS_SHIFTER, on_dimension, with_probabilities
from connote.text.languages import ENGLISH
from connote.text.tags import TAGS
from connote.text.words import types_of

ANY_ONE_SIDED = Classes.named(NAMES[0])  # they all match alike
WEIGHTS = {"goemotions": 1.0, "labelled": 0.35, "written": 0.35, "teacher": 0.05}
# So that a probability of a half is about where F1 is best, though most emotions are rare.
PRESENT_WEIGHT = 2.3
GRAMMAR_WORDS, THING_TAGS = 4000, "AN^SZM$@U#"  # of the commonest words, those count that seldom have these tags
SCORE_PER_GRADE = 0.5
LEAST_SCORES = {3: 1.5, 2: 0.4}  # by grade: a word that names an emotion decides a sentence
MOST_SHIFTER_SCORE = 0.35  # "don't" hints at disapproval, but "not angry" must stay far from anger
# Standard deviations of the prior: of an entry's own part, and of the coefficients that entries share.
OWN_GRADED, OWN_OTHER, OWN_GRAMMAR = 0.35, 0.18, 0.1
BY_GRADE, BY_VECTOR = 0.3, 0.3
NEGLIGIBLE, WORTH_AN_ENTRY = 0.03, 0.15


def labelled_posts() -> pl.DataFrame:
    """A text keeps its best label."""
    taught = pl.read_parquet(TAUGHT).with_columns(source=pl.lit("teacher"))
    posts = pl.concat([by_people(), model_labelled(), model_written(), taught], how="diagonal_relaxed")
    return posts.unique("text", keep="first", maintain_order=True)


def sample_of(posts: pl.DataFrame) -> Sample:
    text = ENGLISH.analyse(ENGLISH.tokenize(posts["text"]))
    lengths, no_targets = np.maximum(np.diff(text.words.offsets), 1), np.zeros((len(posts), len(CLASSES)))
    return Sample(ENGLISH, text, posts_to_fit(lengths, no_targets, 1, is_one_sided=True))


def grammar_words(sample: Sample) -> pl.DataFrame:
    types = types_of(sample.tokens)
    uses, as_thing = np.bincount(types.ids), np.isin(sample.tags, [TAGS.index(tag) for tag in THING_TAGS])
    words = pl.DataFrame({"word": types.words, "uses": uses, "as_thing": np.bincount(types.ids, as_thing)})
    words = words.sort("uses", "word", descending=True).head(GRAMMAR_WORDS)
    return words.filter(
        2 * pl.col("as_thing") < pl.col("uses"), pl.col("word").str.contains(r"^[a-z']+$|^[!?]+$|^\.\.\.$")
    )


def phrase_grades(opinions: pl.DataFrame, graded: pl.DataFrame, negators: list[str]) -> pl.DataFrame:
    """An ungraded phrase would hide its words, so it takes those of their grades that suit its sign."""
    phrases = opinions.filter(IS_PHRASE, ~holds_any(negators)).join(graded, on="word", how="anti")
    parts = phrases.with_columns(part=pl.col("word").str.split(" ")).explode("part")
    parts = parts.join(graded.rename({"word": "part"}), on="part")
    is_pleasant = pl.col("sentiment") > 0
    suits = dict.fromkeys(NAMES, ~is_pleasant) | {"joy": is_pleasant, "surprise": pl.lit(True)}
    return parts.group_by("word").agg((pl.col(name) * suits[name]).max().clip(0, 2) for name in NAMES)


def starting_entries(sample: Sample) -> pl.DataFrame:
    """With each one's grades, its score as `sentiment`, and whether it `is_open` to any score."""
    graded = matchable(respelled(graded_words(), ENGLISH), "words.tsv").group_by("word").agg(pl.col(NAMES).max())
    shifters = bundled_knowledge(ENGLISH, Config.of({"poles": ANY_ONE_SIDED.poles})).shifters
    shifters = shifters.join(graded.filter(pl.max_horizontal(NAMES) > 1), on="word", how="anti", maintain_order="left")

    bundled, plain_words = connote.load("en").entries.filter(pos=ANY), graded.filter(pl.max_horizontal(NAMES) == 3)
    is_idiom = IS_PHRASE & ~IS_SHIFTER & ~holds_any(plain_words["word"].to_list())  # "killing time", not "I am afraid"
    opinions = bundled.filter((pl.col("score") != 0) | is_idiom).select("word", sentiment="score")
    negators = shifters.filter(~IS_PHRASE, shifter="negator")["word"].to_list()
    graded = pl.concat([graded, phrase_grades(opinions.filter(pl.col("sentiment") != 0), graded, negators)])
    grammar = grammar_words(sample).select("word", is_grammar=True)
    words = pl.concat([part.select("word") for part in (graded, opinions, grammar)]).unique().sort("word")
    for part in (graded, opinions, grammar):
        words = words.join(part, on="word", how="left", maintain_order="left")

    # Each is taken to score, so that a name which holds one gets an entry that hides it.
    table = completed(words.with_columns(label=pl.lit("positive"), is_open=True), ENGLISH, "learned")
    table = without_scores(with_shifters(table, shifters, ENGLISH, "bundled"), ENGLISH.identity_terms, ENGLISH)
    table = table.with_columns(pl.col(*NAMES, "sentiment").fill_null(0), pl.col("is_grammar").fill_null(False))
    is_open = pl.col("is_open").fill_null(IS_SHIFTER) & ~holds_any(ENGLISH.identity_terms)
    return on_dimension(table.with_columns(is_open=is_open), ANY_ONE_SIDED).sort("word")


def shared_features(start: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's features, and how large their coefficients may be."""
    grades, sentiment = start.select(NAMES).to_numpy(), start["sentiment"].to_numpy()
    is_graded, is_phrase = grades.any(1), start.select(IS_PHRASE).to_series().to_numpy()
    kinds = [grades[:, k] == grade for k in range(len(NAMES)) for grade in (1, 2, 3)]
    sides = [np.maximum(sign * sentiment, 0) / 2 for sign in (-1, 1)]
    kinds += [side * mask for side in sides for mask in (is_graded, ~is_graded, is_phrase)]

    embedded = bundled_knowledge(ENGLISH, Config.of({})).vectors.embed(start["word"])
    strengths = np.clip(np.maximum(grades.max(1) / 3, np.abs(sentiment) / 2), 0.2, 1)
    features = np.column_stack([*kinds, embedded.vectors * strengths[:, None]]).astype(np.float32)
    deviations = np.repeat([BY_GRADE, BY_VECTOR], [len(kinds), embedded.vectors.shape[1]])
    return features * start["is_open"].to_numpy()[:, None], deviations


def prior_for(name: str, start: pl.DataFrame, features: np.ndarray, deviations: np.ndarray) -> GaussianPrior:
    """No entry has a band, which a negator could not cancel."""
    grades, is_open = start[name].to_numpy(), start["is_open"].to_numpy()
    is_grammar = start.select((pl.col("is_grammar") & (pl.col("sentiment") == 0)) | IS_SHIFTER).to_series().to_numpy()
    own = np.select([grades > 0, is_grammar], [OWN_GRADED, OWN_GRAMMAR], OWN_OTHER)
    zeros = np.zeros(len(start))
    return GaussianPrior(
        means=entry_values(scores=SCORE_PER_GRADE * grades * is_open, widenings=zeros),
        deviations=entry_values(scores=own * is_open, widenings=zeros),
        features=features,
        coefficient_deviations=entry_values(scores=deviations, widenings=0 * deviations),
    )


def fitted_scores(name: str, posts: pl.DataFrame, training: TrainingPosts, prior: GaussianPrior) -> np.ndarray:
    weights = posts["source"].replace_strict(WEIGHTS, return_dtype=pl.Float64).to_numpy()
    targets = pole_shares(2 * posts[name].to_numpy() - 1) * [1, 1, PRESENT_WEIGHT]
    training.posts["targets"] = targets * weights[:, None]
    return fit_values(training, prior, earlier=fit_values(training, prior)).values[:, SCORES]


def fitted(posts: pl.DataFrame) -> connote.LexiconSet:
    sample = sample_of(posts)
    start = starting_entries(sample)
    matches, features = sample.matches(Matcher(start, ENGLISH)), shared_features(start)
    training = sample.training(matches, len(start))
    scores = {}
    for name in NAMES:
        least = start[name].replace_strict(LEAST_SCORES, default=-np.inf, return_dtype=pl.Float64).to_numpy()
        found = np.maximum(fitted_scores(name, posts, training, prior_for(name, start, *features)), least)
        found = np.where(start["shifter"].is_null(), found, found.clip(-MOST_SHIFTER_SCORE, MOST_SHIFTER_SCORE))
        scores[name] = np.round(found, 2) * (np.abs(found) >= NEGLIGIBLE) * start["is_open"].to_numpy() + 0.0

    in_posts = presence_of(matches.offsets, np.ascontiguousarray(matches.entries), len(start))
    start = start.with_columns(count=np.bincount(in_posts.items, minlength=len(start)))
    is_kept = pl.Series(np.abs(list(scores.values())).max(0) >= WORTH_AN_ENTRY)
    is_kept |= start.select(~pl.col("is_open") | IS_PHRASE | IS_SHIFTER | pl.col("is_grammar")).to_series()

    def lexicon_of(name: str) -> connote.Lexicon:
        table = with_probabilities(
            start.with_columns(score=scores[name]), probabilities_by_score(scores[name]).round(2)
        )
        return connote.Lexicon(table.filter(is_kept).select(*ENTRY_COLUMNS, pl.lit(name).alias(DIMENSION)))

    return connote.LexiconSet.of_one_source(list(map(lexicon_of, NAMES)))


def quality(emotions: connote.LexiconSet, posts: pl.DataFrame) -> dict[str, dict]:
    """By source. A faint emotion counts as none."""
    result = {}
    for (source,), rows in posts.filter(pl.col("source") != "teacher").group_by("source", maintain_order=True):
        labels = rows.select("text", (pl.col(NAMES) > 0.5).cast(pl.Int8))
        (figures,) = connote.evaluate_posts(labels, [emotions])["lexicons"].values()
        result[source] = {"posts": len(rows), **{name: round(figures[name], 4) for name in ("auc", "macro_f1")}}
    return result


def main() -> None:
    posts = labelled_posts()
    held_out = quality(fitted(posts.filter(~IS_HELD_OUT)), posts.filter(IS_HELD_OUT))
    given = posts.filter(pl.col("source") != "teacher").select("text", label=2 * pl.col("joy") - 1)
    card = {
        "made_with": f"connote {version('connote')}, training/emotions.py",
        "language": {"code": ENGLISH.code, "name": ENGLISH.name},
        "inputs": [
            {"name": name, "posts": size} for name, size in posts["source"].value_counts().sort("source").rows()
        ],
        "quality": {"held_out": held_out},
        "post_hashes": prepared(given, language="en", labels="column", label_values="-1..1,confirmed").post_hashes,
    }
    table = pl.concat(lexicon.entries for lexicon in fitted(posts).values())
    write_lexicon(table, card, BUNDLED / "en" / "emotions.parquet")
    print(held_out)


if __name__ == "__main__":
    main()

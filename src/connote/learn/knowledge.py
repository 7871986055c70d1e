"""Read what a build knows beforehand: the user's files, and the bundled data that it may use."""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.corpus.arrange import arrange
from connote.corpus.corpus import Corpus
from connote.corpus.given_labels import GivenLabels
from connote.corpus.ingest import RawPosts, ingest
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.lexicons.word_tables import listed_words
from connote.io.sources import sources_in
from connote.learn.config import Config
from connote.learn.features.opinion_model import OpinionModel
from connote.learn.features.pretrained_vectors import PretrainedVectors
from connote.learn.labels.checks import check_transfer_labels
from connote.learn.labels.labeller import Labeller
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import Labels
from connote.learn.labels.transfer import LexiconTransfer, TransferModel, unigram_transfer
from connote.learn.names import find_names
from connote.learn.prior import Prior
from connote.lexicon.entries import completed, empty_entries, holds_any
from connote.lexicon.ignoring import ignored_words, typed_words, without_names
from connote.lexicon.scorer import Scorer
from connote.lexicon.seeds import Seed, bundled_seed
from connote.lexicon.shifters import carried_over, declared_shifters
from connote.lexicon.storage import read_lexicon
from connote.poles import Classes
from connote.runtime.files import BUNDLED
from connote.schema import ANY, IS_PURE_SHIFTER, SHIFTER_COLUMNS, on_dimension
from connote.settings import Input, Reading
from connote.text.language import Language
from connote.text.languages import language_of

TRANSFER_TOKENS = 20_000_000  # of the posts of --transfer-from
NO_SEED = Seed(pl.DataFrame(schema={"word": pl.String, "label": pl.String, "score": pl.Float64}), clashes=0)


class TransferKind(Enum):
    """What labels the posts that nobody labelled."""

    NONE = auto()
    TRANSFER_FROM = auto()
    STARTING_LEXICON = auto()  # the bundled one, or else the seed
    BUNDLED_DESPITE_SEEDS = auto()


class Bundled(NamedTuple):
    """Each is None where the language has none, or the build may not use it."""

    seed: Seed | None
    lexicon: pl.DataFrame | None  # to start from, and to check the user's labels by
    connotations: pl.DataFrame | None
    transfer: TransferKind
    baseline: pl.DataFrame | None  # the same lexicon, whatever the settings, to compare the result with
    shifters: pl.DataFrame | None  # for another dimension than sentiment
    no_names: tuple[Seed, pl.DataFrame] | None  # likewise: sentiment's seed and lexicon, which know "Wow" is no name
    identity_terms: list[str]
    vectors: PretrainedVectors | None
    news_counts: pl.DataFrame | None
    opinion_model: OpinionModel


def _shifters_for(classes: Classes, lexicon: pl.DataFrame | None, language: Language) -> pl.DataFrame:
    """Those that do nothing else. One with a score of its own, such as "sadly", may be a word of the dimension."""
    if lexicon is None:
        return carried_over(declared_shifters(language), classes)
    return carried_over(lexicon.filter(IS_PURE_SHIFTER, pos=ANY).select("word", *SHIFTER_COLUMNS), classes)


def bundled_knowledge(language: Language, config: Config) -> Bundled:
    """The one place that decides which bundled data a build may use. No language borrows another's.

    The user's seeds stand in for everything that gives words a sign: the bundled seed, lexicon and connotations.
    The one exception is a method that can't learn from posts that a seed labelled, for which that lexicon still labels.
    Another dimension gets nothing that knows good from bad.
    """
    lexicon = read_lexicon(language.code, None)[0] if language.bundled("lexicon.parquet") else None
    has_own_seeds, classes = bool(config.settings.seeds or config.settings.poles), config.settings.classes
    if config.settings.transfer_from:
        transfer = TransferKind.TRANSFER_FROM
    elif config.method.learns_from_seed_labels or (lexicon is not None and not has_own_seeds):
        transfer = TransferKind.STARTING_LEXICON
    else:
        transfer = TransferKind.NONE if lexicon is None else TransferKind.BUNDLED_DESPITE_SEEDS
    vectors, news_counts = language.bundled("vectors.npz"), language.bundled("general.parquet")
    connotations = language.bundled("connotations.parquet")
    seed = None if config.settings.seeds and classes.is_sentiment else bundled_seed(language)
    return Bundled(
        seed=None if has_own_seeds else seed,
        lexicon=None if has_own_seeds else lexicon,
        connotations=pl.read_parquet(connotations, glob=False) if connotations and not has_own_seeds else None,
        transfer=transfer,
        baseline=lexicon if classes.is_sentiment else None,
        shifters=None if classes.is_sentiment else _shifters_for(classes, lexicon, language),
        no_names=(seed, lexicon) if seed and lexicon is not None and not classes.is_sentiment else None,
        identity_terms=[] if config.settings.score_identities else language.identity_terms,
        vectors=read_vectors(vectors) if vectors else None,
        news_counts=pl.read_parquet(news_counts, glob=False) if news_counts else None,
        opinion_model=_read_opinion_model(),
    )


@cache
def read_vectors(path: Path) -> PretrainedVectors:
    with np.load(path) as arrays:
        return PretrainedVectors(pl.Series(arrays["words"].tobytes().decode().split("\n")), arrays["vectors"])


@cache
def _read_opinion_model() -> OpinionModel:
    """Its paper transfers it between languages, so it serves them all."""
    with np.load(BUNDLED / "opinion_words.npz") as arrays:
        return OpinionModel.of(arrays)


def collection_request(config: Config, *, labels: bool) -> Request:
    """For posts that an option names. The column options are the main posts', and don't apply to them."""
    return Request(Reading(label_values=config.reading.label_values), labels=labels, classes=config.settings.classes)


def read_collection(
    flag: str, posts: Iterable[Any], language: Language, config: Config, *, labels: bool
) -> tuple[RawPosts, GivenLabels]:
    """The posts that an option names. Whoever passed --language is taken at their word."""
    raw = ingest(sources_in(posts), collection_request(config, labels=labels), language.code, with_tags=False)
    if not config.settings.language and (other := raw.census.commoner_language):
        raise ConnoteError(
            f"the texts of {flag} are in {language_of(other).name}, and the posts in {language.name}; use one "
            "language, or pass --language if they are alike"
        )
    return raw, arrange(raw)[1]


def read_prior(language: Language, seed: Seed, bundled: Bundled, config: Config) -> Prior:
    ignored = bundled.identity_terms + ignored_words(typed_words(config.settings.ignore), language)
    corpora, word_lists = {}, {}
    for setting in (setting for setting in config.method.items() if not setting.is_default):
        if setting.option.holds is Input.POSTS:
            corpora[setting.name] = read_collection(setting.flag, setting.value, language, config, labels=False)[
                1
            ].corpus
        elif setting.option.holds is Input.WORDS:
            word_lists[setting.name] = language.normalised(listed_words(setting.value))
        elif setting.option.holds:
            raise NotImplementedError(f"a method's option can hold POSTS or WORDS, and {setting.flag} holds neither")
    return Prior(
        language=language,
        classes=config.settings.classes,
        seeds=seed.words.filter(~holds_any(ignored)).sort("word"),
        has_seed=seed is not NO_SEED and not config.settings.poles,
        lexicon=bundled.lexicon,
        connotations=bundled.connotations,
        ignored=ignored,
        names=pl.Series("word", [], pl.String),
        vectors=bundled.vectors,
        news_counts=bundled.news_counts,
        opinion_model=bundled.opinion_model,
        corpora=corpora,
        word_lists=word_lists,
    )


def starting_scorer(prior: Prior, seed: Seed | None) -> Scorer | None:
    """By the bundled lexicon if the build starts from it, and else by the seed."""
    if seed is None:
        return None
    table = (
        on_dimension(completed(seed.words, prior.language), prior.classes) if prior.lexicon is None else prior.lexicon
    )
    return Scorer(without_names(table, prior.names, prior.language), prior.language)


def corpus_names(corpus: Corpus, prior: Prior, bundled: Bundled, start: Scorer | None, config: Config) -> pl.Series:
    """A word to which the user's own seed gives a sign was asked for, and is left out."""
    language, known = prior.language, prior
    if bundled.no_names:
        seed, lexicon = bundled.no_names
        start, known = Scorer(lexicon, language), replace(prior, seeds=seed.words)
    names = find_names(corpus, known, start or Scorer(empty_entries(language), language))
    return names.filter(~names.is_in(prior.polar_seeds["word"].implode())) if config.settings.seeds else names


def _transfer_from(corpus: Corpus, prior: Prior, start: Scorer | None, config: Config) -> TransferModel:
    raw, given = read_collection("--transfer-from", config.settings.transfer_from, prior.language, config, labels=True)
    check_transfer_labels(raw, given, start)
    origins, source = (Origin.COLUMN, Origin.EMOTICONS), given.corpus.vocabulary
    sample = Labeller(origins, prior).label(given).sample(origins, TRANSFER_TOKENS)
    return unigram_transfer(sample.presence(sample.block.ids, len(source)), sample.labels, source, corpus.vocabulary)


def transfer_model(
    corpus: Corpus, prior: Prior, bundled: Bundled, start: Scorer | None, config: Config
) -> TransferModel | None:
    """The model that labels the posts that nobody labelled. `start` is the starting scorer."""
    if bundled.transfer is TransferKind.TRANSFER_FROM:
        return _transfer_from(corpus, prior, start, config)
    if bundled.transfer is TransferKind.BUNDLED_DESPITE_SEEDS and bundled.baseline is not None:
        return LexiconTransfer(Scorer(bundled.baseline, prior.language), corpus.vocabulary)
    if bundled.transfer is TransferKind.STARTING_LEXICON and start is not None:
        return LexiconTransfer(start, corpus.vocabulary)
    return None


def transfer_notes(labels: Labels, bundled: Bundled, config: Config) -> list[str]:
    """Whoever passed their own seeds must hear that the bundled lexicon had a say all the same."""
    if bundled.transfer is not TransferKind.BUNDLED_DESPITE_SEEDS or not labels.posts(Origin.TRANSFER):
        return []
    return [
        f"the bundled lexicon labelled posts, since {config.method.name} learns little from those that your seeds "
        "would label; to do without it, pass --transfer-from, or --labels column or emoticons"
    ]

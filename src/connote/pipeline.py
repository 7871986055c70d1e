"""A build from end to end: read the posts, prepare what a method is given, fit, measure and finish."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from connote.analysis.comparison import Outcome
from connote.analysis.held_out import Trial, on_own_labels, on_teachers_labels, on_words, why_unmeasured
from connote.card import card_of
from connote.corpus.arrange import arrange
from connote.corpus.corpus import Corpus
from connote.corpus.ingest import RawPosts, ingest
from connote.corpus.overlap import sketches
from connote.corpus.workers import Threads
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.rows import plain
from connote.io.sources import Source, sources_of
from connote.learn.config import Config
from connote.learn.coverage import check_poles_seed, check_seed
from connote.learn.knowledge import (
    NO_SEED,
    Bundled,
    bundled_knowledge,
    corpus_names,
    read_prior,
    starting_scorer,
    transfer_model,
    transfer_notes,
)
from connote.learn.labels.checks import Verdict, check_own_labels
from connote.learn.labels.labeller import Labeller, refuse_too_few_without_seed, refuse_useless
from connote.learn.labels.origins import Origin
from connote.learn.labels.taught import NOT_TAUGHT
from connote.learn.method import VocabularyOptions
from connote.learn.model import Model
from connote.learn.prepared import Prepared
from connote.learn.prior import Prior
from connote.learn.split import Fold, Split, split_labels
from connote.learn.spreading import SeedAdvice, dimension_start
from connote.learn.teacher.asking import teach
from connote.learn.teacher.store import AnswerStore
from connote.lexicon.correction_files import read_corrections
from connote.lexicon.corrections import corrected
from connote.lexicon.entries import completed, rounded
from connote.lexicon.ignoring import without_names, without_scores
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.seeds import load_seeds, required
from connote.lexicon.shifters import with_any_shifters
from connote.runtime import progress
from connote.runtime.threads import one_blas_thread, parallel, together
from connote.schema import on_dimension


class _Fitted(NamedTuple):
    model: Model
    trials: list[Trial]  # that measure it
    fell_back: bool  # on the starting scores, since the fitted ones were worse


class Settled(NamedTuple):
    """What a fit to a whole corpus found, for `prepare` to take over where it is given only some of the posts."""

    verdict: Verdict
    names: pl.Series
    undecided: pl.Series  # the words that were too rare then, and may yet prove to be names

    def with_names(self, found: pl.Series) -> pl.Series:
        return pl.concat([self.names, found.filter(found.is_in(self.undecided.implode()))]).unique(maintain_order=True)


class Build(NamedTuple):
    lexicon: Lexicon
    model: Model
    prepared: Prepared
    trials: list[Trial]  # that measured it, before any corrections


def _check_label_column(raw: RawPosts, column: str | None) -> None:
    """Any of several inputs may lack it, but not all."""
    if column and plain(column) not in map(plain, raw.tally.read_as.get("label", [])):
        raise ConnoteError(f"none of the inputs has a column {column!r}")


def read(
    sources: list[Source],
    config: Config,
    *,
    earlier: RawPosts | None = None,
    keep: Sequence[str] = (),
    with_text: bool = False,
    workers: Threads | None = None,
) -> RawPosts:
    """Tokenize and tag. Each post keeps its id, its time and the columns in `keep`."""
    request = Request(
        config.reading,
        labels=config.settings.reads_labels,
        classes=config.settings.classes,
        times=True,
        keep=tuple(keep),
        has_other_sources=len(sources) > 1 or earlier is not None,
    )
    with_text = with_text or config.settings.teacher is not None
    language_code = earlier.language.code if earlier else config.settings.language
    read_as = partial(ingest, sources, request, earlier=earlier, with_text=with_text, workers=workers)
    raw = read_as(language_code)
    if not language_code and (commoner := raw.census.commoner_language):  # only the first posts were looked at
        if not all(source.can_be_reread for source in sources):
            raise ConnoteError(
                f"the first posts are in {raw.language.name}, but more are in another; pass --language {commoner}"
            )
        raw = read_as(commoner)
    if request.labels and len(sources) > 1 and earlier is None:
        _check_label_column(raw, config.reading.label_column)
    return raw


def _with_spread_seed(
    prior: Prior, corpus: Corpus, bundled: Bundled, config: Config
) -> tuple[Prior, SeedAdvice | None]:
    """Another dimension than sentiment has no bundled lexicon, so its seed must make one to start from."""
    if bundled.shifters is None:
        return prior, None
    with one_blas_thread():
        entries, advice = dimension_start(corpus, prior, bundled.shifters, VocabularyOptions.among(vars(config.method)))
    return replace(prior, lexicon=finish(entries, prior)), advice


def prepare(
    raw: RawPosts,
    config: Config,
    store: AnswerStore | None = None,
    *,
    needs_seed: bool = True,
    is_build: bool = False,
    settled: Settled | None = None,
) -> Prepared:
    """Arrange the posts, read what is known beforehand, check the user's labels, and label every post."""
    language, settings = raw.language, config.settings
    corrections = read_corrections(settings.corrections, language, settings.classes)
    corpus, given = arrange(raw, keep_duplicates=settings.keep_duplicates)

    bundled = bundled_knowledge(language, config)
    seed = load_seeds(settings.seeds, language, settings.classes) if settings.seeds else bundled.seed
    prior = read_prior(language, seed or NO_SEED, bundled, config)
    start = starting_scorer(prior, seed)

    check_labels = partial(check_own_labels, raw, given, start, settings.labels, settled.verdict if settled else None)
    verdict, _ = together(check_labels, lambda: corpus.counts)
    is_seed_used = seed or config.method.needs_seed or not is_build
    if settings.poles:
        check_poles_seed(seed, settings.classes)
    elif needs_seed and is_seed_used and not settled:
        check_seed(required(seed, language), corpus, is_bundled=not settings.seeds)

    as_read = prior
    if is_build and not settings.score_identities:
        progress.step("finding names")
        names = corpus_names(corpus, prior, bundled, start, config)
        prior = prior.with_names(settled.with_names(names) if settled else names)
    prior, advice = _with_spread_seed(prior, corpus, bundled, config)
    if prior is not as_read:
        start = starting_scorer(prior, seed)

    origins = list(config.label_origins)
    if verdict is Verdict.NOISE:
        origins.remove(Origin.COLUMN)
    teacher_run = None
    if Origin.TEACHER in origins:
        teacher_run = teach(raw, given, start, settings, store or AnswerStore(), skips_own=Origin.COLUMN in origins)
    taught = teacher_run.labels if teacher_run else NOT_TAUGHT

    progress.step("labelling posts")
    with one_blas_thread():
        transfer = transfer_model(corpus, prior, bundled, start, config) if Origin.TRANSFER in origins else None
    labels = Labeller(origins, prior, transfer, settings.threshold, taught).label(given)
    if seed is None and (is_build or settings.poles):
        refuse_too_few_without_seed(labels, language)
    if not settled:
        refuse_useless(labels, settings.labels)

    return Prepared(
        corpus=corpus,
        labels=labels,
        prior=prior.with_emoticons(labels.labelling_emoticons()),
        seed=seed or NO_SEED,
        seed_advice=advice,
        corrections=corrections,
        verdict=verdict,
        notes=verdict.notes + transfer_notes(labels, bundled, config) + (teacher_run.notes if teacher_run else []),
        baseline=bundled.baseline,
        post_hashes=sketches(given),
        teacher_run=teacher_run,
    )


def read_and_prepare(posts: Any, config: Config, *, needs_seed: bool = True) -> Prepared:
    """For the analyses that need no more of a build than this."""
    return prepare(read(sources_of(posts), config), config, needs_seed=needs_seed)


def finish(entries: pl.DataFrame, prior: Prior) -> pl.DataFrame:
    """Whatever the method did, there are shifters, and names and ignored words get no score."""
    entries = with_any_shifters(on_dimension(completed(entries, prior.language), prior.classes), prior.language)
    entries = without_scores(entries, prior.ignored, prior.language)
    return on_dimension(rounded(without_names(entries, prior.names, prior.language)), prior.classes)


def _trials(model: Model, split: Split, prepared: Prepared) -> list[Trial]:
    def trial(fold: Fold) -> Trial:
        entries = model.entries if fold.more_labels is None else model.trial_entries(fold.more_labels)
        return Trial.of(finish(entries, prepared.prior), fold.tested, prepared)

    return list(parallel(trial, split.folds))


def _fit(prepared: Prepared, split: Split, config: Config) -> _Fitted:
    model = config.method.fit(prepared.corpus, split.training, prepared.prior)
    progress.step("measuring the lexicon")
    trials = _trials(model, split, prepared)

    if trials and on_own_labels(trials, prepared)["verdict"] == Outcome.WORSE and (start := model.unfitted()):
        entries = finish(start.entries, prepared.prior)
        return _Fitted(start, [Trial.of(entries, trial.posts, prepared) for trial in trials], fell_back=True)
    if (labels := split.for_refit) is not None:
        model = model.refitted(labels) or config.method.fit(prepared.corpus, labels, prepared.prior)
    return _Fitted(model, trials, fell_back=False)


def build(
    raw: RawPosts,
    config: Config,
    store: AnswerStore | None = None,
    *,
    keep_shards: bool = True,
) -> Build:
    """Fit the method without some labels, measure it on those, apply the corrections, and write the card.

    Only a state or a report needs the shards of `raw` once they are arranged. Otherwise their memory is freed.
    """
    prepared = prepare(raw, config, store, is_build=True)
    if not keep_shards:
        raw.forget_shards()
    with one_blas_thread():
        split = split_labels(prepared.labels, may_cross_validate=config.method.learns_own_labels_last)
        model, uncorrected_trials, fell_back = _fit(prepared, split, config)

    entries = learned = finish(model.entries, prepared.prior)
    trials = uncorrected_trials
    if len(prepared.corrections):
        entries = rounded(prepared.corpus.with_corrected_counts(corrected(learned, prepared.corrections, raw.language)))
        trials = [
            Trial.of(corrected(each.entries, prepared.corrections, raw.language), each.posts, prepared)
            for each in trials
        ]

    if trials:
        quality = {"posts": on_own_labels(trials, prepared, fell_back=fell_back)}
    else:
        quality = {"posts": {"unmeasured": why_unmeasured(prepared, config)}}
    if split.taught is not None:
        quality["teacher"] = on_teachers_labels(Trial.of(entries, split.taught, prepared), prepared)
    quality |= on_words(model.diagnostics.seed_predictions, split)

    card = card_of(entries, learned, model, quality, raw, prepared, config)
    return Build(Lexicon(on_dimension(entries, prepared.prior.classes), card), model, prepared, uncorrected_trials)

"""A build from end to end: read the posts, prepare what a method is given, fit, measure and finish."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from connote.analysis.held_out import measure
from connote.card import card_of
from connote.corpus.arrange import arrange
from connote.corpus.ingest import RawPosts, ingest
from connote.corpus.overlap import sketches
from connote.io.columns import Request
from connote.io.sources import Source, sources_of
from connote.learn.config import Config
from connote.learn.coverage import check_seed
from connote.learn.knowledge import NO_SEED, bundled_knowledge, read_prior, starting_scorer, teacher_for, teacher_notes
from connote.learn.labels.checks import Verdict, check_own_labels
from connote.learn.labels.labeller import Labeller, refuse_useless
from connote.learn.labels.origins import Origin
from connote.learn.model import Model
from connote.learn.prepared import Prepared
from connote.learn.prior import Prior
from connote.learn.split import split_labels
from connote.lexicon.corrections import corrected
from connote.lexicon.entries import completed, rounded
from connote.lexicon.ignoring import without_scores
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.seeds import load_seeds, required
from connote.lexicon.shifters import with_any_shifters
from connote.runtime import progress
from connote.runtime.threads import one_blas_thread

WORTH_REFITTING = 0.1  # when a smaller share of the labels was held out, fitting again with them gains nothing


class Build(NamedTuple):
    lexicon: Lexicon
    model: Model
    prepared: Prepared


def read(
    sources: list[Source],
    config: Config,
    *,
    earlier: RawPosts | None = None,
    keep: Sequence[str] = (),
    with_text: bool = False,
    scheduler: Any = None,
) -> RawPosts:
    """Tokenize and tag. Each post keeps its id, its time and the columns in `keep`."""
    request = Request(config.reading, labels=config.settings.reads_labels, times=True, keep=tuple(keep))
    language_code = earlier.language.code if earlier else config.settings.language
    return ingest(sources, request, language_code, earlier=earlier, with_text=with_text, scheduler=scheduler)


def prepare(raw: RawPosts, config: Config, *, needs_seed: bool = True) -> Prepared:
    """Arrange the posts, read what is known beforehand, check the user's labels, and label every post."""
    language, settings = raw.language, config.settings
    corpus, given = arrange(raw, keep_duplicates=settings.keep_duplicates)

    bundled = bundled_knowledge(language, config)
    seed = load_seeds(settings.seeds, language) if settings.seeds else bundled.seed
    prior = read_prior(language, seed or NO_SEED, bundled, config)
    start = starting_scorer(prior, seed)

    verdict = check_own_labels(raw, given, start, settings.labels)
    if needs_seed:
        check_seed(required(seed, language), corpus, is_bundled=not settings.seeds)

    progress.step("labelling posts")
    origins = list(config.label_origins)
    if verdict is Verdict.NOISE:
        origins.remove(Origin.COLUMN)
    teacher = teacher_for(corpus, prior, bundled, start, config) if Origin.TRANSFER in origins else None
    labels = Labeller(origins, prior, teacher, settings.threshold).label(given)
    refuse_useless(labels, settings.labels)

    prior = prior.with_emoticons(labels.labelling_emoticons())
    notes = verdict.notes + teacher_notes(labels, bundled, config)
    return Prepared(corpus, labels, prior, seed or NO_SEED, verdict, notes, bundled.baseline, sketches(given))


def read_and_prepare(posts: Any, config: Config, *, needs_seed: bool = True) -> Prepared:
    """For the analyses that need no more of a build than this."""
    return prepare(read(sources_of(posts), config), config, needs_seed=needs_seed)


def finish(model: Model, prior: Prior) -> pl.DataFrame:
    """Whatever the method did, ignored words get no score, there are shifters, and corrections have the last word."""
    entries = with_any_shifters(completed(model.entries, prior.language), prior.language)
    entries = without_scores(entries, prior.ignored, prior.language)
    return rounded(corrected(entries, prior.corrections, prior.language))


def build(raw: RawPosts, config: Config, previous: Model | None = None, *, keep_shards: bool = True) -> Build:
    """Fit the method without some of the user's labels, measure it on those, and write the card.

    Only a state or a report needs the shards of `raw` once they are arranged. Otherwise their memory is freed.
    """
    with one_blas_thread():
        prepared = prepare(raw, config)
        if not keep_shards:
            raw.shards.clear()
        split = split_labels(prepared.labels)

        model = config.method.fit(prepared.corpus, split.training, prepared.prior, previous)
        entries = finish(model, prepared.prior)

        progress.step("measuring the lexicon")
        quality = measure(entries, model, split, prepared, config.settings)

        if split.share >= WORTH_REFITTING:
            model = model.refitted(prepared.labels)
            entries = finish(model, prepared.prior)

    card = card_of(entries, model, quality, raw, prepared, config)
    return Build(Lexicon(entries, card), model, prepared)

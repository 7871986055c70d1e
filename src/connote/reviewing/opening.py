"""From a lexicon and any posts to the page's subject, and the labelled posts that corrections are measured on."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from connote import pipeline
from connote.corpus.arrange import arrange
from connote.corpus.given_labels import Examples
from connote.corpus.ingest import RawPosts
from connote.corpus.overlap import may_have_learned, share_of_texts
from connote.errors import ConnoteError
from connote.io.sources import Source
from connote.learn.config import OPTION_GROUPS, Config
from connote.learn.knowledge import NO_SEED, bundled_knowledge, read_prior
from connote.learn.labels.labeller import Labeller
from connote.learn.labels.origins import Origin
from connote.lexicon.correction_files import as_typed
from connote.lexicon.correction_record import changed_entries, taken_back
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import read_lexicon
from connote.report.lexicon_page import Posts, Subject, of_build
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.schema import classes_in, classes_of
from connote.settings import Input, Reading, default_settings
from connote.text.languages import WITH_LEXICONS, language_of

MEASURED_TOKENS = 400_000  # of labelled posts, so that figures follow a correction at once


class Sample(NamedTuple):
    """Labelled posts, and the uncorrected entries that are to score them."""

    entries: pl.DataFrame
    texts: pl.Series
    classes: Array

    @classmethod
    def of(cls, entries: pl.DataFrame, posts: Examples, raw: RawPosts) -> "Sample":
        return cls(entries, raw.texts_of(posts.block.posts), classes_of(posts.labels, classes_in(entries)))


class Opened(NamedTuple):
    subject: Subject
    uncorrected: pl.DataFrame
    samples: list[Sample]  # several are the folds of a cross-validation
    about_samples: str  # or why there are none


def _start(lexicon: Lexicon) -> tuple[str, pl.DataFrame] | None:
    """A card has only the names of the user's seeds."""
    settings = lexicon.card.get("settings")
    is_bundled = (
        settings and not settings["seeds"] and lexicon.classes.is_sentiment and lexicon.language in WITH_LEXICONS
    )
    return ("bundled", read_lexicon(lexicon.language, None)[0]) if is_bundled else None


def _build_options(card: dict[str, Any]) -> dict[str, Any] | None:
    """None if the build needed files or a model. A card may come from anyone, so those that it names aren't opened."""
    known, options = default_settings(*OPTION_GROUPS), {}
    for name, value in card["settings"].items():
        if name in known and name != "corrections" and not known[name]._replace(value=value).is_default:
            if known[name].option.holds not in (None, Input.BARE_WORDS):
                return None
            options[name] = value
    return options


def _built_again(subject: Subject, raw: RawPosts) -> pipeline.Build | None:
    """The build that made this very lexicon, if these are its posts.

    The lexicon may have learned from the held-out posts once they had measured it, so only the fit before that can
    show what a correction does to their figures.
    """
    card = subject.lexicon.card
    if "posts" not in card or card["posts"]["read"] != raw.tally.read or "unmeasured" in card["quality"]["posts"]:
        return None
    if (options := _build_options(card)) is None:
        return None
    progress.step("building again, to hold out the same posts")
    try:
        built = pipeline.build(raw, Config.of(options | {"corrections": as_typed(subject.corrections)}))
    except ConnoteError:
        return None
    return built if changed_entries(subject.lexicon.entries, built.lexicon.entries).is_empty() else None


def _about(sample: Sample, lexicon: Lexicon) -> str:
    language = language_of(lexicon.language)
    posts = f"On {len(sample.texts):,} labelled posts"
    if share := share_of_texts(lexicon.card.get("post_hashes", []), sample.texts, language):
        return (
            f"{posts}, which are not held out: the lexicon was built from about {share:.0%} of them, so these figures "
            "are too high and understate what a correction gains. Pass labelled posts that it hasn't seen."
        )
    if "post_hashes" not in lexicon.card:
        return f"{posts}."
    if may_have_learned(lexicon.card["post_hashes"], sample.texts, language):
        return f"{posts}. The build may have learned from them, and these figures are then too high."
    return f"{posts}, which the build did not learn from."


def _with_other_posts(opened: Opened, raw: RawPosts, config: Config, excerpts: bool) -> Opened:
    prior = read_prior(raw.language, NO_SEED, bundled_knowledge(raw.language, config), config)
    labels = Labeller((Origin.COLUMN, Origin.EMOTICONS), prior).label(arrange(raw)[1])
    subject = replace(opened.subject, posts=Posts(raw, labels, prior.vectors, excerpts, are_its_own=False))
    own = labels.sample([Origin.COLUMN], MEASURED_TOKENS)
    if not len(own.block):
        return opened._replace(subject=subject, about_samples="These posts have no labels, so nothing can be measured.")
    sample = Sample.of(opened.uncorrected, Examples(own.block, own.labels), raw)
    return Opened(subject, opened.uncorrected, [sample], _about(sample, subject.lexicon))


def opened_for_review(lexicon: Lexicon, name: str, sources: list[Source], reading: Reading, excerpts: bool) -> Opened:
    uncorrected, corrections = taken_back(lexicon.entries, lexicon.card, lexicon.scorer.language)
    subject = Subject(lexicon, name, corrections, _start(lexicon))
    opened = Opened(subject, uncorrected, [], "To measure corrections, name labelled posts after the lexicon.")
    if not sources:
        return opened

    config = replace(Config.of({"language": lexicon.language, "poles": lexicon.classes.poles}), reading=reading)
    raw = pipeline.read(sources, config, with_text=True)
    if (built := _built_again(subject, raw)) is None:
        return _with_other_posts(opened, raw, config, excerpts)
    samples = [Sample.of(trial.entries, trial.posts, raw) for trial in built.trials]
    about = (
        f"On the build's {sum(len(each.texts) for each in samples):,} held-out posts, by a fit that did not see them."
    )
    return Opened(replace(of_build(built, raw, excerpts=excerpts), name=name), uncorrected, samples, about)

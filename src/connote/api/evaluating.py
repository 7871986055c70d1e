"""Measure methods on words, lexicons on posts, and words over time."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, Literal, Unpack

import numpy as np
import polars as pl

from connote import pipeline
from connote.analysis.categories import evaluate_categories
from connote.analysis.drift import Drift, find_drift, without_campaigns
from connote.analysis.held_out import SEED_LEAK
from connote.analysis.paper_protocol import paper_protocol
from connote.analysis.posts import as_used, trivial
from connote.analysis.ratings import against_ratings
from connote.analysis.words import cross_validate
from connote.api.loading import beside_others, load
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.reader import read_posts
from connote.io.sources import Source, paths_of, sources_of
from connote.io.tally import Tally
from connote.keywords import LabellingKeywords, OriginKeyword, ReadingKeywords, spelled_out
from connote.learn.config import OPTION_GROUPS, AllKeywords, Config
from connote.learn.method import VocabularyOptions
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.multilingual import Multilingual
from connote.lexicon.seeds import bundled_seed, load_seeds, required
from connote.lexicon.sets import LexiconSet, WithCategories, only_one
from connote.poles import SENTIMENT, Classes
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import fork_safe
from connote.runtime.threads import one_blas_thread
from connote.schema import classes_of
from connote.settings import Reading, Settings, refuse_unknown
from connote.text.languages import language_of, recognise, shares_in

PAPER_REPEATS = 10


class DriftKeywords(LabellingKeywords, OriginKeyword, ReadingKeywords, total=False):
    min_count: int | None


@fork_safe
@spelled_out(*OPTION_GROUPS)
def evaluate_words(
    posts: Any,
    *,
    rated: Any = None,
    repeats: int = 1,
    folds: int = 10,
    thorough: bool = False,
    **options: Unpack[AllKeywords],
) -> dict[str, Any]:
    """Cross-validate a method on the seed's words.

    Args:
        posts: As for `build`.
        rated: A file or table of words that people rated, with which the built lexicon is compared too.
        repeats: Of the cross-validation.
        folds: In each repeat. A stem's forms stay in one.
        thorough: Run the first paper's 10 x 10 folds with a full grid search.
        **options: As for `build`.

    Returns:
        A dict. `tasks` has accuracy, kappa, AUC and calibration error for each task and set of features, `rated` the
        agreement with the rated words, and `notes` what to mind in reading them.

    Example:
        >>> import connote
        >>> result = connote.evaluate_words("examples/rail_posts.csv", folds=2)
        >>> list(result["tasks"])
        ['Neutrality', 'PosNeg', 'PosNegNeu']
    """
    if repeats < 1 or folds < 2:
        raise ConnoteError(f"cross-validation needs 1 repeat or more and 2 folds or more, not {repeats} and {folds}")
    repeats = PAPER_REPEATS if thorough and repeats == 1 else repeats
    config = Config.of(options)
    prepared = pipeline.read_and_prepare(posts, config)
    with one_blas_thread():
        method, corpus, labels, prior = config.method, prepared.corpus, prepared.labels, prepared.prior
        result: dict[str, Any] = {"method": method.name, "posts": corpus.size, "notes": list(prepared.notes)}
        if task := method.word_task(corpus, labels, prior):
            result |= cross_validate(task, method.name, prior.language, repeats=repeats, folds=folds, thorough=thorough)
            if labels.leak_seed_words:
                result["notes"].append(f"{SEED_LEAK}, and the figures are no test; try --labels column or emoticons")
        if rated is not None or task is None:
            judge = prior.seeds if rated is None else load_seeds([rated], prior.language, prior.classes).words
            result["judged_by"] = "the seed, which the method also saw" if rated is None else "the rated words"
            result["rated"] = against_ratings(method.fit(corpus, labels, prior).entries, judge)
    return result | {"read_as": corpus.tally.read_as}


FEWEST_MIXED, MIXED_SHARE = 20, 0.04  # posts; and the share of a second language, from which they count as mixed


def _loaded(lexicons: Any, language: str | None, ignore: Any) -> dict[str, Lexicon | LexiconSet]:
    if not isinstance(lexicons, dict):
        listed = lexicons if isinstance(lexicons, list | tuple) else [lexicons]
        lexicons = {
            os.fspath(item) if isinstance(item, str | os.PathLike) else f"lexicon {number}": item
            for number, item in enumerate(listed, 1)
        }
    return {name: load(beside_others(item, language), ignore=ignore) for name, item in lexicons.items()}


def _of_one_dimension(loaded: dict[str, Lexicon | LexiconSet]) -> dict[str, Lexicon]:
    lexicons = {name: only_one(each, name) for name, each in loaded.items()}
    if len(titles := {lexicon.classes.title for lexicon in lexicons.values()}) > 1:
        raise ConnoteError(f"the lexicons measure different things ({'; '.join(sorted(titles))}); evaluate them apart")
    return lexicons


def _is_about_categories(loaded: dict[str, Lexicon | LexiconSet], sources: list[Source], reading: Reading) -> bool:
    """Dictionaries that have both are judged by their categories if the posts have those and no labels of sentiment."""
    if any(isinstance(each, LexiconSet) or each.classes.is_one_sided for each in loaded.values()):
        return True
    dictionaries = [each for each in loaded.values() if isinstance(each, WithCategories)]
    if not dictionaries or len(dictionaries) < len(loaded) or not all(source.can_be_reread for source in sources):
        return False

    def has_labels(classes: Classes) -> bool:
        with suppress(ConnoteError):
            return read_posts(sources, Request(reading, labels=True, classes=classes), Tally())["label"].count() > 0
        return False

    return not has_labels(SENTIMENT) and any(has_labels(each.classes) for each in dictionaries[0].categories.values())


def _bundled_for(texts: pl.Series) -> Any:
    """Their language's lexicon or, if they are in several, the default one."""
    is_mixed = len(texts) >= FEWEST_MIXED and np.sort(shares_in(texts))[-2] >= MIXED_SHARE
    return {"bundled": load()} if is_mixed else recognise(texts).code


def _caveats(name: str, lexicon: Lexicon, figures: dict[str, Any], texts: pl.Series) -> Iterator[str]:
    if share := figures["share_in_its_corpus"]:
        yield f"{name} was built from about {share:.0%} of these posts, so its figures are no test"
    if figures["kappa_interval"] is None:
        yield f"{name} has no intervals, since the posts are near-duplicates of only a few"
    found = recognise(texts, lexicon.scorer.language)
    if found.code != lexicon.language and not isinstance(lexicon, Multilingual):
        yield f"the posts seem to be in {found.name}, and {name} is for {lexicon.scorer.language.name}"


@fork_safe
@spelled_out(Reading)
def evaluate_posts(
    posts: Any,
    lexicons: Any = None,
    *,
    language: str | None = None,
    ignore: Any = (),
    protocol: Literal["as-used", "paper"] = "as-used",
    seeds: Any = (),
    **reading: Unpack[ReadingKeywords],
) -> dict[str, Any]:
    """Measure lexicons on labelled posts.

    Args:
        posts: A path, a list of paths or a table, with labels.
        lexicons: One, a list, or a dict by name, of anything that `load` takes. By default, the posts' bundled ones.
        language: Whose rules a bare word list follows.
        ignore: Words, or files of them, that get no score.
        protocol: "paper" also fits the first paper's classifier to each lexicon's sums.
        seeds: For that protocol, in place of the bundled seed.
        **reading: How to read the posts.

    Returns:
        A dict. `lexicons` has each one's AUC, macro-recall, macro-F1, kappa and coverage with 95% intervals, and
        `notes` what to mind in reading them. For sets and one-sided lexicons, each has its mean AUC and macro-F1, and
        its figures by `categories`.

    Example:
        >>> import connote
        >>> posts = {"text": ["a good day", "a bad day"], "label": ["positive", "negative"]}
        >>> connote.evaluate_posts(posts)["lexicons"]["en"]["auc"]
        1.0
    """
    if protocol not in ("as-used", "paper"):
        raise ConnoteError(f"protocol is {protocol!r}; choose from as-used, paper")
    given = {} if lexicons is None else _loaded(lexicons, language, ignore)
    sources, options, tally = sources_of(posts), Reading.only(reading), Tally()
    if _is_about_categories(given, sources, options):
        if protocol == "paper":
            raise ConnoteError("the paper's protocol is for lexicons with two poles")
        return evaluate_categories(sources, given, options)
    loaded = _of_one_dimension(given)
    classes = next((lexicon.classes for lexicon in loaded.values()), SENTIMENT)

    table = read_posts(sources, Request(options, labels=True, classes=classes), tally)
    tally.warn_of_damage()
    labelled = table.drop_nulls("label")
    texts, truth = labelled["text"], classes_of(labelled["label"].to_numpy())
    if len(set(truth)) < 2:
        cause = f"all are {classes[truth[0]]}" if len(truth) else "none was found; name the column with --label-column"
        raise ConnoteError(f"evaluation needs labels of two classes or more, and {cause}")
    if not loaded:
        loaded = _of_one_dimension(
            _loaded(language_of(language).code if language else _bundled_for(texts), language, ignore)
        )

    figures = {name: as_used(lexicon, texts, truth) for name, lexicon in loaded.items()}
    caveats = (_caveats(name, loaded[name], each, texts) for name, each in figures.items())
    result = {
        "posts": len(texts),
        "unlabelled": len(table) - len(texts),
        "read_as": tally.read_as,
        "classes": list(classes),
        "trivial": trivial(truth),
        "lexicons": figures,
        "notes": list(chain.from_iterable(caveats)),
    }
    if protocol == "paper":
        spoken, lists = next(iter(loaded.values())).scorer.language, Settings(seeds=seeds).seeds
        seed = load_seeds(lists, spoken, classes) if lists else required(bundled_seed(spoken), spoken)
        with one_blas_thread():
            result["paper_protocol"] = paper_protocol(loaded, seed.words, texts, truth)
    return result


@fork_safe
@spelled_out(*OPTION_GROUPS)
def drift(
    posts: Any,
    *,
    by: Literal["day", "week", "month"] | None = None,
    false_discovery_rate: float = 0.05,
    report: PathLike | None = None,
    excerpts: bool = True,
    **options: Unpack[DriftKeywords],
) -> Drift:
    """Find the words whose orientation moved over time, and the words that are new.

    Args:
        posts: A path, a list of paths or a table, with dates.
        by: The period. By default, as suits the dates.
        false_discovery_rate: The share of the findings that may be chance.
        report: Where to write a page about them.
        excerpts: Whether the page quotes posts.
        **options: How to read and label the posts, as for `build`.

    Returns:
        An object with the tables `moved`, `new` and `timeline`, and `save(path)`.

    Example:
        >>> import connote
        >>> connote.drift("examples/rail_posts.csv", by="month").moved.columns[:4]
        ['word', 'when', 'before', 'after']
    """
    refuse_unknown(name for name in options if name not in DriftKeywords.__annotations__)
    config, sources = Config.of(options), sources_of(posts)
    if not 0 < false_discovery_rate < 1:
        raise ConnoteError(f"false_discovery_rate is {false_discovery_rate}; it must be between 0 and 1")
    if report is not None:
        check_output(report, paths_of(sources) + config.paths())
    with one_blas_thread():
        raw = pipeline.read(sources, config, with_text=report is not None and excerpts)
        prepared = pipeline.prepare(raw, config, needs_seed=False)
        labels = prepared.labels if config.settings.keep_duplicates else without_campaigns(prepared.labels)
        found = find_drift(prepared, labels, VocabularyOptions.among(options), by, false_discovery_rate)
    if report is not None:
        from connote.report.drift_page import write_drift_report

        write_drift_report(report, found, labels, raw if excerpts else None)
    return found

"""Measure methods on words, lexicons on posts, and words over time."""

import os
from collections.abc import Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from connote.api.loading import load
from connote.corpus.columns import Request
from connote.corpus.labels import CLASSES, classes_of
from connote.corpus.reader import read_posts
from connote.corpus.sources import paths_of, sources_of
from connote.corpus.tally import Tally
from connote.errors import ConnoteError
from connote.evaluation import posts as on_posts
from connote.evaluation import words as on_words
from connote.evaluation.drift import Drift, find_drift
from connote.lexicon.seeds import load_seeds
from connote.methods import method_named
from connote.methods.materials import Materials
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import fork_safe
from connote.settings import Reading, Settings
from connote.store.ingest import ingest
from connote.text.languages import LANGUAGES, language_of, recognise

ECHO = {
    "blend": "most posts have no label or emoticon, so the series, and all rows but blend's, have little to go on",
    "timeseries": "most labels came from the bundled lexicon, which holds the seed's words, so the figures are no test",
}


def materials_from(posts: Any, options: dict[str, Any]) -> Materials:
    settings, reading = Settings.take(options), Reading.only(options)
    request = Request(reading, labels=settings.reads_labels, times=True)
    intake = ingest(sources_of(posts), request, settings.language)
    intake.tally.warn_of_damage()
    return Materials.of(intake, settings, reading)


@fork_safe
def evaluate_words(
    posts: Any, *, rated: Any = None, repeats: int = 1, folds: int = 10, thorough: bool = False, **options: Any
) -> dict[str, Any]:
    """Cross-validate a method on the seed's words. `thorough` is the first paper's 10 x 10 with a full grid search.

    With `rated`, a list of words that people rated, the built lexicon is compared with it too.
    """
    if repeats < 1 or folds < 2:
        raise ConnoteError(f"cross-validation needs 1 repeat or more and 2 folds or more, not {repeats} and {folds}")
    with threadpool_limits(1):
        materials = materials_from(posts, options)
        method = materials.settings.method
        result: dict[str, Any] = {"method": method, "posts": materials.corpus.size, "notes": []}
        if method != "two-step":  # which learns nothing from the seed's labels word by word
            result |= on_words.cross_validate(materials, 10 if thorough and repeats == 1 else repeats, folds, thorough)
            if materials.labels_echo_a_lexicon:
                result["notes"].append(ECHO[method])
        if rated is not None or method == "two-step":
            judge = materials.seeds if rated is None else load_seeds([rated], materials.language)[0]
            result["judged_by"] = "the seed, which the method also saw" if rated is None else "the rated words"
            result["rated"] = on_words.against_ratings(method_named(method).learn(materials).table, judge)
    return result | {"read_as": materials.corpus.tally.read_as, "notes": materials.notes + result["notes"]}


def _named(lexicons: Any) -> dict[str, Any]:
    if isinstance(lexicons, dict):
        return lexicons
    listed = lexicons if isinstance(lexicons, list | tuple) else [lexicons]
    names = [
        os.fspath(item) if isinstance(item, str | os.PathLike) else f"lexicon {k}" for k, item in enumerate(listed, 1)
    ]
    return dict(zip(names, listed, strict=True))


@fork_safe
def evaluate_posts(
    posts: Any,
    lexicons: Any = None,
    *,
    language: str | None = None,
    ignore: Any = (),
    protocol: str = "as-used",
    seeds: Sequence[Any] = (),
    **reading: Any,
) -> dict[str, Any]:
    """Measure one lexicon, a list or a dict of them on labelled posts. The default is the language's bundled one."""
    if protocol not in ("as-used", "paper"):
        raise ConnoteError(f"protocol is {protocol!r}; choose from as-used, paper")
    tally = Tally()
    table = read_posts(posts, Request(Reading.only(reading), labels=True), tally)
    tally.warn_of_damage()
    labelled = table.drop_nulls("label")
    texts, truth = labelled["text"], classes_of(labelled["label"].to_numpy())
    if len(set(truth)) < 2:
        cause = f"all are {CLASSES[truth[0]]}" if len(truth) else "none was found; name the column with --label-column"
        raise ConnoteError(f"evaluation needs labels of two classes or more, and {cause}")
    if lexicons is None:
        lexicons = (language_of(language) if language else recognise(texts)).code
    loaded = {  # a bundled lexicon keeps its language, so that it can stand beside a list in another
        name: load(item, language=None if isinstance(item, str) and item in LANGUAGES else language, ignore=ignore)
        for name, item in _named(lexicons).items()
    }
    result: dict[str, Any] = {
        "posts": len(texts),
        "unlabelled": len(table) - len(texts),
        "read_as": tally.read_as,
        "trivial": on_posts.trivial(truth),
    }
    result["lexicons"] = {name: on_posts.as_used(lexicon, texts, truth) for name, lexicon in loaded.items()}
    result["notes"] = notes = []
    for name, lexicon in loaded.items():
        if share := result["lexicons"][name]["share_in_its_corpus"]:
            notes.append(f"{name} was built from about {share:.0%} of these posts, so its figures are no test")
        if (found := recognise(texts, lexicon.scorer.language)).code != lexicon.language:
            notes.append(f"the posts seem to be in {found.name}, and {name} is for {lexicon.scorer.language.name}")
    if protocol == "paper":
        if min((truth == 0).sum(), (truth == 2).sum()) < 10:
            raise ConnoteError("the paper's protocol needs 10 positive and 10 negative posts or more")
        seed = load_seeds(Settings(seeds=seeds).seeds, next(iter(loaded.values())).scorer.language)[0]
        with threadpool_limits(1):
            result["paper_protocol"] = on_posts.paper_protocol(loaded, seed, texts, truth)
    return result


@fork_safe
def drift(
    posts: Any,
    *,
    by: str | None = None,
    false_discovery_rate: float = 0.05,
    report: PathLike | None = None,
    **options: Any,
) -> Drift:
    """The words that `moved` and those that are `new`, by day, week or month (by default, as suits the dates)."""
    sources = sources_of(posts)
    if not 0 < false_discovery_rate < 1:
        raise ConnoteError(f"false_discovery_rate is {false_discovery_rate}; it must be between 0 and 1")
    if report is not None:
        check_output(report, paths_of(sources))
    with threadpool_limits(1):
        found = find_drift(materials_from(sources, options), by, false_discovery_rate)
    if report is not None:
        from connote.report.page import write_drift_report

        write_drift_report(report, found.moved, found.new, found.timeline, found.paths, found.summary)
    return found

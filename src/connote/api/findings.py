"""The calls that turn posts into findings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, Unpack

from connote.analysis.findings import comparing, measuring, targeting
from connote.analysis.findings.checked import read_checked
from connote.analysis.findings.plan import Plan
from connote.analysis.findings.sides import sides_of
from connote.analysis.findings.stream import Account
from connote.analysis.findings.things import MOST_TARGETS
from connote.api.loading import load_one
from connote.api.results import Comparison, Measurement, TargetRanking
from connote.errors import ConnoteError
from connote.io.columns import kept_columns
from connote.io.sources import Source, paths_of, sources_of
from connote.keywords import ReadingKeywords, spelled_out
from connote.lexicon.batches import for_scheduler
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import file_of
from connote.lexicon.toward.scoring import TargetNames, Toward, toward_of
from connote.poles import plain_name
from connote.report.wording import study_of
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import fork_safe
from connote.settings import Reading, Settings, checked_whole, option

Result = TypeVar("Result", Measurement, Comparison, TargetRanking)


class FindingKeywords(ReadingKeywords, total=False):
    lexicon: Any
    language: str | None
    ignore: Any
    cluster: str | None
    drop_duplicates: bool
    report: PathLike | None
    excerpts: bool
    scheduler: Any


@dataclass(frozen=True, kw_only=True)
class FindingOptions(Reading):
    """The options that the three calls share."""

    lexicon: Any = option(None, "anything that `load` takes (default: each post's own language's)")
    language: str | None = option(None, "as for `load`")
    ignore: Any = option(None, "words, or files of them, that get no score")
    cluster: str | None = option(
        None, 'posts that share this column may be alike; or "none" (default: the author column, if there is one)'
    )
    drop_duplicates: bool = option(False, "count retweets and copies once in each group")
    report: Any = option(None, "where to write a page about it")
    excerpts: bool = option(True, "whether the page quotes posts")
    scheduler: Any = option(None, "a Dask client, or its scheduler's address")


class _Job(NamedTuple):
    sources: list[Source]
    lexicon: Lexicon
    plan: Plan
    options: FindingOptions
    account: Account

    @property
    def arguments(self) -> tuple[list[Source], Account, Any]:
        """The last ones of each analysis."""
        return self.sources, self.account, self.options.scheduler

    def finished(self, kind: type[Result], found: Any) -> Result:
        result = kind(found, study_of(self.plan, self.lexicon, self.account))
        if self.options.report is not None:
            from connote.report.findings_page import write_findings

            write_findings(self.options.report, found, result.study)
        return result


def _job(
    posts: Any,
    keywords: Mapping[str, Any],
    by: Any = (),
    groups: Any = None,
    toward: Toward | None = None,
    checked: Any = None,
) -> _Job:
    options, sources = FindingOptions.only(keywords), sources_of(posts)
    names = kept_columns(by or ()) if isinstance(by, str | Sequence | None) else (by,)
    if not all(isinstance(name, str) and name for name in names):
        raise ConnoteError("by takes the names of columns, or day, week, month, quarter, year, file or language")
    if groups is not None and not names:
        raise ConnoteError("--groups chooses among the groups of --by, which is missing")
    if options.report is not None:
        named = [file_of(options.lexicon), checked, *Settings(ignore=options.ignore).ignore]
        check_output(
            options.report, [*paths_of(sources), *(each for each in named if isinstance(each, str | os.PathLike))]
        )

    lexicon = load_one(options.lexicon, language=options.language, ignore=options.ignore)
    plan = Plan(
        scorer=for_scheduler(lexicon.batch_scorer, options.scheduler),
        reading=Reading.among(keywords),
        by=names,
        sides=sides_of(groups),
        cluster=options.cluster,
        toward=toward,
        drop_duplicates=options.drop_duplicates,
        with_examples=options.report is not None and options.excerpts,
    )
    return _Job(sources, lexicon, plan, options, Account())


@fork_safe
@spelled_out(FindingOptions)
def measure(
    posts: Any,
    by: str | Sequence[str] = (),
    groups: Any = None,
    *,
    checked: Any = None,
    target: TargetNames = None,
    target_column: str | None = None,
    **options: Unpack[FindingKeywords],
) -> Measurement:
    """Give the mean valence and each class's share, by group and period, with 95% intervals.

    Args:
        posts: A path, a list of paths, texts, or a pandas, polars or Arrow column or table.
        by: Columns or JSON paths; or "day", "week", "month", "quarter", "year", "file" or "language".
        groups: Only these two of the first of `by`, in this order, as for `compare`.
        checked: A labelled random sample of the posts, by which the shares are corrected for the lexicon's mistakes.
        target: Count only what is said of this: its names, in a list or with commas between them.
        target_column: The column that has each post's target.
        **options: How to read, score and count the posts.

    Returns:
        An object with a `table`, a `difference` where there are two groups, a `methods` paragraph, and `save(path)`.

    Example:
        >>> import connote
        >>> posts = {"text": ["good", "very good", "bad", "awful"], "side": ["a", "a", "b", "b"]}
        >>> connote.measure(posts, "side").table.select("side", "posts", "positive", "too_small").rows()
        [('a', 2, 1.0, True), ('b', 2, 0.0, True)]
    """
    job = _job(posts, options, by, groups, toward_of(target, target_column), checked)
    sample = None if checked is None else read_checked(checked, job.lexicon, job.plan, job.account.notes)
    return job.finished(Measurement, measuring.measure(job.plan, sample, *job.arguments))


@fork_safe
@spelled_out(FindingOptions)
def compare(posts: Any, by: str, groups: Any = None, **options: Unpack[FindingKeywords]) -> Comparison:
    """Show the words behind the change in mean score from one group or period to another.

    Args:
        posts: As for `measure`.
        by: One column or period, as for `measure`.
        groups: The first and the second, if there are more than two; or one, to compare with all the others. A range
            of dates or numbers, such as "2024-01..2024-06", is a group too.
        **options: How to read, score and count the posts.

    Returns:
        An object with a `table` of words, the two `groups`, their `difference`, `methods`, and `save(path)`.

    Example:
        >>> import connote
        >>> posts = {"text": ["good", "good", "not good", "good"], "side": ["a", "a", "b", "b"]}
        >>> found = connote.compare(posts, "side", lexicon={"good": 2})
        >>> found.table.select("word", "contribution", "used_more", "used_differently").rows()
        [('good', -1.5, 0.0, -1.5)]
    """
    job = _job(posts, options, by, groups)
    if len(job.plan.by) != 1:
        raise ConnoteError("a comparison is by one column or period")
    return job.finished(Comparison, comparing.compare(job.plan, *job.arguments))


@fork_safe
@spelled_out(FindingOptions)
def targets(
    posts: Any,
    *,
    rank: str = "feeling",
    top: int = 100,
    **options: Unpack[FindingKeywords],
) -> TargetRanking:
    """Find the things and names that posts speak of, and rank them by the feeling toward them.

    Args:
        posts: As for `measure`.
        rank: The pole whose targets come first, such as "negative"; or "feeling", for most of either.
        top: How many to give.
        **options: How to read, score and count the posts.

    Returns:
        An object with a `table` of targets and the words said of each, `methods`, and `save(path)`.

    Example:
        >>> import connote
        >>> posts = ["the ads are awful", "I hate the ads", "annoying ads everywhere"]
        >>> connote.targets(posts).table.select("target", "posts", "negative").rows()
        [('ads', 3, 1.0)]
    """
    job, top = _job(posts, options), checked_whole("top", top, 1, MOST_TARGETS)
    ranks = {plain_name(job.lexicon.classes.names.get(each, each)): each for each in targeting.RANKS}
    if (order := ranks.get(plain_name(str(rank)))) is None:
        raise ConnoteError(f"rank is {rank!r}; choose from {', '.join(ranks)}")
    return job.finished(TargetRanking, targeting.find_targets(job.plan, order, top, *job.arguments))

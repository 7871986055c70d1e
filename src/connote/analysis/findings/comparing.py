"""The words behind the difference between two groups' mean scores."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.findings.estimates import (
    are_too_small,
    grouped,
    in_groups,
    in_units,
    jackknife_of,
    size_columns,
    with_interval,
)
from connote.analysis.findings.examples import Examples, examples_among
from connote.analysis.findings.jackknife import Means
from connote.analysis.findings.plan import Plan
from connote.analysis.findings.sides import check_sides, listed
from connote.analysis.findings.stream import Account, Observed, copy_keys, settle_clusters, summaries
from connote.analysis.findings.sums import Sums, cells_of, combined, moments
from connote.analysis.findings.word_shift import FIRST, POINTS, SECOND, USES, WordCells, word_shift
from connote.errors import ConnoteError
from connote.io.reader import Batch
from connote.io.sources import Source
from connote.lexicon.by_language import AnyScorer, Pieces
from connote.lexicon.coverage import Coverage, why_unlabelled
from connote.lexicon.matcher import Matches
from connote.lexicon.scorer import UNITS_PER_POINT, Scorer, put, unlabelled
from connote.runtime.kernels import Array, int64, kernel
from connote.schema import NO_CLASS
from connote.text.languages import WITH_LEXICONS

SIDE = "group_0"
ENTRY_BITS = 32  # a word is known by its first entry and, above these bits, by its lexicon
# A word in a post. `match` is its first there.
USE = np.dtype([(USES, np.float64), (POINTS, np.float64), ("word", np.int64), ("post", np.int32), ("match", np.int32)])


class Compared(NamedTuple):
    table: pl.DataFrame
    groups: pl.DataFrame  # a row for each side
    difference: dict[str, Any]
    examples: pl.DataFrame | None  # with the `row` of the table, and the `group`


class _Summary(NamedTuple):
    posts: pl.DataFrame
    words: pl.DataFrame
    examples: pl.DataFrame | None


@kernel
def _uses(matches: Matches, contributions: Array, roles: Array, words: Array, places: Array, out: Array) -> int:
    """`words` has each entry's, and `places` has room to note where each word last stood in `out`."""
    count = int64(0)
    for post in range(len(matches.offsets) - 1):
        first = count
        for at in range(matches.offsets[post], matches.offsets[post + 1]):
            match = matches.records[at]
            if match["weight"] == 0 or not (roles[match["entry"]]["values"] or contributions[at]):
                continue
            word = words[match["entry"]]
            if not (first <= places[word] < count and out[places[word]]["word"] == word):
                use, places[word], count = out[count], count, count + 1
                use["word"], use["post"], use["match"], use["uses"], use["points"] = word, post, at, 0, 0
            out[places[word]]["uses"] += np.rint(match["weight"] * UNITS_PER_POINT)
            out[places[word]]["points"] += np.rint(contributions[at] * UNITS_PER_POINT)
    return count


def _lexicon_number(scorer: Scorer, of: AnyScorer) -> int:
    return 0 if isinstance(of, Scorer) else WITH_LEXICONS.index(scorer.language.code)


def _scored(pieces: Pieces, *, with_spans: bool) -> tuple[Array, pl.DataFrame]:
    """The posts' totals, and their uses of words."""
    totals, found, spans = unlabelled(len(pieces.texts)), [np.empty(0, USE)], [np.empty((2, 0), np.int32)]
    for scorer, tokens, rows, is_own in pieces:
        text = scorer.analyse(tokens)
        matches, contributions, its_totals = scorer.score_words(text)
        put(totals, rows[is_own], its_totals.compress(is_own))

        uses, places = np.empty(len(contributions), USE), np.empty(len(scorer.entries), np.int32)
        uses = uses[: _uses(matches, contributions, scorer.matcher.roles, scorer.first_entries, places, uses)]
        uses = uses if is_own.all() else uses.compress(is_own[uses["post"]])
        uses["post"] = rows[uses["post"]]
        uses["word"] |= _lexicon_number(scorer, pieces.scorer) << ENTRY_BITS
        found.append(uses)
        spans += [np.array(matches.spans(text.words))[:, uses["match"]]] if with_spans else []
    columns = {name: np.concatenate([each[name] for each in found]) for name in (USES, POINTS, "word", "post")}
    marks = dict(zip(("start", "end"), np.concatenate(spans, axis=1), strict=True)) if with_spans else {}
    return totals, pl.DataFrame(columns | marks)


def _observe(plan: Plan, first_source: str, batch: Batch) -> Observed:
    pieces = Pieces(plan.scorer, texts := batch.posts["text"])
    totals, uses = _scored(pieces, with_spans=plan.with_examples)
    posts = plan.places(batch, pieces.languages()).with_columns(score=in_units(totals["score"]))
    if plan.drop_duplicates:
        posts = posts.with_columns(copy_keys(texts))
    coverage = Coverage.of(batch, pieces, totals["label"] == NO_CLASS, first_source)
    return Observed(texts, posts.filter(totals["label"] != NO_CLASS), (uses,), coverage)


def _summarise(plan: Plan, observed: Observed) -> _Summary:
    observed = observed._replace(posts=observed.posts.drop_nulls(SIDE))
    uses = observed.placed(observed.details[0], SIDE, "cluster")
    return _Summary(
        posts=cells_of(observed.posts, [SIDE], *moments("score")),
        words=cells_of(uses, [SIDE, "word"], *moments(USES, POINTS)),
        examples=examples_among(uses, [SIDE, "word"], observed.texts) if plan.with_examples else None,
    )


def _spelled(words: Array, scorer: AnyScorer) -> pl.DataFrame:
    """`words` are sorted. Where they are of several languages, a column says which."""
    numbers, entries = np.divmod(words, 1 << ENTRY_BITS)
    parts = [pl.DataFrame(schema={"word": pl.String, "language": pl.String})]
    for number in np.unique(numbers):
        own = scorer if isinstance(scorer, Scorer) else scorer.of(WITH_LEXICONS[number])
        assert own is not None
        parts.append(own.entries.select("word", "language")[entries[numbers == number]])
    return pl.concat(parts) if len(parts) > 2 else pl.concat(parts).drop("language")


def _means(sides: pl.DataFrame, cells: pl.DataFrame, bits: int, account: Account) -> tuple[pl.DataFrame, Means]:
    """A row for each side, and the difference of their mean scores."""
    jackknife = jackknife_of(cells, len(sides))[0]
    scores = jackknife.means(*combined(cells, {"score": 1 / UNITS_PER_POINT}))
    table = sides.select(group=pl.col(SIDE).cast(pl.String)).with_columns(
        **size_columns(jackknife, is_clustered=bool(account.cluster), bits=bits),
        **with_interval("score", scores.values, scores.interval()),
        too_small=are_too_small(jackknife),
    )
    return table.fill_nan(None), scores.take(np.array([SECOND])).plus(scores.take(np.array([FIRST])), -1)


def _words(posts: Sums, words: Sums, sides: pl.DataFrame, degrees: float, scorer: AnyScorer) -> pl.DataFrame:
    """With each one's `key`. The words have many more cells than the posts, so more of their clusters may be merged."""
    word_cells = in_groups(words.cells(posts.bits), sides).sort("word", "group", "cluster")
    post_cells = grouped(posts.cells(words.bits), [SIDE]).cells
    keys, rows = np.unique(word_cells["word"].to_numpy(), return_inverse=True)
    of_posts, clusters = jackknife_of(post_cells, len(sides), word_cells["cluster"])
    cells = WordCells(word_cells.with_columns(row=rows), clusters, len(keys), of_posts)

    columns, mean_scores = word_shift(cells, np.minimum(degrees, of_posts.degrees.sum()))
    for side, name in enumerate(sides[SIDE]):
        columns |= {f"rate_{name}": cells.rates[side], f"score_{name}": mean_scores[side]}
    table = _spelled(keys, scorer).with_columns(**columns, key=keys).fill_nan(None)
    return table.filter(np.abs(cells.means).sum(0) > 0).sort(-pl.col("contribution").abs(), "word", "key")


def _tabulated(posts: Sums, words: Sums, examples: Examples, plan: Plan, account: Account) -> Compared:
    sides, cells = grouped(settle_clusters(posts, [SIDE], plan, account), [SIDE])
    groups, total = _means(sides, cells, posts.bits, account)
    difference = pl.DataFrame(with_interval("score", total.values, total.interval())).fill_nan(None).row(0, named=True)
    table, found = _words(posts, words, sides, total.degrees[0], plan.scorer), examples.table()
    if found is not None:
        rows = table.select(word="key").with_row_index("row")
        found = in_groups(found, sides).join(rows, on="word", maintain_order="left")
    return Compared(table.drop("key"), groups, difference, found)


def compare(plan: Plan, sources: list[Source], account: Account, scheduler: Any) -> Compared:
    posts, words, examples = Sums([SIDE]), Sums([SIDE, "word"]), Examples([SIDE, "word"])
    observe, found, used = partial(_observe, plan, sources[0].name), set[str](), 0
    for summary in summaries(observe, partial(_summarise, plan), plan, sources, account, scheduler):
        found.update(summary.posts[SIDE].unique())
        if len(found) > 2:
            raise ConnoteError(f"{plan.by[0]!r} has more than two groups ({listed(found)}); choose with --groups A,B")
        used += int(summary.posts["posts"].sum())
        posts.add(summary.posts)
        words.add(summary.words)
        examples.add(summary.examples)
    check_sides((), found, found, plan.by[0])
    account.coverage.note(account.tally, why_unlabelled(None))
    account.tally.drop("in neither group", account.counted - used)
    account.counted = used
    return _tabulated(posts, words, examples, plan, account)

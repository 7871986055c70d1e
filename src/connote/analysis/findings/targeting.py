"""Rank the things that posts speak of by the feeling toward them. A first pass finds them, and a second measures."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.analysis.findings.estimates import (
    POST_SUMS,
    are_too_small,
    grouped,
    jackknife_of,
    post_columns,
    shares_of,
    size_columns,
    valence_columns,
    valence_of,
)
from connote.analysis.findings.examples import Examples, examples_among
from connote.analysis.findings.plan import Plan
from connote.analysis.findings.sampling import sampled
from connote.analysis.findings.stream import Account, Observed, alone_if_one_author, as_lone, copy_keys, summaries
from connote.analysis.findings.sums import Sums, cells_of
from connote.analysis.findings.things import FEWEST_POSTS, things_in
from connote.errors import ConnoteError
from connote.io.reader import Batch
from connote.io.sources import Source
from connote.lexicon.batches import Coverage
from connote.lexicon.by_language import Pieces, ScorerByLanguage
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.scorer import UNITS_PER_POINT, Scored, Scorer
from connote.lexicon.shifter_kinds import SCORE
from connote.lexicon.shifters import BEFORE
from connote.lexicon.shifting import multiplier_for, parts_of, shift_of
from connote.lexicon.storage import read_lexicon
from connote.lexicon.toward.scoring import Targets, scored_passages
from connote.runtime.kernels import Array, int64, kernel
from connote.schema import CLAUSE_END, NEUTRAL
from connote.text.languages import WITH_LEXICONS, recognise

SAID_OF = 0.5  # the least contribution of a word that counts as said of a target
WORDS_SAID = 6  # of each sign
NOT_TURNED = -1
SAID_KEYS = ["target", "entry", "turn", "is_negative"]
# `turn` is the shifter that called up another value of the entry or reversed it, and its side, as in `shift_of`.
SAID = np.dtype([("points", np.float64), ("passage", np.int32), ("entry", np.int32), ("turn", np.int32)])
FEELING = pl.col("feeling")
RANKS = {"feeling": -FEELING.abs(), "negative": FEELING, "positive": -FEELING}


class Ranked(NamedTuple):
    table: pl.DataFrame
    language: str
    examples: pl.DataFrame | None  # with the `row` of the table, and the `class`


class _Summary(NamedTuple):
    cells: pl.DataFrame
    said: pl.DataFrame
    examples: pl.DataFrame | None


@kernel
def _said(scored: Scored, roles: Array, out: Array) -> int:
    count, matches = int64(0), scored.matches.records
    for passage in range(len(scored.totals)):
        for at in range(scored.matches.offsets[passage], scored.matches.offsets[passage + 1]):
            if abs(scored.contributions[at]) < SAID_OF:
                continue
            said, count = out[count], count + 1
            said["points"], said["passage"] = scored.contributions[at], passage
            said["entry"], said["turn"] = matches[at]["entry"], NOT_TURNED
            for place in range(matches[at]["shift_count"] - 1, -1, -1):
                shifter, side = parts_of(matches[at]["shifts"][place])
                role = roles[matches[shifter]["entry"]]
                if role["calls_up"] != SCORE or multiplier_for(role, side, 1.0) < 0:
                    said["turn"] = shift_of(matches[shifter]["entry"], side)
    return count


def _observe(plan: Plan, names: tuple[str, ...], language: str, first_source: str, batch: Batch) -> Observed:
    """The details are the passages, and the words that were said in them."""
    pieces, targets = Pieces(plan.scorer, texts := batch.posts["text"]), Targets.shared(texts, tuple(zip(names)))
    passages, sayings, is_read = [], [], np.zeros(len(texts), np.bool_)
    for scorer, tokens, rows, is_own in (piece for piece in pieces if piece.scorer.language.code == language):
        is_read[rows] = is_own & (np.diff(tokens.offsets) > 0)
        text = scorer.analyse(tokens)
        mentions = targets.mentions(scorer.language, text, rows)
        for firsts, scored in scored_passages(scorer, text, mentions[is_own[mentions["post"]]]):
            places = {"post": rows[firsts["post"]], "target": firsts["target"]}
            spans = {"start": text.words.spans[firsts["start"], 0], "end": text.words.spans[firsts["end"] - 1, 1]}
            passages.append(places | spans | post_columns(scored.totals))
            said = np.empty(len(scored.contributions), SAID)
            said = said[: _said(scored, scorer.matcher.roles, said)]
            of_said = {name: values[said["passage"]] for name, values in places.items()}
            sayings.append(of_said | {name: said[name] for name in ("points", "entry", "turn")})

    posts = plan.places(batch, None)
    posts = posts.with_columns(copy_keys(texts)) if plan.drop_duplicates else posts
    details = (_joined(passages), _joined(sayings)) if passages else ()
    return Observed(texts, posts.filter(is_read), details, Coverage.of(batch, pieces, ~is_read, first_source))


def _joined(parts: list[dict[str, Array]]) -> pl.DataFrame:
    return pl.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _summarise(plan: Plan, observed: Observed) -> _Summary | None:
    if not observed.details:
        return None
    passages, said = (observed.placed(details, "cluster") for details in observed.details)
    said = said.with_columns(is_negative=pl.col("points") < 0, cluster=pl.lit(None, pl.UInt64))
    opinions = passages.filter(pl.col("class") != NEUTRAL)
    return _Summary(
        cells=cells_of(passages, ["target"], *POST_SUMS),
        said=cells_of(said, SAID_KEYS, (pl.col("points").abs() * UNITS_PER_POINT).round().sum()),
        examples=examples_among(opinions, ["target", "class"], observed.texts) if plan.with_examples else None,
    )


def _words_said(said: pl.DataFrame, scorer: Scorer) -> pl.DataFrame:
    """For each `target`, the words that add most on each side, each with a shifter that turned it."""
    words = scorer.entries["word"].str.strip_prefix(f"{CLAUSE_END} ").str.strip_suffix(f" {CLAUSE_END}")
    shifters, sides = parts_of(said["turn"].to_numpy())
    word, shifter = pl.lit(words.gather(said["entry"])), pl.lit(words.gather(shifters))
    turned = pl.when(pl.lit(sides) == BEFORE).then(word + " " + shifter).otherwise(shifter + " " + word)
    said = said.with_columns(word=pl.when(pl.col("turn") == NOT_TURNED).then(word).otherwise(turned))
    said = said.group_by("target", "is_negative", "word").agg(pl.col("points").sum()).sort(-pl.col("points"), "word")

    def listed(is_on_side: pl.Expr) -> pl.Expr:
        return pl.col("word").filter(is_on_side).head(WORDS_SAID).str.join(", ")

    is_negative = pl.col("is_negative")
    return said.group_by("target").agg(negative_words=listed(is_negative), positive_words=listed(~is_negative))


def _tabulated(
    sums: Sums, said: Sums, names: tuple[str, ...], scorer: Scorer, plan: Plan, account: Account
) -> pl.DataFrame:
    """With each target's `number`."""
    cells = sums.cells()
    if alone_if_one_author(cells, [], plan, account):
        cells = as_lone(cells, sums.keys)
    groups, cells = grouped(cells, sums.keys)
    jackknife = jackknife_of(cells, len(groups))[0]
    valence, shares = valence_of(cells, jackknife), shares_of(cells, jackknife)

    table = groups.select("target").with_columns(
        **size_columns(jackknife, is_clustered=bool(account.cluster), bits=sums.bits),
        **valence_columns(valence),
        feeling=valence.values * jackknife.totals,
        **{name: share.values for name, share in zip(scorer.classes, shares, strict=True)},
    )
    table = table.join(_words_said(said.cells(), scorer), on="target", how="left", maintain_order="left")
    table = table.with_columns(too_small=are_too_small(jackknife), number="target")
    return table.with_columns(target=pl.Series(names).gather(table["number"])).fill_nan(None)


def _scorers(sample: pl.Series, plan: Plan) -> tuple[Scorer, Scorer]:
    """The one for the posts' main language, and the one that says which of its words are opinions."""
    if isinstance(plan.scorer, ScorerByLanguage):
        language = recognise(sample)
        if (scorer := plan.scorer.of(language.code)) is None:
            raise ConnoteError(f"the posts are in {language.name}, which has no bundled lexicon; pass --lexicon")
        return scorer, scorer
    code = plan.scorer.language.code
    return plan.scorer, Lexicon(*read_lexicon(code, None)).scorer if code in WITH_LEXICONS else plan.scorer


def find_targets(plan: Plan, rank: str, top: int, sources: list[Source], account: Account, scheduler: Any) -> Ranked:
    sample, sources = sampled(sources, plan.request, account.tally)
    scorer, general = _scorers(sample, plan)
    if not (names := tuple(things_in(sample, general))):
        raise ConnoteError(f"no thing or name is spoken of in {FEWEST_POSTS} different posts or more")

    sums, said, examples = Sums(["target"]), Sums(SAID_KEYS), Examples(["target", "class"])
    observe = partial(_observe, plan, names, scorer.language.code, sources[0].name)
    cause = f"they are empty or not in {scorer.language.name}"
    for summary in filter(
        None, summaries(observe, partial(_summarise, plan), plan, sources, account, scheduler, cause)
    ):
        sums.add(summary.cells)
        said.add(summary.said)
        examples.add(summary.examples)
    if sums.is_empty:
        raise ConnoteError(f"no post in {scorer.language.name} speaks of any thing or name")

    table = _tabulated(sums, said, names, scorer, plan, account).filter(pl.col("posts") >= FEWEST_POSTS)
    table, found = table.sort(RANKS[rank], "target").head(top), examples.table()
    if found is not None:
        found = found.join(table.select(target="number").with_row_index("row"), on="target", maintain_order="left")
    return Ranked(table.drop("number"), scorer.language.code, found)

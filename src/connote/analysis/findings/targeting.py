"""Rank the things that posts speak of by the feeling toward them. A first pass finds them, and a second measures."""

from collections import Counter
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
from connote.analysis.findings.stream import Account, Observed, copy_keys, settle_clusters, summaries
from connote.analysis.findings.sums import Sums, cells_of
from connote.analysis.findings.things import FEWEST_NAMING, things_in
from connote.errors import ConnoteError
from connote.io.reader import Batch
from connote.io.sources import Source
from connote.lexicon.by_language import Pieces, ScorerByLanguage
from connote.lexicon.coverage import Coverage
from connote.lexicon.multilingual import bundled_lexicon
from connote.lexicon.scorer import UNITS_PER_POINT, Scored, Scorer
from connote.lexicon.shifter_kinds import SCORE
from connote.lexicon.shifters import BEFORE
from connote.lexicon.shifting import multiplier_for, parts_of, shift_of
from connote.lexicon.toward.scoring import Targets
from connote.runtime.kernels import Array, inlined, int64, kernel
from connote.schema import CLAUSE_END, NEUTRAL
from connote.text.languages import recognise

SAID_OF = 0.5  # the least contribution of a word that counts as said of a target
WORDS_SAID = 6  # of each sign
NOT_TURNED = -1
LONGEST_GAP = 1  # words between a shifter and an entry that are still listed together: "not very good"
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


@inlined
def _turning_shift(matches: Array, roles: Array, at: int) -> int:
    for shift in matches[at]["shifts"][: matches[at]["shift_count"]]:
        shifter, side = parts_of(shift)
        role = roles[matches[shifter]["entry"]]
        if role["calls_up"] != SCORE or multiplier_for(role, side, 1.0) < 0:
            return int64(shift)
    return int64(NOT_TURNED)


@kernel
def _said(scored: Scored, roles: Array, out: Array) -> int:
    count, matches = int64(0), scored.matches.records
    for passage in range(len(scored.totals)):
        for at in range(scored.matches.offsets[passage], scored.matches.offsets[passage + 1]):
            match, points = matches[at], scored.contributions[at]
            if abs(points) < SAID_OF * max(match["weight"], 1):  # a faint word is none for being near
                continue
            turn = _turning_shift(matches, roles, at)
            if turn != NOT_TURNED:
                shifter, side = matches[parts_of(turn)[0]], parts_of(turn)[1]
                gap = max(match["first_word"] - shifter["last_word"], shifter["first_word"] - match["last_word"]) - 1
                if gap > LONGEST_GAP:
                    continue
                turn = shift_of(shifter["entry"], side)
            said, count = out[count], count + 1
            said["points"], said["passage"], said["entry"], said["turn"] = points, passage, match["entry"], turn
    return count


def _observe(plan: Plan, names: tuple[str, ...], language: str, first_source: str, batch: Batch) -> Observed:
    """The details are the passages, and the words that were said in them."""
    pieces, targets = Pieces(plan.scorer, texts := batch.posts["text"]), Targets.shared(texts, tuple(zip(names)))
    passages, sayings, is_read = [], [], np.zeros(len(texts), np.bool_)
    for piece in (piece for piece in pieces if piece.scorer.language.code == language):
        is_read[piece.rows] = piece.is_own & (np.diff(piece.tokens.offsets) > 0)
        for words, firsts, scored in targets.scored_in(piece):
            places = {"post": piece.rows[firsts["post"]], "target": firsts["target"]}
            spans = {"start": words.spans[firsts["start"], 0], "end": words.spans[firsts["end"] - 1, 1]}
            passages.append(places | spans | post_columns(scored.totals))
            said = np.empty(len(scored.contributions), SAID)
            said = said[: _said(scored, piece.scorer.matcher.roles, said)]
            of_said = {name: values[said["passage"]] for name, values in places.items()}
            sayings.append(of_said | {name: said[name] for name in ("points", "entry", "turn")})

    posts, details = plan.places(batch, None), (_joined(passages), _joined(sayings)) if passages else ()
    if plan.drop_duplicates:  # posts that differ only in whom they mention are no copies here
        keys = copy_keys(texts).to_numpy().copy()
        if details:
            np.add.at(keys, details[0]["post"].to_numpy(), details[0]["target"].hash().to_numpy().view(np.int64))
        posts = posts.with_columns(copy_key=keys)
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

    is_negative, (low, _, high) = pl.col("is_negative"), scorer.classes.columns
    return said.group_by("target").agg(
        listed(is_negative).alias(f"{low}_words"), listed(~is_negative).alias(f"{high}_words")
    )


def _tabulated(
    sums: Sums, said: Sums, names: tuple[str, ...], scorer: Scorer, plan: Plan, account: Account
) -> pl.DataFrame:
    """With each target's `number`."""
    groups, cells = grouped(settle_clusters(sums, [], plan, account), sums.keys)
    jackknife = jackknife_of(cells, len(groups))[0]
    valence, shares = valence_of(cells, jackknife, scorer.classes), shares_of(cells, jackknife)

    # Every post has some probability of a one-sided dimension, so there a target's is set against the usual one.
    usual = np.average(valence.values, weights=jackknife.totals) if scorer.classes.is_one_sided else 0
    table = groups.select("target").with_columns(
        **size_columns(jackknife, is_clustered=bool(account.cluster), bits=sums.bits),
        **valence_columns(valence, scorer.classes.valence_ends),
        feeling=(valence.values - usual) * jackknife.totals,
        **{name: shares[k].values for k, name in scorer.classes.shown.items()},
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
    bundled = bundled_lexicon(plan.scorer.language.code)
    return plan.scorer, bundled.scorer if bundled else plan.scorer


def find_targets(plan: Plan, rank: str, top: int, sources: list[Source], account: Account, scheduler: Any) -> Ranked:
    sample, sources = sampled(sources, plan.request, account.tally)
    scorer, general = _scorers(sample, plan)
    if not (names := tuple(things_in(sample, general))):
        raise ConnoteError(f"no thing or name is spoken of in {FEWEST_NAMING} different posts or more")

    sums, said, examples = Sums(["target"]), Sums(SAID_KEYS), Examples(["target", "class"])
    observe = partial(_observe, plan, names, scorer.language.code, sources[0].name)
    for summary in filter(None, summaries(observe, partial(_summarise, plan), plan, sources, account, scheduler)):
        sums.add(summary.cells)
        said.add(summary.said)
        examples.add(summary.examples)
    account.tally.notes[f"left out, as they are empty or not in {scorer.language.name}"] += account.coverage.unlabelled
    account.coverage.by_language = Counter([scorer.language.code])
    if sums.is_empty:
        raise ConnoteError(f"no post in {scorer.language.name} speaks of any thing or name")

    table = _tabulated(sums, said, names, scorer, plan, account).filter(pl.col("posts") >= FEWEST_NAMING)
    table, found = table.sort(RANKS[rank], "target").head(top), examples.table()
    if found is not None:
        found = found.join(table.select(target="number").with_row_index("row"), on="target", maintain_order="left")
    return Ranked(table.drop("number"), scorer.language.code, found)

"""A teacher's answers, in whatever form it gives them, as the probabilities of the three classes.

They are kept as it gave them: a row for each post and name, with that name's probability. What a name such as "1"
means shows only once all are in.
"""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.io.labels import Ends, LabelValues, as_numbers, canonical, resolved
from connote.io.objects import as_text, table_of
from connote.io.scales import usual_scale
from connote.io.tally import some_of
from connote.learn.labels.taught import TaughtLabels, pole_shares, shares_of
from connote.runtime.kernels import Array
from connote.schema import CLASSES, NEGATIVE, POSITIVE, classes_of

ANSWER_COLUMNS = {"hash": pl.Int64, "name": pl.String, "probability": pl.Float64}
BATCH = 256  # posts at a time
MOST_ODD = 0.05  # of the answers may be unreadable, as a language model's refusals are, and count as none
LABEL_KEYS, VADER_SUM = ("label", "sentiment"), "compound"
LEAST_MEANT = 0.5  # of an answer's probability, on names that aren't skipped
SUM_TOLERANCE = 0.1
MARKS = " \n.!*`\"'"  # that a language model puts around a word
EXAMPLE = "as in --teacher-labels first={positive},second={negative},other=skip, or 1..7 for a scale"
FORMS = "a label, a number, the classes' probabilities in order, or a dict of them by name"


def _by_name(answer: Any) -> Mapping[Any, Any]:
    if isinstance(answer, Mapping):
        # Where the best label comes alone, what is left of its `score` has no name.
        named = [answer[key] for key in LABEL_KEYS if key in answer]
        return {named[0]: 1} if named else {name: share for name, share in answer.items() if name != VADER_SUM}
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        return {answer: 1}
    items = list(answer)
    if len(items) < 2 or (isinstance(items[0], str) and isinstance(items[1], float)):  # a label and its score
        return _by_name(items[0] if items else None)
    if isinstance(items[0], Mapping):
        return {item["label"]: item["score"] for item in items}
    return dict(enumerate(items))


def _shares(answer: Any) -> dict[str, float]:
    """Empty if the teacher declined."""
    try:
        shares = {text: float(share) for name, share in _by_name(answer).items() if (text := as_text(name))}
    except (TypeError, ValueError, KeyError):
        raise ConnoteError(f"the teacher answered {reprlib.repr(answer)}; an answer is {FORMS}") from None
    if not shares or np.isnan(total := sum(shares.values())):
        return {}
    if min(shares.values()) < 0 or abs(total - 1) > SUM_TOLERANCE:
        raise ConnoteError(f"the teacher answered {reprlib.repr(answer)}, which are not probabilities that sum to 1")
    return shares


def _listed(output: Any) -> list[Any]:
    if (table := table_of(output)) is not None:
        return table.to_dicts() if table.width > 1 else table.to_series().to_list()
    if isinstance(output, str | Mapping) or not isinstance(output, Iterable):
        raise ConnoteError(
            f"the teacher returned {reprlib.repr(output)}; it is given a list of texts, to return a list"
        )
    return output.tolist() if hasattr(output, "tolist") else list(output)


def answers_of(output: Any, hashes: Array) -> pl.DataFrame:
    """What a teacher returned for the posts with these hashes. One that it declined has no row, and is asked again."""
    answers, rows = _listed(output), []
    if len(answers) != len(hashes):
        raise ConnoteError(
            f"the teacher gave {len(answers):,} answers for {len(hashes):,} texts; it must give one each"
        )
    faults = []
    for post, answer in zip(hashes.tolist(), answers, strict=True):
        try:
            rows += [(post, name, share) for name, share in _shares(answer).items()]
        except ConnoteError as fault:
            faults.append(fault)
    if len(faults) > MOST_ODD * BATCH or len(faults) == len(answers) > 1:
        raise faults[0]
    return pl.DataFrame(rows, ANSWER_COLUMNS, orient="row")


def _scale(numbers: Array, example: str) -> Ends:
    low, high = numbers.min(), numbers.max()
    are_classes = np.array_equal(np.unique(numbers), np.arange(low, high + 1)) and low in (0, 1) and high > 1
    if ends := (low, high) if are_classes else usual_scale(low, high):
        return ends
    raise ConnoteError(f"the teacher's numbers run from {low:g} to {high:g}; say what they mean, {example}")


def _shares_of_numbers(numbers: Array, given: Ends | None, example: str) -> Array:
    ends = given or _scale(numbers, example)
    labels = resolved(numbers, numbers, ends)
    if (numbers == numbers.round()).all():
        return np.eye(len(CLASSES))[classes_of(labels)]
    # From 0 to 1, it is the probability of being positive.
    return pole_shares(labels) if set(ends) == {0, 1} else shares_of(labels)


def _class_shares(names: pl.Series, uses: Array, values: LabelValues) -> Array:
    """A row for each name. That of one to skip has zeros. `uses` is each one's share of the answers."""
    plain = pl.Series([canonical(name.strip(MARKS)).removeprefix("label ") for name in names], dtype=pl.String)
    # A teacher that never names a one-sided dimension knows some other, and its labels need explaining.
    said = values.meanings_of(plain) if any(values.meanings.get(name) == 1 for name in plain) else values.meanings
    meanings = {name.removeprefix("label "): meaning for name, meaning in said.items()}
    example = EXAMPLE.format_map({ours: name.replace(" ", "_") for ours, name in values.classes.names.items()})
    is_known, numbers = plain.is_in(list(meanings)), pl.select(as_numbers(pl.lit(plain))).to_series()
    is_number = ~is_known & numbers.is_not_null() & (not values.classes_numbers)
    if uses[is_unknown := (~is_known & ~is_number).to_numpy()].sum() > MOST_ODD:
        raise ConnoteError(
            f"the teacher answered {some_of(names.filter(is_unknown))}; say what its labels mean, {example}"
        )

    labels = plain.replace_strict(meanings, default=None, return_dtype=pl.Float64).to_numpy()
    shares = np.eye(len(CLASSES))[classes_of(labels)] * ~np.isnan(labels)[:, None]
    if is_number.any():
        shares[is_number.to_numpy()] = _shares_of_numbers(numbers.filter(is_number).to_numpy(), values.ends, example)
    return shares


def understood(answers: pl.DataFrame, values: LabelValues) -> TaughtLabels:
    """All one teacher's answers. `values` is what the user said that its labels mean."""
    names = answers["name"].unique().sort()
    numbers, given = answers["name"].cast(pl.Enum(names)).to_physical().to_numpy(), answers["probability"].to_numpy()
    hashes, posts = np.unique(answers["hash"].to_numpy(), return_inverse=True)
    shares = _class_shares(names, np.bincount(numbers, given, len(names)) / max(1, len(hashes)), values)[numbers]
    if values.classes.is_one_sided:  # the middle of a scale is half of it
        shares = pole_shares(shares[:, POSITIVE] - shares[:, NEGATIVE]) * shares.sum(1, keepdims=True)
    totals = np.zeros((len(hashes), len(CLASSES)))
    np.add.at(totals, posts, shares * given[:, None])
    is_meant = totals.sum(1) >= LEAST_MEANT
    return TaughtLabels(hashes[is_meant], totals[is_meant] / totals[is_meant].sum(1, keepdims=True))

"""The kinds of shifter. A kind says which entries a shifter acts on; its own row says how far and how strongly."""

from typing import NamedTuple

# An entry's three values. A match counts with its score, unless a shifter calls up one of the others.
VALUE_COLUMNS = ("score", "potential", "rising")
SCORE, POTENTIAL, RISING = range(len(VALUE_COLUMNS))

# How a kind behaves, as bits.
ONE_SIDE = 1  # it acts on what comes before it only if it finds nothing after it
GIVES_WAY = 2  # once it acts, its own score doesn't count: "damn good", "crime plunged"
ENDS_REACH = 4  # a reach that is counted in words stops at it
ENDS_CLAUSE = 8
DOUBTS_BEFORE, DOUBTS_AFTER = 16, 32  # it leaves open whether the entries on that side hold
SETTLES = 64  # it acts on entries that were left open, in place of the shifters that did so
DOUBTS = DOUBTS_BEFORE | DOUBTS_AFTER


class Effect(NamedTuple):
    """What a shifter does on one of its sides."""

    positive: float  # multiplies what is positive
    negative: float
    reach: str  # a number of words, "clause" or "sentence"


class Kind(NamedTuple):
    rule: str  # what an explanation says of an entry that it acted on
    # The effects of a shifter for which only the kind is given.
    after: Effect | None = None
    before: Effect | None = None
    calls_up: int = SCORE
    traits: int = 0


# Several shifters act on one entry in this order, each on the result of the last: in "used to be not bad", "not"
# makes "bad" positive, and "used to" then does what it does to positive things.
KINDS = {
    "intensifier": Kind("intensified", after=Effect(1.3, 1.3, "1")),
    "expletive": Kind("intensified", after=Effect(1.3, 1.3, "1"), traits=GIVES_WAY),
    "softener": Kind("softened", after=Effect(0.6, 0.6, "1")),
    "excess": Kind("in excess", after=Effect(-0.6, 1.2, "1")),
    "rise": Kind("rising", Effect(1.0, 1.0, "3"), Effect(1.0, 1.0, "4"), RISING, ONE_SIDE | GIVES_WAY),
    "fall": Kind("falling", Effect(-1.0, -1.0, "3"), Effect(-1.0, -1.0, "4"), RISING, ONE_SIDE | GIVES_WAY),
    "removal": Kind("removed", after=Effect(-0.9, -0.7, "4"), calls_up=POTENTIAL, traits=ONE_SIDE | GIVES_WAY),
    "negator": Kind("negated", after=Effect(-0.5, -0.2, "4"), calls_up=POTENTIAL, traits=ONE_SIDE),
    "wish": Kind("wished for", after=Effect(-0.6, 0.3, "clause"), calls_up=POTENTIAL, traits=DOUBTS),
    "condition": Kind("hypothetical", after=Effect(0.3, 0.3, "clause"), traits=DOUBTS),
    "past": Kind("in the past", after=Effect(-0.3, 0.0, "clause"), traits=DOUBTS),
    "hearsay": Kind("second-hand", after=Effect(0.6, 0.6, "clause"), traits=DOUBTS),
    "question": Kind("asked", before=Effect(0.3, 0.5, "sentence"), traits=DOUBTS),
    "concession": Kind("conceded", after=Effect(0.2, 0.2, "clause")),
    "contrast": Kind(
        "after a contrast",
        after=Effect(1.1, 1.1, "sentence"),
        before=Effect(0.4, 0.7, "sentence"),
        traits=ENDS_REACH | ENDS_CLAUSE | DOUBTS_BEFORE,
    ),
    "answer": Kind("answered", before=Effect(-0.9, -0.7, "sentence"), traits=SETTLES | GIVES_WAY),
    "exclamation": Kind("exclaimed", before=Effect(1.2, 1.2, "sentence")),
    "boundary": Kind("", traits=ENDS_REACH),
}
KIND_NAMES = list(KINDS)


def rule_name(kind: str, *, is_before: bool) -> str:
    """For an entry that stands before its shifter, or after it."""
    return "before a contrast" if kind == "contrast" and is_before else KINDS[kind].rule

"""Which shifters act on which of a post's matches, and the factors that come of it."""

import numpy as np

from connote.lexicon.rules import growth
from connote.lexicon.shifter_kinds import (
    DOUBTS_AFTER,
    DOUBTS_BEFORE,
    ENDS_CLAUSE,
    GIVES_WAY,
    ONE_SIDE,
    RISING,
    SCORE,
    SETTLES,
)
from connote.lexicon.shifters import AFTER, BEFORE, NO_KIND, OF_NEGATIVE, OF_POSITIVE, WHOLE_CLAUSE, WHOLE_SENTENCE
from connote.runtime.hashing import SCRAMBLE, mix, slots_for
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by, subroutine, unsigned

MOST_SHIFTS = 5  # on one match; a real sentence seldom has three
FACTOR_STEPS = 1 << 12  # factors that differ by less than one part in this many count as the same

MATCH = np.dtype(
    [
        # What its value is multiplied by if it is OF_POSITIVE, and if OF_NEGATIVE: all its shifts, and `weight`.
        ("factors", np.float64, 2),
        ("weight", np.float64),  # 1, or less for a repeat, or 0 for a shifter whose score gave way
        ("band_weight", np.float32),
        ("entry", np.int32),
        ("start", np.int32),  # its first token
        # Where it stands in its post. A span is as much of a clause as a reach that is counted in words can cross.
        ("first_word", np.int32),  # words are tokens, but for the pieces of a hashtag
        ("last_word", np.int32),
        ("span", np.int32),
        ("clause", np.int32),
        ("sentence", np.int32),
        ("shifts", np.int32, MOST_SHIFTS),  # in the order in which they act; see `shift_of`
        ("shift_count", np.uint8),
        ("length", np.uint8),  # in tokens
        ("value", np.uint8),  # which of its entry's values counts
        ("is_face", np.bool_),  # an emoticon or an emoji
        ("is_first", np.bool_),  # of its entry in its post, or at least the first to be shifted in this way
    ],
    align=True,
)


@inlined
def shift_of(shifter: int, side: int) -> int:
    """A shifter's match and the side of it on which it acts, as one number."""
    return shifter << 1 | side


@inlined
def parts_of(shift: int) -> tuple[int, int]:
    return shift >> 1, shift & 1


@inlined
def _role_behind(matches: Array, roles: Array, shift: int) -> Array:
    return roles[matches[parts_of(shift)[0]]["entry"]]


@inlined
def _attach(matches: Array, roles: Array, target: int, shift: int) -> None:
    """Keep the target's shifts in the order of their kinds."""
    match, kind = matches[target], _role_behind(matches, roles, shift)["kind"]
    place = int64(match["shift_count"])
    if place == MOST_SHIFTS:
        return
    for other in range(place):
        # Two negators around one word are one negation, as in "никаких проблем не было".
        role = _role_behind(matches, roles, match["shifts"][other])
        is_concord = role["kind"] == kind and role["traits"] & ONE_SIDE != 0
        if is_concord or parts_of(match["shifts"][other])[0] == parts_of(shift)[0]:
            return
    while place > 0 and _role_behind(matches, roles, match["shifts"][place - 1])["kind"] > kind:
        match["shifts"][place] = match["shifts"][place - 1]
        place -= 1
    match["shifts"][place] = shift
    match["shift_count"] += 1


@inlined
def _in_reach(earlier: Array, later: Array, reach: int) -> bool:
    if reach == WHOLE_SENTENCE:
        return earlier["sentence"] == later["sentence"]
    if reach == WHOLE_CLAUSE:
        return earlier["clause"] == later["clause"]
    return earlier["span"] == later["span"] and later["first_word"] - earlier["last_word"] <= reach


@subroutine
def _inherit(matches: Array, roles: Array, target: int) -> None:
    """In "crime has not fallen", what acts on "fallen" acts on "crime" too."""
    for place in range(matches[target]["shift_count"]):
        shifter, side = parts_of(matches[target]["shifts"][place])
        if side == BEFORE and roles[matches[shifter]["entry"]]["traits"] & ONE_SIDE:
            for other in range(matches[shifter]["shift_count"]):
                shift = matches[shifter]["shifts"][other]
                if parts_of(shift)[0] > target:
                    _attach(matches, roles, target, shift)
            return


@inlined
def _act(matches: Array, roles: Array, shifter: int, side: int, stop: int) -> bool:
    """Act on the matches in reach, up to `stop` or the next shifter of the kind. Says whether one was for it."""
    own = roles[matches[shifter]["entry"]]
    reach, called_up = own["reaches"][side], own["calls_up"]
    wanted = 1 << RISING if called_up == RISING else 1 << SCORE | 1 << called_up
    has_acted = False
    for target in range(shifter + 1, stop) if side == AFTER else range(shifter - 1, stop, -1):
        role = roles[matches[target]["entry"]]
        if role["kind"] == own["kind"]:
            break
        if not _in_reach(matches[min(shifter, target)], matches[max(shifter, target)], reach):
            break
        if matches[target]["is_face"] and not own["traits"] & ENDS_CLAUSE:
            continue  # "Is it over? :(" is no less sad for being a question
        # Other kinds must also reach what a later shifter may call up, or pass them on to.
        if role["values"] & wanted or (called_up != RISING and (role["values"] or role["traits"] & ONE_SIDE)):
            _attach(matches, roles, target, shift_of(shifter, side))
            has_acted |= role["values"] & wanted != 0
    return has_acted


@inlined
def drop_shifts(matches: Array, roles: Array, target: int, traits_after: int, traits_before: int) -> bool:
    """Take the shifts with these traits, by the side that they act on, off a match. Says whether it had any."""
    match, kept = matches[target], 0
    for place in range(match["shift_count"]):
        shift = match["shifts"][place]
        traits = traits_after if parts_of(shift)[1] == AFTER else traits_before
        match["shifts"][kept] = shift
        kept += _role_behind(matches, roles, shift)["traits"] & traits == 0
    had_any, match["shift_count"] = kept < match["shift_count"], kept
    return had_any


@subroutine
def _settle(matches: Array, roles: Array, answer: int, stop: int) -> None:
    """An answer acts on what its own sentence left open or, if that is nothing, on what the one before did."""
    own = roles[matches[answer]["entry"]]
    earliest = matches[answer]["sentence"] - (own["reaches"][BEFORE] == WHOLE_SENTENCE)
    for target in range(answer - 1, stop, -1):
        match, role = matches[target], roles[matches[target]["entry"]]
        if match["sentence"] < earliest or role["kind"] == own["kind"]:
            break
        if match["sentence"] == matches[answer]["sentence"] and not _in_reach(
            match, matches[answer], own["reaches"][BEFORE]
        ):
            break
        may_be_open = role["values"] and not match["is_face"]
        if may_be_open and drop_shifts(matches, roles, target, int64(DOUBTS_AFTER), int64(DOUBTS_BEFORE)):
            _attach(matches, roles, target, shift_of(answer, int64(BEFORE)))
            earliest, matches[answer]["weight"] = match["sentence"], 0  # its own score gives way


@inlined
def _act_all(matches: Array, roles: Array, first: int, end: int) -> None:
    has_looked_back = has_answers = False
    for at in range(first, end):
        own = roles[matches[at]["entry"]]
        if own["kind"] == NO_KIND:
            continue
        has_acted = own["reaches"][AFTER] > 0 and _act(matches, roles, at, int64(AFTER), end)
        has_answers |= own["traits"] & SETTLES != 0
        is_done = own["traits"] & SETTLES != 0 or (has_acted and own["traits"] & ONE_SIDE != 0)
        if own["reaches"][BEFORE] > 0 and not is_done:
            has_acted |= _act(matches, roles, at, int64(BEFORE), first - 1)
            has_looked_back |= own["traits"] & ONE_SIDE != 0
        if has_acted and own["traits"] & GIVES_WAY:
            matches[at]["weight"] = 0

    # These two need all the other shifts to be in place.
    for at in range(first, end if has_looked_back else first):
        _inherit(matches, roles, at)
    for at in range(first, end if has_answers else first):
        own = roles[matches[at]["entry"]]
        if own["traits"] & SETTLES and own["reaches"][BEFORE] > 0:
            _settle(matches, roles, at, first - 1)


@inlined
def multiplier_for(role: Array, side: int, so_far: float) -> float:
    """What a shifter does to a contribution that stands at `so_far`."""
    return role["multipliers"][side, OF_NEGATIVE if so_far < 0 else OF_POSITIVE]


@inlined
def multiply(matches: Array, roles: Array, at: int) -> None:
    """Set a match's factors and value from its shifts."""
    match = matches[at]
    up, down, value = 1.0, -1.0, int64(SCORE)  # what becomes of a value of 1, and of -1
    for place in range(match["shift_count"]):
        shift = match["shifts"][place]
        role, side = _role_behind(matches, roles, shift), parts_of(shift)[1]
        up *= multiplier_for(role, side, up)
        down *= multiplier_for(role, side, down)
        if value == SCORE and roles[match["entry"]]["values"] >> role["calls_up"] & 1:
            value = role["calls_up"]
    match["factors"][OF_POSITIVE], match["factors"][OF_NEGATIVE], match["value"] = up, -down, value


def room_for_repeats(most_matches: int) -> Array:
    """The table that `_times_seen` fills, for posts with no more matches than this."""
    return np.zeros((2 * slots_for(most_matches), 3), np.int64)


@inlined
def _times_seen(seen: Array, post: int, key: int) -> int:
    """Count one more. A row is a post's number plus 1, a key and a count, so an earlier post's rows count as empty."""
    slot = (key * SCRAMBLE >> 32) & (len(seen) - 1)
    while seen[slot, 0] == post + 1 and seen[slot, 1] != key:
        slot = (slot + 1) & (len(seen) - 1)
    times = seen[slot, 2] + 1 if seen[slot, 0] == post + 1 else 1
    seen[slot, 0], seen[slot, 1], seen[slot, 2] = post + 1, key, times
    return times


@inlined
def _weigh_repeat(match: Array, repeats: float, seen: Array, post: int) -> None:
    """By the usual rule, an entry repeats only where it is shifted alike: "good" is no repeat of "not good"."""
    is_usual = np.isnan(repeats)
    key = int64(match["entry"])
    if is_usual and (match["shift_count"] > 0 or match["weight"] != 1):
        up, down = match["factors"][OF_POSITIVE] * match["weight"], match["factors"][OF_NEGATIVE] * match["weight"]
        key = mix(mix(key << 2 | match["value"], int64(up * FACTOR_STEPS)), int64(down * FACTOR_STEPS))
    times = _times_seen(seen, post, key)
    match["is_first"], match["band_weight"] = times == 1, 1
    if times > 1:
        share = growth(times) - growth(times - 1) if is_usual else repeats
        match["weight"] *= share
        match["band_weight"] = share if is_usual else 0


@kernel_sized_by("matches")
def shift_all(offsets: Array, matches: Array, roles: Array, seen: Array) -> None:
    """Fill in the matches' shifts and factors. `seen` is a hash table of zeros, over twice as long as any post."""
    for post in range(len(offsets) - 1):
        _act_all(matches, roles, offsets[post], offsets[post + 1])
        for at in range(offsets[post], offsets[post + 1]):
            match = matches[unsigned(at)]
            multiply(matches, roles, at)
            _weigh_repeat(match, roles[match["entry"]]["repeats"], seen, post)
            match["factors"][OF_POSITIVE] *= match["weight"]
            match["factors"][OF_NEGATIVE] *= match["weight"]

"""The entries and shifters behind one score."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np

from connote.lexicon.scorer import UNREAD, Score, Scored, Scorer, result_names
from connote.lexicon.shifter_kinds import KIND_NAMES, KINDS, SCORE, VALUE_COLUMNS, rule_name
from connote.lexicon.shifters import BEFORE
from connote.lexicon.shifting import multiplier_for, parts_of
from connote.poles import SENTIMENT, Classes
from connote.runtime.kernels import Array
from connote.text.languages import ENGLISH, WITH_LEXICONS, language_of
from connote.text.tokenizer import Tokens

# Blue and orange stay apart under every common kind of colour blindness.
POSITIVE_COLOUR, NEGATIVE_COLOUR = "#1f6fb2", "#c2570c"


class Shift(NamedTuple):
    """One multiplier of a part, and the entry behind it. `start` and `end` are positions in the explanation's text."""

    rule: str
    multiplier: float
    word: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"× {self.multiplier:.4g} {self.rule}: {self.word}"


class Part(NamedTuple):
    """One matched entry. Its `contribution` is `entry_score` times the multipliers of its `shifts`, rounded."""

    word: str
    pos: str
    start: int
    end: int
    entry_score: float  # or its potential, or its value when rising, if a shifter called that up
    rules: tuple[str, ...]  # those of its shifts
    contribution: float
    band: float  # what it adds to the neutral band
    shifts: tuple[Shift, ...]

    @property
    def derivation(self) -> str:
        return " ".join((f"{self.entry_score:+g}", *map(str, self.shifts)))


@dataclass(frozen=True)
class Explanation:
    """What `explain` returns: a text's result, and the `parts` whose contributions add up to its score."""

    text: str  # as it was read: without markup
    label: str | None
    score: float
    positive: float
    negative: float
    band: float
    parts: tuple[Part, ...]
    p_negative: float | None
    p_neutral: float | None
    p_positive: float | None
    valence: float | None
    language: str  # the code of the one that it was read in
    target: tuple[str, ...] = ()  # its names, if only what is said of one counts
    classes: Classes = SENTIMENT  # here `positive` and `negative` stand for their high and low poles

    def as_dict(self) -> dict[str, Any]:
        """In the types that JSON has, and with the columns' names that `score` gives."""
        parts = [part._asdict() | {"shifts": [shift._asdict() for shift in part.shifts]} for part in self.parts]
        names = result_names(self.classes)
        fields = {name: value for name, value in vars(self).items() if name in names or name not in Score._fields}
        del fields["classes"]
        return {names.get(name, name): value for name, value in fields.items()} | {"parts": parts}

    def pieces(self) -> Iterator[tuple[str, Part | None]]:
        """The text, cut up around the parts that add something."""
        at = 0
        for part in self.parts:
            if part.contribution:
                start = max(at, part.start)  # the words of one hashtag share their place
                yield self.text[at:start], None
                yield self.text[start : part.end], part
                at = max(at, part.end)
        yield self.text[at:], None

    def verdict(self) -> str:
        if self.label is None and self.text and self.language not in WITH_LEXICONS and not self.band:
            return f"no label: the text is in {language_of(self.language).name}, which has no bundled lexicon"
        if self.label is None and self.target:
            return f"no label: the text doesn't name {' or '.join(self.target)}"
        if self.label is None:
            return "no label: the text is empty, or in a script that this lexicon doesn't cover"
        sums = f"{self.positive:+g} and {self.negative:+g}"
        if self.classes.is_one_sided:
            score = f"score {self.score:+g} ({sums}; the threshold is {self.band:.2f})"
            score += f", probability of {self.classes.positive} {self.valence:.2f}"
        else:
            score = f"score {self.score:+g} ({sums}; the neutral band ends at {self.band:.2f})"
            score += f", valence {self.valence:+.2f}"
        read_as = "" if self.language == ENGLISH.code else f", read as {language_of(self.language).name}"
        toward = f" toward {self.target[0]}" if self.target else ""
        return f"{self.label}{toward}, {score}{read_as}"

    def _named(self, part: Part) -> str:
        """An entry, and what was written where that differs."""
        written = self.text[part.start : part.end]
        return part.word if written.casefold() == part.word.casefold() else f'{part.word} in "{written}"'

    def __repr__(self) -> str:
        lines = [
            f"{part.contribution:+8.4f}  {self._named(part)}" + (f"  ({part.derivation})" if part.shifts else "")
            for part in self.parts
            if part.entry_score
        ]
        widening = ", ".join(f"{part.word} {part.band:+.3g}" for part in self.parts if part.band)
        return "\n".join([self.verdict(), *lines, *[f"    band  {widening}"] * bool(widening)])

    def _repr_html_(self) -> str:
        def marked(piece: str, part: Part | None) -> str:
            if part is None:
                return escape(piece)
            colour = POSITIVE_COLOUR if part.contribution > 0 else NEGATIVE_COLOUR
            title = escape(f"{part.word} {part.derivation}")
            return (
                f'<span title="{title}" style="background:{colour}22;border-bottom:2px solid {colour}">'
                f"{escape(piece)}<sub> {part.contribution:+.2f}</sub></span>"
            )

        text = "".join(marked(*pair) for pair in self.pieces())
        return f'<p class="tex2jax_ignore" style="white-space:pre-wrap">{text}</p><p>{escape(self.verdict())}</p>'


class _Place(NamedTuple):
    word: str
    start: int
    end: int


def _shifts(
    records: Array, at: int, value: float, places: list[_Place], scorer: Scorer, weighed_as: str
) -> Iterator[Shift]:
    """The multipliers of one match, in the order in which they act on its `value`. The last is its own weight."""
    match = records[at]
    for shift in match["shifts"][: match["shift_count"]].tolist():
        shifter, side = parts_of(shift)
        role = scorer.matcher.roles[records[shifter]["entry"]]
        multiplier = float(multiplier_for(role, side, value))
        value *= multiplier
        if multiplier != 1 or KINDS[KIND_NAMES[role["kind"]]].calls_up != SCORE:
            yield Shift(rule_name(KIND_NAMES[role["kind"]], is_before=side == BEFORE), multiplier, *places[shifter])
    if match["weight"] != 1:
        yield Shift(weighed_as if match["weight"] else "used as a shifter", float(match["weight"]), *places[at])


def unread(text: str, language: str) -> Explanation:
    """Of a text in a language that has no lexicon."""
    result = {name: value for name, value in UNREAD._asdict().items() if name != "matched"}
    return Explanation(text=text, language=language, band=0.0, parts=(), **result)


def explanation_of(text: str, words: Tokens, scored: Scored, scorer: Scorer, target: tuple[str, ...]) -> Explanation:
    """`words` and `scored` are those of `text` alone."""
    matches, contributions, totals = scored
    weighed_as = "weighted by distance" if target else "repeated"
    entries = scorer.entries[np.ascontiguousarray(matches.entries)]
    starts, ends = matches.spans(words)
    places = list(map(_Place, entries["word"], starts.tolist(), ends.tolist()))

    parts = []
    for at, (match, entry) in enumerate(zip(matches.records, entries.iter_rows(named=True), strict=True)):
        value, band = entry[VALUE_COLUMNS[match["value"]]], entry["band"] * float(match["band_weight"])
        if entry["shifter"] and not value and not band:
            continue
        shifts = tuple(_shifts(matches.records, at, value, places, scorer, weighed_as)) if value else ()
        rules = tuple(shift.rule for shift in shifts)
        word, start, end = places[at]
        parts.append(Part(word, entry["pos"], start, end, value, rules, float(contributions[at]), band, shifts))

    result = scorer.as_score(totals)._asdict()
    del result["matched"]
    return Explanation(
        text=text,
        language=scorer.language.code,
        band=totals["band"].item(),
        parts=tuple(parts),
        target=target,
        classes=scorer.classes,
        **result,
    )

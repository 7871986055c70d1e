"""The entries and rules behind one score."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import polars as pl

from connote.lexicon.scorer import Scorer
from connote.text.tokenizer import Tokens

# Blue and orange stay apart under every common kind of colour blindness.
POSITIVE_COLOUR, NEGATIVE_COLOUR = "#1f6fb2", "#c2570c"


class Part(NamedTuple):
    """One matched entry. `start` and `end` are positions in the explanation's text."""

    word: str
    pos: str
    start: int
    end: int
    entry_score: float
    rules: tuple[str, ...]
    contribution: float
    band: float  # what it adds to the neutral band


@dataclass(frozen=True)
class Explanation:
    text: str  # as it was read: without markup
    label: str | None
    score: float
    positive: float
    negative: float
    band: float
    parts: tuple[Part, ...]

    def pieces(self) -> Iterator[tuple[str, Part | None]]:
        """The text, cut up around the parts that add something."""
        at = 0
        for part in self.parts:
            if part.contribution:
                yield self.text[at : part.start], None
                yield self.text[part.start : part.end], part
                at = part.end
        yield self.text[at:], None

    def verdict(self) -> str:
        if self.label is None:
            return "no label: the text is empty, or in a script that this lexicon doesn't cover"
        sums = f"{self.positive:+g} and {self.negative:+g}"
        return f"{self.label}, score {self.score:+g} ({sums}; the neutral band ends at {self.band:.2f})"

    def __repr__(self) -> str:
        lines = [
            f"{part.contribution:+8.4f}  {part.word}"
            + (f"  ({part.entry_score:+g}, {', '.join(part.rules)})" if part.rules else "")
            for part in self.parts
            if part.entry_score
        ]
        widening = ", ".join(f"{part.word} {part.band:+g}" for part in self.parts if part.band)
        return "\n".join([self.verdict(), *lines, *[f"    band  {widening}"] * bool(widening)])

    def _repr_html_(self) -> str:
        def marked(piece: str, part: Part | None) -> str:
            if part is None:
                return escape(piece)
            colour = POSITIVE_COLOUR if part.contribution > 0 else NEGATIVE_COLOUR
            title = escape(", ".join((f"{part.word} {part.entry_score:+g}", *part.rules)))
            return (
                f'<span title="{title}" style="background:{colour}22;border-bottom:2px solid {colour}">'
                f"{escape(piece)}<sub> {part.contribution:+.2f}</sub></span>"
            )

        text = "".join(marked(*pair) for pair in self.pieces())
        return f'<p class="tex2jax_ignore" style="white-space:pre-wrap">{text}</p><p>{escape(self.verdict())}</p>'


def explanation_of(text: str, tokens: Tokens, entries: pl.DataFrame, scorer: Scorer) -> Explanation:
    """`tokens` are those of `text` alone, and `entries` the scorer's."""
    matches, contributions, totals = scorer.score_tokens(tokens)
    starts, ends = matches.spans(tokens)
    is_first = matches.is_first
    matched = entries.select("word", "pos", "score", "band")[matches.entries]
    parts = tuple(
        Part(
            word=word,
            pos=pos,
            start=int(starts[k]),
            end=int(ends[k]),
            entry_score=score,
            rules=scorer.rules.names_of(matches.rule_bits[k]),
            contribution=float(contributions[k]),
            band=band if is_first[k] else 0.0,
        )
        for k, (word, pos, score, band) in enumerate(matched.iter_rows())
    )
    result = scorer.as_score(totals)
    return Explanation(text, result.label, result.score, result.positive, result.negative, totals["band"].item(), parts)

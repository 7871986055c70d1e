"""Score posts toward their targets."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.lexicon.by_language import Piece
from connote.lexicon.matcher import Matches
from connote.lexicon.scorer import Scored, Scorer, unlabelled
from connote.lexicon.shifting import MATCH
from connote.lexicon.toward.mentions import ANY_POST, NAME, Names, find_mentions, names_of, with_handles
from connote.lexicon.toward.passages import Passages, passages_of
from connote.lexicon.toward.weights import coefficients, features_of, weigh
from connote.runtime.kernels import Array
from connote.text.language import Language
from connote.text.morphology import Analysed
from connote.text.tokenizer import Tokens

LONGEST_CELL = 1000  # letters
TargetNames = str | Iterable[str] | None


class Toward(NamedTuple):
    """What the user asked for: the names of one target, or the column that has each post's."""

    names: tuple[str, ...] = ()
    column: str | None = None

    def __str__(self) -> str:
        return f"the target in {self.column!r}" if self.column else " or ".join(map(repr, self.names))


def toward_of(target: TargetNames, column: str | None = None) -> Toward | None:
    if target is None:
        return Toward(column=column) if column else None
    if column:
        raise ConnoteError("give either --target or --target-column")
    names = target.split(",") if isinstance(target, str) else list(target) if isinstance(target, Iterable) else []
    if not all(isinstance(name, str) for name in names) or not any(name.strip() for name in names):
        raise ConnoteError(f"target is {reprlib.repr(target)}; give its names, as in 'battery,battery life'")
    return Toward(tuple(name.strip() for name in names if name.strip()))


class Targets:
    """Those of a batch of posts. `scopes` has each post's."""

    def __init__(self, texts: pl.Series, names_in: Callable[[Language], Names], scopes: Array) -> None:
        self.texts, self._names_in, self._scopes = texts, names_in, scopes
        self._by_language: dict[str, tuple[Names, Array]] = {}

    @classmethod
    def shared(cls, texts: pl.Series, targets: tuple[tuple[str, ...], ...]) -> "Targets":
        """The same for every post, each with its names."""
        return cls(texts, partial(_shared_names, targets), np.full(len(texts), ANY_POST, np.int64))

    @classmethod
    def by_post(cls, texts: pl.Series, cells: pl.Series) -> "Targets":
        """A cell is one name, and so is each of its parts between commas."""
        cells = cells.fill_null("").str.slice(0, LONGEST_CELL)
        table = pl.DataFrame({"name": cells, "scope": cells.rank("dense").cast(pl.Int64), "target": 0})
        whole = table.unique("scope")
        parts = whole.filter(NAME.str.contains(",")).with_columns(NAME.str.split(",")).explode("name")
        names = pl.concat([whole, parts]).with_columns(NAME.str.strip_chars())
        return cls(texts, partial(names_of, names), table["scope"].to_numpy().copy())

    def mentions(self, language: Language, text: Analysed, rows: Array) -> Array:
        """`text` holds these rows of the batch."""
        if language.code not in self._by_language:
            names = self._names_in(language)
            found = self.texts.str.contains_any(pl.lit(names.handles).implode(), ascii_case_insensitive=True)
            self._by_language[language.code] = names, found.fill_null(False).to_numpy()
        names, holds_handle = self._by_language[language.code]
        words = text.words
        if holds_handle[rows].any():
            words = with_handles(words, self.texts.gather(rows), holds_handle[rows])
        return find_mentions(names, words, self._scopes[rows])

    def scored_in(self, piece: Piece) -> Iterator[tuple[Tokens, Array, Scored]]:
        """As `scored_passages`, after the piece's words."""
        text = piece.scorer.analyse(piece.tokens)
        mentions = self.mentions(piece.scorer.language, text, piece.rows)
        for firsts, scored in scored_passages(piece.scorer, text, mentions[piece.is_own[mentions["post"]]]):
            yield text.words, firsts, scored


@lru_cache(maxsize=64)
def _shared_names(targets: tuple[tuple[str, ...], ...], language: Language) -> Names:
    rows = [(name, target, ANY_POST) for target, names in enumerate(targets) for name in names]
    return names_of(
        pl.DataFrame(rows, {"name": pl.String, "target": pl.Int32, "scope": pl.Int64}, orient="row"), language
    )


def described_passages(scorer: Scorer, text: Analysed, mentions: Array) -> Iterator[tuple[Passages, Matches, Array]]:
    """Each run of passages, its matches, and their features."""
    for passages in passages_of(scorer.matcher.keyed(text), mentions):

        def tags_of(wanted: Array, sources: Array = passages.text.spellings) -> Array:
            in_text = np.zeros(len(text.words.keys), np.bool_)
            in_text[sources[wanted]] = True
            return scorer.language.word_tags(text, in_text)[sources]

        matches = scorer.matcher.match(passages.text, tags_of)
        yield passages, matches, features_of(passages.text, matches, scorer.matcher.roles, scorer.values)


def scored_passages(scorer: Scorer, text: Analysed, mentions: Array) -> Iterator[tuple[Array, Scored]]:
    """For each run of passages, the first mention of each, and their scores. The matches point to `text.words`."""
    for passages, matches, features in described_passages(scorer, text, mentions):
        weigh(matches.records, features, coefficients())
        matches.records["start"] = passages.text.spellings[matches.starts]
        yield passages.mentions, scorer.add_up(passages.offsets, matches)


def scored_toward(scorer: Scorer, text: Analysed, as_typed: str, toward: Toward) -> Scored:
    """Of a single post."""
    mentions = Targets.shared(pl.Series([as_typed]), (toward.names,)).mentions(scorer.language, text, np.arange(1))
    unnamed = Scored(Matches(np.zeros(2, np.int64), np.empty(0, MATCH)), np.empty(0), unlabelled(1))
    return next((scored for _, scored in scored_passages(scorer, text, mentions)), unnamed)

"""The Lexicon: a table of entries that scores and explains text."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from html import escape
from typing import Any

import polars as pl

from connote.corpus.columns import Request
from connote.corpus.markup import clean
from connote.corpus.objects import as_text, to_pandas
from connote.corpus.sources import Source, like_input, paths_of, sources_of
from connote.corpus.tally import LONGEST_POST, MB, Tally
from connote.corpus.writing import write_frames
from connote.errors import ConnoteError
from connote.lexicon import rules
from connote.lexicon.corrections import corrected, read_corrections
from connote.lexicon.explanation import Explanation, Part
from connote.lexicon.exports import export_table
from connote.lexicon.scorer import UNITS, Score, Scorer, as_score
from connote.lexicon.scoring import score_frames
from connote.lexicon.storage import write_lexicon
from connote.lexicon.table import rounded
from connote.runtime.files import PathLike, check_output
from connote.runtime.forks import Resident, fork_safe
from connote.settings import Reading
from connote.text.languages import language_of
from connote.text.tags import ANY, SPELLINGS
from connote.text.tokenizer import Tokens, tokenize_one
from connote.text.words import normalised


def _sources(posts: Any) -> list[Source]:
    try:
        return sources_of(posts)
    except ConnoteError as error:
        is_text = isinstance(posts, str) and " " in posts and "no such file" in str(error)
        raise ConnoteError(f"{error}; to score one text, use score_text (--text)") if is_text else error from None


def _one_text(text: Any) -> str:
    """Any kind of missing value is an empty text."""
    if not isinstance(text, str):
        if hasattr(text, "__len__") or as_text(text) is not None:
            raise ConnoteError(f"expected one text, not {type(text).__name__}; `score` takes many")
        return ""
    if len(text) > LONGEST_POST:
        raise ConnoteError(f"the text is over the limit of {LONGEST_POST // MB} MB; split it")
    return text


class Lexicon(Resident):
    """Made by `connote.build` or `connote.load`. `table` holds the entries, and `card` how they were made."""

    def __init__(self, table: pl.DataFrame, card: dict[str, Any] | None = None) -> None:
        if table.is_empty():
            raise ConnoteError("a lexicon needs at least one entry")
        self.table, self.card = table, card or {}
        self.changes: pl.DataFrame | None = None  # set by `connote.update`
        self.language: str = table["language"][0]

    @cached_property
    def scorer(self) -> Scorer:
        return self._new_scorer()

    @fork_safe
    def _new_scorer(self) -> Scorer:
        return Scorer(self.table, language_of(self.language))

    @fork_safe
    def score(self, posts: Any, *, keep: Sequence[str] = (), scheduler: Any = None, **reading: Any) -> Any:
        """One row for each post, in order. `posts` is a path, texts or a table; for one text, see `score_text`.

        The result is a polars frame or, for pandas input, a pandas frame with the same index.
        """
        sources, tally = _sources(posts), Tally()
        scores = pl.concat(self._frames(sources, keep, scheduler, reading, tally))
        tally.warn_of_damage()
        return like_input(scores, sources)

    @fork_safe
    def score_to(
        self, posts: Any, output: PathLike | None, *, keep: Sequence[str] = (), scheduler: Any = None, **reading: Any
    ) -> Tally:
        """As `score`, but into a file (or standard output) and in bounded memory. Returns what was read."""
        sources, tally = _sources(posts), Tally()
        if output is not None:
            check_output(output, paths_of(sources))
        write_frames(self._frames(sources, keep, scheduler, reading, tally), output)
        tally.warn_of_damage()
        return tally

    def _frames(
        self, sources: list[Source], keep: Sequence[str], scheduler: Any, reading: dict[str, Any], tally: Tally
    ) -> Iterator[pl.DataFrame]:
        request = Request(Reading.only(reading), keep=(keep,) if isinstance(keep, str) else tuple(dict.fromkeys(keep)))
        return score_frames(self.scorer, sources, request, tally, scheduler)

    def _tokens(self, text: str | None) -> Tokens:
        return tokenize_one(_one_text(text), brackets=self.scorer.language.brackets)

    def score_text(self, text: str | None) -> Score:
        """One text's label, score, two sums and number of matches, with no data frame."""
        # Only rewriting words needs polars, so most lexicons score in a forked process at full speed.
        return self._score_text_safely(text) if self.scorer.matcher.rewrites else self._score_text(text)

    def _score_text(self, text: str | None) -> Score:
        return as_score(self.scorer.run(self._tokens(text))[2][0])

    @fork_safe
    def _score_text_safely(self, text: str | None) -> Score:
        return self._score_text(text)

    @fork_safe
    def explain(self, text: str) -> Explanation:
        """The entries and rules behind a text's score. Their contributions add up to it."""
        tokens = self._tokens(text)
        matches, each, totals = self.scorer.run(tokens)
        entries = self.table.select("word", "pos", "score", "band")[matches.entries].iter_rows()
        starts, ends = tokens.spans[matches.starts, 0], tokens.spans[matches.starts + matches.lengths - 1, 1]
        details = zip(entries, starts.tolist(), ends.tolist(), matches.rules.tolist(), each.tolist(), strict=True)
        parts = tuple(
            Part(word, pos, start, end, score, rules.names_of(bits), units / UNITS, band * (not bits & rules.REPEATED))
            for (word, pos, score, band), start, end, bits, units in details
        )
        seen = clean(pl.Series([as_text(text) if len(tokens.keys) else ""]))[0]
        return Explanation(seen, *as_score(totals[0])[:4], int(totals[0, 4]) / UNITS, parts)

    @fork_safe
    def correct(self, corrections: Any) -> "Lexicon":
        """A copy with corrections applied. Pass them to `build` instead to have them teach other words too."""
        language = language_of(self.language)
        fixes = read_corrections(corrections, language)
        return Lexicon(rounded(corrected(self.table, fixes, language)) if len(fixes) else self.table, self.card)

    @fork_safe
    def save(self, path: PathLike) -> None:
        """Write the table, and the card beside it."""
        write_lexicon(self.table, self.card, path)

    @fork_safe
    def export(self, path: PathLike, format: str) -> dict[str, int]:
        """Write vader, afinn, liwc or sentiwordnet. Returns how many entries were left out, by reason."""
        left_out = export_table(self.table, path, format)
        if language_of(self.language).has_lemmas:
            warnings.warn("the entries are lemmas, so lemmatise texts before another tool scores them", stacklevel=2)
        return left_out

    @fork_safe
    def top(self, count: int = 10) -> pl.DataFrame:
        """The most telling entries of each sign: strong, and common in the corpus."""
        weight = pl.col("score").abs() * (pl.col("count") + 1).log1p()
        ranked = self.table.filter(pl.col("label") != "neutral").sort(weight, descending=True, maintain_order=True)
        return pl.concat(ranked.filter(label=label).head(count) for label in ("positive", "negative"))

    def to_polars(self) -> pl.DataFrame:
        return self.table.clone()

    @fork_safe
    def to_pandas(self) -> Any:
        return to_pandas(self.table)

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        ordered = self.table.with_row_index().sort(pl.col("pos") != ANY, -pl.col("count"), maintain_order=True)
        for row, word in ordered.select("index", "word").iter_rows():
            rows.setdefault(word, []).append(row)
        return rows

    @fork_safe
    def get(self, word: str, pos: str | None = None) -> dict[str, Any] | None:
        """A word's entry, however it is spelled. Without `pos`: its entry for any tag, else its commonest."""
        if word not in self._rows:
            word = normalised(pl.Series([as_text(word)]), language_of(self.language))[0]
        entries = [self.table.row(row, named=True) for row in self._rows.get(word, [])]
        if pos is not None:
            entries = [entry for entry in reversed(entries) if entry["pos"] in (SPELLINGS.get(pos.lower()), ANY)]
        return entries[0] if entries else None

    def __getitem__(self, word: str) -> dict[str, Any]:
        if not isinstance(word, str) or (entry := self.get(word)) is None:
            raise KeyError(word)
        return entry

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.get(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.table["word"])

    def __len__(self) -> int:
        return len(self.table)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.table, self.card), {"changes": self.changes}

    @fork_safe
    def __repr__(self) -> str:
        counts = ", ".join(f"{n:,} {label}" for label, n in self.table["label"].value_counts().sort("label").rows())
        return f"<Lexicon of {len(self):,} entries ({self.language}): {counts}>"

    @fork_safe
    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{escape(word)}</td><td>{escape(pos)}</td><td>{score:+.2f}</td><td>{count:,}</td></tr>"
            for word, pos, score, count in self.top().select("word", "pos", "score", "count").iter_rows()
        )
        head = "<tr><th>word</th><th>pos</th><th>score</th><th>count</th></tr>"
        return f'<p>{escape(repr(self)[1:-1])}</p><table class="tex2jax_ignore">{head}{rows}</table>'

"""The Lexicon: a table of entries that scores and explains text."""

from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape
from typing import Any

import polars as pl

from connote.errors import ConnoteError, warn
from connote.io.lexicons.exports import export_tables
from connote.io.lexicons.pole_names import in_pole_names
from connote.io.objects import as_text, to_pandas
from connote.io.tally import LONGEST_POST, MB
from connote.lexicon.by_language import AnyScorer
from connote.lexicon.correction_files import read_corrections
from connote.lexicon.corrections import corrected
from connote.lexicon.entries import (
    completed,
    first_of_each_pole,
    most_telling_first,
    rounded,
    with_exact_words,
)
from connote.lexicon.explanation import Explanation, explanation_of
from connote.lexicon.ignoring import ignored_words, without_words
from connote.lexicon.panel import Member, Panel
from connote.lexicon.scorer import LONGEST_QUICK_TEXT, OWN_LANGUAGE, Score, Scored, Scorer
from connote.lexicon.scoring_calls import ScoresPosts
from connote.lexicon.storage import write_lexicon
from connote.lexicon.toward.scoring import TargetNames, Toward, scored_toward, toward_of
from connote.runtime.files import PathLike
from connote.runtime.forks import fork_safe
from connote.schema import ANY, ENTRY_COLUMNS, classes_in, on_dimension
from connote.text.language import Language
from connote.text.languages import language_of
from connote.text.markup import clean
from connote.text.tags import SPELLINGS
from connote.text.tokenizer import Tokens, composed_utf8, tokenize_one

TEXTS_OF_A_LOOP = 100  # after so many calls of `score_text`, a kernel of its own is worth compiling


def one_text(text: Any) -> str:
    """Any kind of missing value is an empty text."""
    if not isinstance(text, str):
        if hasattr(text, "__len__") or as_text(text) is not None:
            raise ConnoteError(f"expected one text, not {type(text).__name__}; `score` takes many")
        return ""
    if len(text) > LONGEST_POST:
        raise ConnoteError(f"the text is over the limit of {LONGEST_POST // MB} MB; split it")
    return text


class Lexicon(ScoresPosts):
    """A table of entries that scores and explains text. `connote.build` and `connote.load` make one.

    Attributes:
        table: The entries, as a polars frame. docs/reference/lexicon.md describes its columns.
        card: How they were made, and how good they were on held-out data.
        language: The code of the language whose texts it reads.
        classes: The names of the labels that it gives.
        changes: After `connote.update`, the entries that entered or changed class.

    Example:
        >>> import connote
        >>> lexicon = connote.load({"good": "positive", "bad": "negative"})
        >>> len(lexicon), "GOOD" in lexicon, lexicon["bad"]["score"], lexicon.to_pandas().shape
        (2, True, -1.5, (2, 22))
    """

    recognises_languages = False

    def __init__(self, table: pl.DataFrame, card: dict[str, Any] | None = None) -> None:
        """`table` becomes `entries`, in which the classes are those of CLASSES, whatever the dimension."""
        if table.is_empty():
            raise ConnoteError("a lexicon needs at least one entry")
        self.language: str = table["language"][0]
        # A forked process, which unpickles whole tables, can't run polars' queries.
        is_whole = set(ENTRY_COLUMNS) <= set(table.columns)
        self.entries, self.card = table if is_whole else completed(table, language_of(self.language)), card or {}
        self.classes = classes_in(table)
        self.changes: pl.DataFrame | None = None
        self._texts_scored = 0
        self._one_text_kernel: Callable[[bytes], Any] | None = None

    @cached_property
    def table(self) -> pl.DataFrame:
        return self.entries if self.classes.is_sentiment else self._in_pole_names()

    @fork_safe
    def _in_pole_names(self) -> pl.DataFrame:
        return in_pole_names(self.entries)

    def with_table(self, table: pl.DataFrame) -> "Lexicon":
        """A lexicon of other entries, with this one's card and classes."""
        return Lexicon(on_dimension(table, self.classes), self.card)

    @fork_safe
    def without(self, words: list[str]) -> "Lexicon":
        """A lexicon in which these words, as someone typed them, get no score."""
        if not words:
            return self
        return self.with_table(without_words(self.entries, ignored_words(words, self._spoken), self._spoken))

    @cached_property
    def _spoken(self) -> Language:
        return with_exact_words(language_of(self.language), self.entries)

    @cached_property
    def batch_scorer(self) -> AnyScorer:
        return self.scorer

    @cached_property
    def panel(self) -> Panel:
        return Panel((Member(self.batch_scorer),))

    @cached_property
    def scorer(self) -> Scorer:
        return self._new_scorer()

    @fork_safe
    def _new_scorer(self) -> Scorer:
        return Scorer(self.entries, language_of(self.language))

    def _tokens(self, text: str | None) -> Tokens:
        return tokenize_one(one_text(text), self.scorer.language.conventions)

    def score_text(self, text: str | None, *, target: TargetNames = None) -> Score:
        """Score one text, with no data frame.

        Args:
            text: A post. A missing value counts as an empty one.
            target: Count only what is said of this: its names, in a list or with commas between them.

        Returns:
            The fields that `score` gives for a post.

        Example:
            >>> import connote
            >>> connote.load({"good": "positive"}).score_text("very good")[:5]
            ('positive', 1.95, 1.95, 0.0, 1)
        """
        if self._one_text_kernel and target is None and type(text) is str and len(text) <= LONGEST_QUICK_TEXT:
            language, label, numbers = self._one_text_kernel(composed_utf8(text))
            if language == OWN_LANGUAGE:
                return self.scorer.score_of(label, numbers)
            return self._score_in_other_language(text, language)
        if self._texts_scored == TEXTS_OF_A_LOOP:
            from connote.lexicon.one_text import one_text_kernel  # it loads Numba

            self._one_text_kernel = one_text_kernel(self.scorer, recognises=self.recognises_languages)
        self._texts_scored += 1
        return self._score_text_by_steps(text, target)

    def _score_in_other_language(self, text: str, column: int) -> Score:
        """For a lexicon that `recognises_languages`. The `column` is the language's in the model."""
        raise NotImplementedError

    def _score_text_by_steps(self, text: str | None, target: TargetNames) -> Score:
        # Only wildcards and targets need polars, so most texts are scored in a forked process at full speed.
        if self.scorer.matcher.has_wildcards or target is not None:
            return self._score_text_safely(text, toward_of(target))
        return self.scorer.as_score(self.scorer.score_tokens(self._tokens(text)).totals)

    @fork_safe
    def _score_text_safely(self, text: str | None, toward: Toward | None) -> Score:
        return self.scorer.as_score(self._scored(text, toward)[1].totals)

    def _scored(self, text: str | None, toward: Toward | None) -> tuple[Tokens, Scored]:
        """And the words that the matches point to."""
        analysed = self.scorer.language.analyse(self._tokens(text))
        if toward is None:
            return analysed.words, self.scorer.score_words(analysed)
        return analysed.words, scored_toward(self.scorer, analysed, as_text(text) or "", toward)

    @fork_safe
    def explain(self, text: str, *, target: TargetNames = None) -> Explanation:
        """Show the entries and shifters behind a text's score.

        Args:
            text: A post.
            target: Count only what is said of this: its names, in a list or with commas between them.

        Returns:
            Its label and sums, and `parts`, whose contributions add up to its score.

        Example:
            >>> import connote
            >>> (part,) = connote.load({"good": "positive"}).explain("not good").parts
            >>> part.word, part.rules, part.contribution
            ('good', ('negated',), -0.75)
            >>> part.shifts
            (Shift(rule='negated', multiplier=-0.5, word='not', start=0, end=3),)
        """
        words, scored = self._scored(text, toward := toward_of(target))
        as_read = clean(pl.Series([as_text(text) if len(words.keys) else ""]))[0]
        return explanation_of(as_read, words, scored, self.scorer, toward.names if toward else ())

    @fork_safe
    def correct(self, corrections: Any) -> "Lexicon":
        """Apply corrections. Each changes its own entry, and removes the phrases that hold it.

        Args:
            corrections: A file or table with `word` and `label` or `score`, or a dict. The label "remove" deletes,
                and a kind of shifter, such as "negator", makes the word one.

        Returns:
            A corrected copy.

        Example:
            >>> import connote
            >>> connote.load().correct({"sick": "positive"})["sick"]["score"]
            1.5
        """
        fixes = read_corrections(corrections, self._spoken, self.classes)
        return self.with_table(rounded(corrected(self.entries, fixes, self._spoken)) if len(fixes) else self.entries)

    @fork_safe
    def save(self, path: PathLike) -> None:
        """Write the table, and its card beside it as NAME.card.json.

        Args:
            path: A file, whose extension picks the format.

        Example:
            >>> import connote
            >>> connote.load({"good": "positive"}).save("small.tsv")
            >>> list(connote.load("small.tsv"))
            ['good']
        """
        write_lexicon(self.table, self.card, path)

    @fork_safe
    def export(self, path: PathLike, format: str) -> dict[str, int]:
        """Write the entries for another tool, which applies its own rules.

        Args:
            path: The file to write.
            format: "vader", "afinn", "liwc" or "sentiwordnet".

        Returns:
            How many entries the format has no place for, by reason.

        Example:
            >>> import connote
            >>> connote.load({"good": "positive", "fed up": "negative"}).export("vader.txt", "vader")
            {'phrases': 1}
        """
        left_out = export_tables([self.entries], path, format)
        if self._spoken.morphology is not None:
            warn("the entries are lemmas, so lemmatise texts before another tool scores them")
        return left_out

    @fork_safe
    def top(self, count: int = 10) -> pl.DataFrame:
        """Find the most telling entries: strong, and common in the corpus.

        Args:
            count: How many of each sign.

        Returns:
            Rows of `table`, those of the high pole first.

        Example:
            >>> import connote
            >>> connote.load({"fine": 1, "superb": 3, "poor": -2}).top(1)["word"].to_list()
            ['superb', 'poor']
        """
        return in_pole_names(first_of_each_pole(most_telling_first(self.entries), count))

    def to_polars(self) -> pl.DataFrame:
        """Return the entries as a polars frame: a copy of `table`."""
        return self.table.clone()

    @fork_safe
    def to_pandas(self) -> Any:
        """Return the entries as a pandas frame, with the columns of `table`."""
        return to_pandas(self.table)

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        ordered = self.entries.with_row_index().sort(pl.col("pos") != ANY, -pl.col("count"), maintain_order=True)
        for row, word in ordered.select("index", "word").iter_rows():
            rows.setdefault(word, []).append(row)
        return rows

    @fork_safe
    def get(self, word: str, pos: str | None = None) -> dict[str, Any] | None:
        """Look up an entry.

        Args:
            word: A word or phrase, however it is spelled.
            pos: A part of speech. Without one: the word's entry for any, else its commonest.

        Returns:
            The entry's row, or None.

        Example:
            >>> import connote
            >>> connote.load({"good": "positive"}).get("GOOD")["label"]
            'positive'
        """
        if word not in self._rows:
            word = self._spoken.normalised(pl.Series([as_text(word)]))[0]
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
        return iter(self.entries["word"])

    def __len__(self) -> int:
        return len(self.entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.entries, self.card), {"changes": self.changes}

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

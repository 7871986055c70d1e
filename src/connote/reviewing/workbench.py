"""What a served page can ask for. Every score comes from the one scorer, with the saved corrections applied."""

import base64
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from connote.analysis.comparison import figures_of, for_ranking, gain_of
from connote.errors import ConnoteError
from connote.lexicon.correction_files import as_rows
from connote.lexicon.correction_record import CARD_KEYS, KEY, changed_entries, record_of
from connote.lexicon.corrections import corrected
from connote.lexicon.entries import respelled, rounded
from connote.lexicon.explanation import Explanation
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.scorer import Scorer
from connote.report.lexicon_page import largest_score
from connote.reviewing.opening import Opened
from connote.reviewing.saved_corrections import Lines, Row, SavedCorrections
from connote.runtime.kernels import Array
from connote.schema import CLASSES, NEUTRAL, NO_CLASS, on_dimension

LONGEST_TEXT = 10_000  # letters


def _shown(explanation: Explanation) -> dict[str, Any]:
    """Cut up here, since a browser counts letters differently."""
    parts = [part for part in explanation.parts if part.entry_score]
    return {
        "label": explanation.label and CLASSES[explanation.classes.index(explanation.label)],
        "score": explanation.score,
        "band": explanation.band,
        "verdict": explanation.verdict(),
        "pieces": [(piece, part and part.contribution) for piece, part in explanation.pieces()],
        "parts": [(part.word, part.pos, part.contribution, part.derivation) for part in parts],
    }


class Workbench:
    """`output` is where the corrected lexicon goes after each change, if anywhere."""

    def __init__(self, opened: Opened, path: Path, output: Path | None) -> None:
        self._opened, self._output = opened, output
        self._original, earlier = opened.subject.lexicon, opened.subject.corrections
        self._language = self._original.scorer.language
        self._saved = SavedCorrections(path, as_rows(earlier), self._language, self._original.classes)
        self._corrections, self._lexicon = earlier, self._original
        self._written: Lexicon | None = None
        self._apply(self._saved.read())
        self._write_output()

    @property
    def requests(self) -> dict[str, Callable[..., Any]]:
        """Each takes the fields of a JSON object, and gives what JSON can hold."""
        return {each.__name__: each for each in (self.change, self.parse, self.explain, self.search, self.measure)}

    def _apply(self, lines: Lines) -> None:
        if not lines.corrections.equals(self._corrections):
            uncorrected = self._opened.uncorrected
            table = rounded(corrected(uncorrected, lines.corrections, self._language))
            card = {name: value for name, value in self._original.card.items() if name not in CARD_KEYS}
            lexicon = self._original.with_table(table)
            lexicon.card = card | record_of(uncorrected, table, lines.corrections)
            self._corrections, self._lexicon = lines.corrections, lexicon

    def _write_output(self) -> None:
        if self._output is not None and self._written is not self._lexicon:
            self._lexicon.save(self._output)
            self._written = self._lexicon

    def update_output(self) -> None:
        """With any edits of the file by hand."""
        if self._output is not None:
            self._apply(self._saved.read())
            self._write_output()

    def corrected_lexicon(self) -> Lexicon:
        self._apply(self._saved.read())
        return self._lexicon

    def _refuse_large_scores(self, put: list[Row]) -> None:
        most = largest_score(self._original)
        for row in put:
            if abs(row.get("score") or 0) > most:
                scale = f"scores run from −{most:g} to {most:g}"
                raise ConnoteError(f"{row['word']!r} has the score {row['score']:g}; {scale}")

    def change(self, put: list[Row], drop: list[Row]) -> dict[str, Any]:
        """Save some corrections and forget others. Gives them all, and the entries that they change."""
        self._refuse_large_scores(put)
        lines, warning = self._saved.with_changes(self._saved.read(), put, drop), None
        self._apply(lines)  # first, so that nothing is saved that a build would refuse
        if put or drop:
            self._saved.write(lines)
        try:
            self._write_output()
        except (ConnoteError, OSError) as error:
            warning = f"The corrections are saved, but the corrected lexicon is not: {error}."
        changed = changed_entries(self._original.entries, self._lexicon.entries).select(KEY)
        return {
            "rows": lines.rows(),
            "file": str(self._saved.path),
            "is_written": self._saved.is_written,
            "changed": changed.join(
                self._lexicon.entries.select(*KEY, "label", "score"), on=KEY, how="left"
            ).to_dicts(),
            "warning": warning,
        }

    def parse(self, content: str) -> list[Row]:
        """The corrections in a file, in base 64, that the user chose."""
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "chosen")).write_bytes(base64.b64decode(content))
            try:
                return Lines(path, self._language, self._original.classes).rows()
            except ConnoteError as error:
                raise ConnoteError(str(error).replace(str(path), "it")) from error

    def explain(self, text: str) -> dict[str, Any]:
        if len(text) > LONGEST_TEXT:
            raise ConnoteError(f"the text is over the limit of {LONGEST_TEXT:,} letters; use `connote explain`")
        return {"before": _shown(self._original.explain(text)), "after": _shown(self.corrected_lexicon().explain(text))}

    def search(self, text: str) -> dict[str, Any]:
        """How an entry for the text would be spelled, and the entries that scoring finds in it."""
        scorer, texts = self._original.scorer, pl.Series([text[:LONGEST_TEXT]])
        matches = scorer.matcher.match_tokens(scorer.language.tokenize(texts))
        return {
            "spelling": respelled(texts.to_frame("word"), scorer.language)["word"].item(),
            "entries": matches.entries.tolist(),
        }

    def _totals(self, corrections: pl.DataFrame) -> Array:
        classes = self._original.classes

        def of_sample(entries: pl.DataFrame, texts: pl.Series) -> Array:
            scorer = Scorer(on_dimension(corrected(entries, corrections, self._language), classes), self._language)
            return for_ranking(scorer.score_tokens(scorer.language.tokenize(texts)).totals, scorer)

        totals = np.concatenate([of_sample(each.entries, each.texts) for each in self._opened.samples])
        totals["label"][totals["label"] == NO_CLASS] = NEUTRAL
        return totals

    @cached_property
    def _totals_before(self) -> Array:
        return self._totals(self._opened.subject.corrections)

    def measure(self) -> dict[str, Any]:
        """The figures on the labelled posts, before and after the corrections that the lexicon doesn't have yet."""
        if not self._opened.samples:
            return {"about": self._opened.about_samples}
        self._apply(self._saved.read())
        truth = np.concatenate([each.classes for each in self._opened.samples])
        before, after = self._totals_before, self._totals(self._corrections)
        was_right, is_right = before["label"] == truth, after["label"] == truth
        return {
            "about": self._opened.about_samples,
            "before": figures_of(truth, before),
            "after": figures_of(truth, after),
            "gain": gain_of(truth, after, before),
            "mended": int((is_right & ~was_right).sum()),
            "spoiled": int((was_right & ~is_right).sum()),
        }

"""Where a teacher's answers are kept. They may have cost hours or money, so each batch is saved as it comes in."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from connote.corpus.state import reading_state
from connote.learn.teacher.answers import ANSWER_COLUMNS
from connote.runtime.files import atomic


class AnswerStore:
    """A folder for each teacher's fingerprint, with a file for each batch. Without a `folder`, only memory is used.

    `teachers` are those whose answers count: any of the build that is being updated, and the present one. Each has
    what the user said that its labels mean.
    """

    def __init__(self, folder: Path | None = None, teachers: Mapping[str, str | None] | None = None) -> None:
        self.folder, self.teachers = folder, dict(teachers or {})
        self._batches: dict[str, list[pl.DataFrame]] = {}

    def enrol(self, teacher: str, meanings: str | None) -> None:
        self.teachers[teacher] = meanings or self.teachers.get(teacher)

    def _batches_of(self, teacher: str) -> list[pl.DataFrame]:
        if teacher not in self._batches:
            self._batches[teacher] = [pl.DataFrame(schema=ANSWER_COLUMNS)]
            for path in sorted((self.folder / teacher).glob("*.parquet")) if self.folder else ():
                with reading_state(path):
                    self._batches[teacher].append(pl.read_parquet(path.read_bytes()).select(*ANSWER_COLUMNS))
        return self._batches[teacher]

    def answers(self, teacher: str) -> pl.DataFrame:
        return pl.concat(self._batches_of(teacher))

    def add(self, teacher: str, answers: pl.DataFrame) -> None:
        self._batches_of(teacher).append(answers)
        if self.folder is not None and len(answers):
            (self.folder / teacher).mkdir(parents=True, exist_ok=True)
            name = hashlib.sha256(answers["hash"].to_numpy().tobytes()).hexdigest()[:16]
            with atomic(self.folder / teacher / f"{name}.parquet") as temporary:
                answers.write_parquet(temporary)

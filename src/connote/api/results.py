"""What `measure`, `compare` and `targets` return."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import polars as pl

from connote.analysis.findings.comparing import Compared
from connote.analysis.findings.measuring import Measured
from connote.analysis.findings.stream import Account
from connote.analysis.findings.targeting import Ranked
from connote.io.objects import to_pandas
from connote.io.writing import write_frames
from connote.report import wording
from connote.report.wording import Study
from connote.runtime.files import PathLike, beside
from connote.runtime.forks import fork_safe

Found = TypeVar("Found", Measured, Compared, Ranked)


def difference_path(path: PathLike) -> Path:
    return beside(path, "difference")


@dataclass(frozen=True, repr=False)
class Finding(Generic[Found]):
    """A `table`, whose columns docs/reference/findings.md describes. In a notebook it draws its chart."""

    found: Found
    study: Study

    @property
    def table(self) -> pl.DataFrame:
        """The figures, as a polars frame. Indexing the finding indexes this."""
        return self.found.table

    @property
    def account(self) -> Account:
        return self.study.account

    @property
    def summary(self) -> list[str]:
        """The main results and what to mind, in sentences."""
        return _summary(self)

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return wording.methods(self.found, self.study)

    def to_polars(self) -> pl.DataFrame:
        """Return a copy of `table`."""
        return self.table.clone()

    @fork_safe
    def to_pandas(self) -> Any:
        """Return `table` as a pandas frame."""
        return to_pandas(self.table)

    @fork_safe
    def save(self, path: PathLike) -> list[Path]:
        """Write `table` in the format that the extension names, and return the paths of the files that were written."""
        write_frames([self.table], path)
        return [Path(path)]

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    @fork_safe
    def __repr__(self) -> str:
        return "\n".join([*self.summary, repr(self.table)])

    @fork_safe
    def _repr_html_(self) -> str:
        from connote.report.findings_page import for_notebook

        return for_notebook(self.found, self.study)


@fork_safe
def _summary(finding: Finding[Any]) -> list[str]:
    return wording.summary(finding.found, finding.study)


class Measurement(Finding[Measured]):
    """What `connote.measure` found."""

    @property
    def difference(self) -> pl.DataFrame | None:
        """Where a column has two groups: the second less the first, for each value of any other columns."""
        return self.found.difference

    @fork_safe
    def save(self, path: PathLike) -> list[Path]:
        """Write `table`, and any `difference` beside it as NAME.difference.csv. Return their paths."""
        written = super().save(path)
        if self.difference is None:
            return written
        write_frames([self.difference], difference_path(path))
        return [*written, difference_path(path)]


class Comparison(Finding[Compared]):
    """What `connote.compare` found."""

    @property
    def groups(self) -> pl.DataFrame:
        """The first and the second, each with its `posts` and its mean `score`."""
        return self.found.groups

    @property
    def difference(self) -> dict[str, float | None]:
        """The second's mean `score` less the first's, with `low` and `high`. The contributions add up to it."""
        return self.found.difference


class TargetRanking(Finding[Ranked]):
    """What `connote.targets` found."""

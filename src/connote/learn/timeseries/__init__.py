"""Bravo-Marquez, Frank and Pfahringer 2016: classify tagged words by their orientation series."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from connote.learn.method import Method, WordClassOptions

if TYPE_CHECKING:
    from connote.corpus.corpus import Corpus
    from connote.learn.labels.post_labels import Labels
    from connote.learn.model import Model, WordTask
    from connote.learn.prior import Prior


@dataclass(frozen=True, kw_only=True)
class Timeseries(WordClassOptions, Method):
    name: ClassVar[str] = "timeseries"
    learns_from_seed_labels: ClassVar[bool] = False

    def fit(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "Model":
        from connote.learn.timeseries.fit import fit_timeseries

        return fit_timeseries(self, corpus, labels, prior)

    def word_task(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "WordTask":
        from connote.learn.timeseries.fit import timeseries_task

        return timeseries_task(self, corpus, labels, prior)

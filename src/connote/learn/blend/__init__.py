"""The default method: word classes from all the evidence, and scores fitted to whatever labels the posts have.

fit.py shows its steps.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from connote.learn.method import Method, WordClassOptions

if TYPE_CHECKING:
    import polars as pl

    from connote.corpus.corpus import Corpus
    from connote.learn.labels.post_labels import Labels
    from connote.learn.model import Model, WordTask
    from connote.learn.prior import Prior


@dataclass(frozen=True, kw_only=True)
class Blend(WordClassOptions, Method):
    name: ClassVar[str] = "blend"
    needs_seed: ClassVar[bool] = False
    learns_any_dimension: ClassVar[bool] = True
    learns_own_labels_last: ClassVar[bool] = True
    can_update: ClassVar[bool] = True

    def fit(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "Model":
        from connote.learn.blend.fit import fit_blend

        return fit_blend(self, corpus, labels, prior)

    def update(
        self, model: "Model", words: "pl.Series", corpus: "Corpus", labels: "Labels", prior: "Prior"
    ) -> "pl.DataFrame":
        from connote.learn.blend.updating import update_blend

        return update_blend(self, model, words, corpus, labels, prior)

    def word_task(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "WordTask | None":
        from connote.learn.blend.fit import blend_task

        return blend_task(self, corpus, labels, prior) if prior.classes.is_sentiment else None

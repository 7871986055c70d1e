"""Chetviorkin and Loukachevitch 2014: find the words that carry opinion, then give them signs with an Ising model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypedDict

from connote.learn.labels.origins import Origin
from connote.learn.method import Method, VocabularyOptions
from connote.settings import Input, option

if TYPE_CHECKING:
    from connote.corpus.corpus import Corpus
    from connote.learn.labels.post_labels import Labels
    from connote.learn.model import Model
    from connote.learn.prior import Prior


class TwoStepKeywords(TypedDict, total=False):
    contrast: Any
    general: Any
    subjective_words: Any
    solver: Literal["mean-field", "belief", "gibbs"]
    beta: float | None
    paper_weights: bool
    combined: bool


@dataclass(frozen=True, kw_only=True)
class TwoStep(VocabularyOptions, Method):
    name: ClassVar[str] = "two-step"
    fallback_labels: ClassVar[tuple[Origin, ...]] = (Origin.SEED_WORDS,)

    contrast: Sequence[Any] = option(
        (), "two-step: texts of the domain, low in opinion", repeatable=True, holds=Input.POSTS
    )
    general: Sequence[Any] = option((), "two-step: general texts, such as news", repeatable=True, holds=Input.POSTS)
    subjective_words: Any = option(None, "two-step: a word list that marks opinionated posts", holds=Input.WORDS)
    solver: str = option("mean-field", "two-step: the Ising solver", choices=("mean-field", "belief", "gibbs"))
    beta: float | None = option(
        None, "two-step: the inverse temperature (default: 0.4)", number=float, within=(0.01, 10)
    )
    paper_weights: bool = option(
        False, "two-step: the paper's literal field and edges, which often give most words one sign"
    )
    combined: bool = option(False, "two-step: add the seed's strong words (the paper's section 6)")

    def fit(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "Model":
        from connote.learn.two_step.fit import fit_two_step

        return fit_two_step(self, corpus, labels, prior)

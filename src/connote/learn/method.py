"""What a build asks of a method.

This module and each method's `__init__.py` import nothing heavy, since `connote --help` reads their options.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, TypedDict

from connote.learn.labels.origins import Origin
from connote.settings import Options, Setting, option

if TYPE_CHECKING:
    import polars as pl

    from connote.corpus.corpus import Corpus
    from connote.learn.labels.post_labels import Labels
    from connote.learn.model import Model, WordTask
    from connote.learn.prior import Prior


class Method(Protocol):
    """A way to learn entries. An instance holds the method's options, and nothing else."""

    name: ClassVar[str]
    # Where posts without a label of their own get one under `--labels auto`, best first.
    fallback_labels: ClassVar[tuple[Origin, ...]] = (Origin.EMOTICONS, Origin.TRANSFER)
    # False if it would only get the seed's own words back from posts that the seed labelled.
    learns_from_seed_labels: ClassVar[bool] = True
    needs_seed: ClassVar[bool] = True  # False if labelled posts alone will do
    learns_any_dimension: ClassVar[bool] = False  # True if it serves `--poles`
    # True if its model can learn the user's labels after all else, and quickly. A few labels are then cross-validated.
    learns_own_labels_last: ClassVar[bool] = False
    can_update: ClassVar[bool] = False  # if not, every update fits all the posts again

    def items(self) -> list[Setting]:
        """Its options and their values."""

    def fit(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "Model":
        """Learn from these and nothing else."""

    def update(
        self, model: "Model", words: "pl.Series", corpus: "Corpus", labels: "Labels", prior: "Prior"
    ) -> "pl.DataFrame":
        """If it `can_update`: the model's entries, with those of these words learned or moved by some more posts."""
        raise NotImplementedError

    def word_task(self, corpus: "Corpus", labels: "Labels", prior: "Prior") -> "WordTask | None":
        """What `evaluate words` cross-validates, or None if the method classifies no seed words."""
        return None


@dataclass(frozen=True, kw_only=True)
class VocabularyOptions(Options):
    """Which of a corpus's words are looked at."""

    vocabulary_size: int | None = option(
        None, "the most words to learn (default: by the method)", number=int, within=(10, 400_000)
    )
    min_count: int | None = option(
        None, "posts that a word needs (default: by the corpus's size)", number=int, within=(1, 10**9)
    )


@dataclass(frozen=True, kw_only=True)
class WordClassOptions(VocabularyOptions):
    """For the methods that train a word classifier on the seed, with orientation series among its features."""

    window: int | None = option(
        None, "posts between two points of a series (default: by the corpus's size)", number=int, within=(1, 10**10)
    )
    remove_outliers: bool = option(False, "leave out of training the seed words that cross-validation gets wrong")


class WordClassKeywords(TypedDict, total=False):
    vocabulary_size: int | None
    min_count: int | None
    window: int | None
    remove_outliers: bool

"""For scikit-learn: a transformer from texts to lexicon features, and a classifier that builds a lexicon."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

import connote
from connote.api.loading import load_one
from connote.errors import ConnoteError, warn
from connote.io.labels import label_values_of, parse_labels
from connote.io.objects import as_text, one_column
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.scorer import result_names
from connote.poles import SENTIMENT
from connote.runtime.forks import fork_safe
from connote.runtime.kernels import Array
from connote.schema import CLASSES, classes_of
from connote.settings import Reading

FEATURES = ("score", "positive", "negative", "matched")
PROBABILITIES = tuple(f"p_{name}" for name in CLASSES)
UNREADABLE = (0.25, 0.5, 0.25)  # the probabilities of a text that is empty or in another script
ROUNDING = 5e-5  # half a unit of a lexicon's probabilities, so that none is zero


@fork_safe
def _scored(lexicon: Lexicon, texts: Any, columns: tuple[str, ...]) -> Array:
    return lexicon.score(one_column(texts, "texts")).select(pl.col(columns).cast(pl.Float64)).to_numpy(writable=True)


def _for_texts(tags: Any) -> Any:
    tags.input_tags.string, tags.input_tags.two_d_array = True, False
    return tags


class LexiconFeatures(TransformerMixin, BaseEstimator):
    """Turn a column of texts into each one's `score`, `positive`, `negative` and `matched`. Fitting learns nothing.

    Args:
        lexicon: A Lexicon, or anything that `connote.load` takes.

    Example:
        >>> LexiconFeatures({"good": "positive"}).fit_transform(["good", "so-so"]).tolist()
        [[1.5, 1.5, 0.0, 1.0], [0.0, 0.0, 0.0, 0.0]]
    """

    def __init__(self, lexicon: Any = "en") -> None:
        self.lexicon = lexicon

    def fit(self, X: Any, y: Any = None) -> Self:
        self.lexicon_ = load_one(self.lexicon)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return _scored(self.lexicon_, X, tuple(self.get_feature_names_out()))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = result_names(self.lexicon_.classes if hasattr(self, "lexicon_") else SENTIMENT)
        return np.array([names[name] for name in FEATURES if name in names], dtype=object)

    def __sklearn_tags__(self) -> Any:
        return _for_texts(super().__sklearn_tags__())


@fork_safe
def _meanings(classes: Array, label_values: str | None) -> tuple[Array, str | None]:
    """What each class means, from -1 to 1, and the label values that say so. Plain numbers run from negative up."""
    names = pl.Series("y", map(as_text, classes), pl.String)
    labels, ratings = parse_labels(names, label_values_of(Reading(label_values=label_values).label_values), "y")
    if ratings.drop_nulls().n_unique() < 2:
        return labels.to_numpy(), label_values
    scale = "{:g}..{:g}".format(*ratings.drop_nulls().sort().gather([0, -1]))
    return _meanings(classes, ",".join(filter(None, (scale, label_values))))


class LexiconClassifier(ClassifierMixin, BaseEstimator):
    """Classify texts by a lexicon that `fit` builds from them. Each class weighs alike, however rare it is.

    The classes may be names such as "positive", or numbers from the most negative to the most positive. A text whose
    label is None or NaN is learned from as an unlabelled one; -1 is a class. The
    arguments are those of `connote.build`.

    Attributes:
        lexicon_: What `fit` built.
        classes_: The labels that `fit` saw, in the order of `predict_proba`'s columns.

    Example:
        >>> import polars as pl
        >>> posts = pl.read_csv("examples/rail_posts.csv")
        >>> LexiconClassifier().fit(posts["text"], posts["label"]).predict(["Rammed again"]).tolist()
        ['negative']
    """

    def __init__(
        self,
        *,
        method: str = "blend",
        seeds: Any = (),
        language: str | None = None,
        label_values: str | None = None,
        corrections: Any = None,
        ignore: Any = (),
        score_identities: bool = False,
        keep_duplicates: bool = False,
        teacher: Any = None,
        teacher_posts: int | None = None,
        teacher_labels: str | None = None,
        min_count: int | None = None,
        vocabulary_size: int | None = None,
    ) -> None:
        self.method = method
        self.seeds = seeds
        self.language = language
        self.label_values = label_values
        self.corrections = corrections
        self.ignore = ignore
        self.score_identities = score_identities
        self.keep_duplicates = keep_duplicates
        self.teacher = teacher
        self.teacher_posts = teacher_posts
        self.teacher_labels = teacher_labels
        self.min_count = min_count
        self.vocabulary_size = vocabulary_size

    def fit(self, X: Any, y: Any = None) -> Self:
        """Without `y`, it learns from the texts alone, and the classes are negative, neutral and positive."""
        options = self.get_params(deep=False)
        if y is None:
            self.classes_, self._shares = np.array(CLASSES), np.eye(len(CLASSES))
            self.lexicon_ = _built(X, None, options)
            return self

        given = np.asarray(y, dtype=object).ravel()
        classes, sizes = np.unique([label for label in given if as_text(label) is not None], return_counts=True)
        meanings, options["label_values"] = _meanings(classes, self.label_values)
        if not ((meanings < 0).any() and (meanings > 0).any()):
            raise ConnoteError(f"y needs a negative and a positive class, and it has {classes[:5].tolist()}")
        self.lexicon_ = _built(X, given, options)

        # Classes of one sign, such as four and five stars, share its probability by their sizes.
        is_used = ~np.isnan(meanings)
        members = np.eye(len(CLASSES))[classes_of(meanings[is_used])].T * sizes[is_used]
        self.classes_, self._shares = classes[is_used], members / np.maximum(members.sum(1, keepdims=True), 1)
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        by_sign = _scored(self.lexicon_, X, PROBABILITIES)
        by_class = (np.where(np.isnan(by_sign), UNREADABLE, by_sign) + ROUNDING) @ self._shares
        return by_class / by_class.sum(1, keepdims=True)

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        return _for_texts(super().__sklearn_tags__())


@fork_safe
def _built(texts: Any, labels: Array | None, options: dict[str, Any]) -> Lexicon:
    lexicon = connote.build(one_column(texts, "texts"), labels, **options)
    for note in lexicon.card["notes"]:  # nobody sees a summary here
        warn(note)
    return lexicon

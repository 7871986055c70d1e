"""A scikit-learn transformer from texts to lexicon features."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from connote.api.loading import load
from connote.errors import ConnoteError
from connote.io.objects import table_of
from connote.lexicon.lexicon import Lexicon
from connote.runtime.forks import fork_safe
from connote.runtime.kernels import Array

FEATURES = ("score", "positive", "negative", "matched")


def _texts(posts: Any) -> Any:
    """One column of texts, in a form that is never taken for file names."""
    if isinstance(posts, str):
        raise ConnoteError("expected a list or column of texts, not one string")
    table = table_of(posts)
    width: tuple[int, ...] = getattr(posts if table is None else table, "shape", ())[1:]
    if width and width != (1,):
        raise ConnoteError(f"expected one column of texts, not {width[0]}; pick it with a ColumnTransformer")
    return iter(posts[:, 0] if width else posts) if table is None else table.to_series()


@fork_safe
def _features(lexicon: Lexicon, posts: Any) -> Array:
    return lexicon.score(_texts(posts)).select(pl.col(FEATURES).cast(pl.Float64)).to_numpy()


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
        self.lexicon_ = load(self.lexicon)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return _features(self.lexicon_, X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(FEATURES, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

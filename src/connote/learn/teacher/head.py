"""The default teacher's small network, from a multilingual encoder's vectors to the three classes."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array

ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
ENCODER_LAYERS = (9, 12)
HEAD_FILE = BUNDLED / "teacher_head.npz"


class Head(NamedTuple):
    """One hidden layer. training/teacher_head.py fits it."""

    means: Array  # of the vectors' dimensions
    deviations: Array
    hidden_weights: Array
    hidden_biases: Array
    output_weights: Array
    output_biases: Array

    @classmethod
    def bundled(cls) -> "Head":
        with np.load(HEAD_FILE) as arrays:
            return cls(*(arrays[name].astype(np.float32) for name in cls._fields))

    def probabilities(self, vectors: Array) -> Array:
        standardised = (vectors - self.means) / self.deviations
        hidden = np.maximum(standardised @ self.hidden_weights + self.hidden_biases, 0)
        return softmax(hidden @ self.output_weights + self.output_biases, axis=1)

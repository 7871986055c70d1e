"""Edges by spelling: words of one stem share a sign, and a negating prefix reverses it."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from connote.learn.validation import stem_groups
from connote.text.language import Language

SHORTEST_ROOT = 4  # letters after a prefix; "inane" is no kind of "ane"


def relatives_graph(words: pl.Series, language: Language) -> csr_array:
    """Each edge is 1 or -1, over the root of its ends' numbers of edges.

    >>> from connote.text.languages import ENGLISH
    >>> relatives_graph(pl.Series(["helpful", "helped", "unhelpful", "rude"]), ENGLISH).toarray()[0]
    array([ 0. ,  0.5, -0.5,  0. ])
    """
    prefixes = "|".join(language.negating_prefixes) or "$"
    roots = words.str.replace(f"^(?:{prefixes})-?(.{{{SHORTEST_ROOT}}})", "$1")
    own_stems, root_stems = np.split(stem_groups(pl.concat([words, roots]), language), 2)

    rows, shape = np.arange(len(words)), (len(words), 2 * len(words) + 1)
    has_stem = csr_array((np.ones(len(words)), (rows, own_stems)), shape)
    denies_stem = csr_array(((roots != words).to_numpy() * 1.0, (rows, root_stems)), shape)
    alike, opposed = has_stem @ has_stem.T, denies_stem @ has_stem.T
    graph = csr_array(alike - opposed - opposed.T)
    graph.setdiag(0)
    graph.eliminate_zeros()

    scale = diags_array(1 / np.sqrt(np.maximum(np.diff(graph.indptr), 1)))
    return csr_array(scale @ graph @ scale)

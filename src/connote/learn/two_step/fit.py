"""The second paper from start to end."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.corpus.corpus import Corpus
from connote.errors import ConnoteError
from connote.learn.features.cooccurrence import cooccurrences, is_connected, literal_graph
from connote.learn.labels.post_labels import Labels
from connote.learn.model import Diagnostics, Model
from connote.learn.prior import Prior
from connote.learn.two_step import TwoStep
from connote.learn.two_step.extraction import opinion_words
from connote.learn.two_step.field import adjusted_field, literal_field
from connote.learn.two_step.polarity import BETA, adjusted_graph, balanced_spins, literal_spins, shift_of
from connote.lexicon.entries import completed
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.schema import ANY, PLAIN_WORD, SUREST_WORD, with_probabilities

# A small corpus has so few words that step one takes them all. Under this probability of carrying opinion,
# a word is called neutral and only leans.
LEAST_OPINION = 0.15
# The paper has no neutral class. Ours gets this share of step one's doubt: it keeps the words' order, and never wins.
NEUTRAL_SHARE = 1 / 3
COLLAPSE = 0.25  # a shift in the share of positive words
COLLAPSED = "the graph pulled most words to one sign, so don't trust the signs; lower --beta, or drop --paper-weights"


class _Network(NamedTuple):
    """The extracted words that have an edge. No label has a say in it."""

    ids: Array
    opinion: Array  # the probability that each carries any
    graph: csr_array


@dataclass(frozen=True, kw_only=True)
class TwoStepModel(Model):
    options: TwoStep
    network: _Network
    prior: Prior

    def refitted(self, labels: Labels) -> Model:
        return _solved(self.options, self.network, labels, self.prior)


def _entries(words: pl.DataFrame, opinion: Array, spins: Array) -> pl.DataFrame:
    """A word's label is the sign of its spin. Its score also says how sure step one was of it."""
    neutral = (1 - opinion) * np.where(opinion >= LEAST_OPINION, NEUTRAL_SHARE, 1)
    probabilities = np.stack([(1 - neutral) * (1 - spins) / 2, neutral, (1 - neutral) * (1 + spins) / 2], 1)
    return with_probabilities(words, probabilities).with_columns(score=SUREST_WORD * opinion * spins)


def _with_strong_seeds(entries: pl.DataFrame, corpus: Corpus, prior: Prior) -> pl.DataFrame:
    strong = prior.seeds.filter(pl.col("score").abs() >= PLAIN_WORD)
    strong = completed(strong.with_columns(count=corpus.posts_with(strong["word"])), corpus.language)
    return pl.concat([strong, entries]).unique("word", keep="first", maintain_order=True)


def _network(options: TwoStep, corpus: Corpus, prior: Prior) -> _Network:
    ids, opinion = opinion_words(options, corpus, prior)
    progress.step("linking words that stand together")
    pairs = cooccurrences(corpus, ids)
    if options.paper_weights:
        graph = literal_graph(pairs, len(ids))
    else:
        graph = adjusted_graph(pairs, opinion, corpus.vocabulary.words.gather(ids), corpus.language)
    if not len(kept := np.flatnonzero(is_connected(graph))):
        raise ConnoteError("two-step needs opinion words that stand together; add longer posts, or use --method blend")
    return _Network(ids[kept], opinion[kept], graph[kept][:, kept])


def _solved(options: TwoStep, network: _Network, labels: Labels, prior: Prior) -> Model:
    progress.step("solving the Ising model")
    corpus, (ids, opinion, graph) = labels.corpus, network
    field_of, spins_of = (literal_field, literal_spins) if options.paper_weights else (adjusted_field, balanced_spins)
    field = field_of(labels, ids)
    spins = spins_of(graph, field, options.solver, BETA if options.beta is None else options.beta)

    words = pl.DataFrame({"word": corpus.vocabulary.words.gather(ids), "pos": ANY, "count": corpus.counts.posts[ids]})
    entries = completed(_entries(words, opinion, spins), corpus.language, "learned")
    return TwoStepModel(
        entries=_with_strong_seeds(entries, corpus, prior) if options.combined else entries,
        diagnostics=Diagnostics(words, graph=graph, notes=(COLLAPSED,) if shift_of(spins, field) > COLLAPSE else ()),
        options=options,
        network=network,
        prior=prior,
    )


def fit_two_step(options: TwoStep, corpus: Corpus, labels: Labels, prior: Prior) -> Model:
    return _solved(options, _network(options, corpus, prior), labels, prior)

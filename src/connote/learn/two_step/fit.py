"""The second paper from start to end."""

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.learn.features.cooccurrence import cooccurrences, literal_graph, normalised_graph
from connote.learn.labels.post_labels import Labels
from connote.learn.model import Diagnostics, Model
from connote.learn.prior import Prior
from connote.learn.two_step import TwoStep
from connote.learn.two_step.extraction import opinion_words
from connote.learn.two_step.ising import SOLVERS
from connote.learn.two_step.polarity import balanced_spins, external_field
from connote.lexicon.entries import completed
from connote.runtime import progress
from connote.schema import ANY, PLAIN_WORD, score_from_probabilities, with_probabilities

BETA = 0.4  # the paper's best


def fit_two_step(options: TwoStep, corpus: Corpus, labels: Labels, prior: Prior) -> Model:
    ids, opinion = opinion_words(options, corpus, prior)

    progress.step("linking words that stand together")
    pairs = cooccurrences(corpus, ids, prior.language.shifters)
    field = external_field(labels, ids)

    progress.step("solving the Ising model")
    beta = BETA if options.beta is None else options.beta
    if options.paper_weights:
        graph = literal_graph(pairs, len(ids))
        spins = SOLVERS[options.solver](beta * graph, beta * field.strengths)
    else:
        graph = normalised_graph(pairs, opinion)
        spins = balanced_spins(graph, field, options.solver, beta)

    words = pl.DataFrame({"word": corpus.vocabulary.words.gather(ids), "pos": ANY, "count": corpus.counts.posts[ids]})
    probabilities = np.stack([opinion * (1 - spins) / 2, 1 - opinion, opinion * (1 + spins) / 2], 1)
    entries = with_probabilities(words, probabilities).with_columns(score=score_from_probabilities())
    entries = completed(entries, corpus.language, "learned")
    if options.combined:
        strong = prior.seeds.filter(pl.col("score").abs() >= PLAIN_WORD)
        strong = completed(strong.with_columns(count=corpus.posts_with(strong["word"])), corpus.language)
        entries = pl.concat([strong, entries]).unique("word", keep="first", maintain_order=True)

    parameters = {"word_ids": ids, "opinion": opinion, "field": field.strengths, "spins": spins}
    return Model(entries, parameters, Diagnostics(words, graph=graph))

"""Chetviorkin and Loukachevitch 2014: find the words that carry opinion, then give them signs with an Ising model."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.errors import ConnoteError
from connote.evidence import contrast, cooccurrence
from connote.evidence.contrast import Frequencies
from connote.labels.labelling import COLUMN, Labelled
from connote.labels.votes import majority
from connote.lexicon.matcher import Matcher
from connote.lexicon.plain_tables import score_from_probabilities
from connote.lexicon.rules import PLAIN_WORD
from connote.lexicon.table import SIGN, completed, with_probabilities
from connote.lexicon.word_tables import listed_words
from connote.methods.extractor import opinion_probabilities
from connote.methods.ising import SOLVERS
from connote.methods.materials import Learned, Materials
from connote.runtime import progress
from connote.runtime.kernels import Array, owners, positions_of
from connote.text import tokenizer as tok
from connote.text.tags import ANY
from connote.text.words import normalised

CANDIDATES, EXTRACTED, FEWEST_POSTS = 40_000, 5000, 4
BETA = 0.4
# Normalised edges and a standardised field have no scale of their own. These give them one that suits BETA.
COUPLING, FIELD = 10.0, 1.5
MOST_SHIFT = 0.12  # of the share of positive words, from that under the field alone
FIELD_DOUBT = 50  # posts of average rating that every word starts with


def _subjective(materials: Materials) -> Array:
    source = materials.settings.subjective_words
    if source is None:
        words = materials.seeds.filter(SIGN != 0)["word"]
    else:
        words = normalised(listed_words(source), materials.language)
    return materials.corpus.vocabulary.words.is_in(words.implode()).to_numpy()


def candidates(materials: Materials) -> tuple[Array, Array]:
    """Step one's word ids, and their features."""
    corpus, settings, language = materials.corpus, materials.settings, materials.language
    progress.step("comparing collections")
    ids = materials.frequent_words(CANDIDATES, FEWEST_POSTS)
    ids = ids[corpus.vocabulary.kinds[ids] == tok.WORD]
    words = corpus.vocabulary.words.gather(ids)
    if len(ids) < 10:
        raise ConnoteError("two-step needs at least 10 words that recur; add posts, or use --method blend")

    def counted(posts: object) -> Frequencies:
        other = materials.other_corpus(posts)
        return contrast.frequencies(other).of(other.vocabulary.ids_of(words))

    if settings.contrast:
        rich, poor = contrast.frequencies(corpus).of(ids), counted(settings.contrast)
    else:
        rich, poor = (part.of(ids) for part in contrast.split_frequencies(corpus, _subjective(materials)))
    if settings.general:
        general = counted(settings.general)
    elif path := language.bundled("general.parquet"):
        general = contrast.from_table(pl.read_parquet(path, glob=False), words)
    else:
        raise ConnoteError(f"two-step needs general texts in {language.name}, such as news; name them with --general")
    return ids, contrast.opinion_features(corpus, ids, rich, poor, general)


def extract(materials: Materials) -> tuple[Array, Array]:
    """The ids of the likeliest opinion words, best first, and their probabilities."""
    ids, features = candidates(materials)
    probabilities = opinion_probabilities(features)
    best = np.argsort(-probabilities, kind="stable")[:EXTRACTED]
    return ids[best], probabilities[best]


def field_of(materials: Materials, ids: Array) -> tuple[Array, Array, dict[str, dict[str, int]]]:
    """h(i) = E(c | w) - E(c), the posts behind each, and where c came from: labels, or else the seed's majority."""
    corpus, labelling, size = materials.corpus, materials.labelling, len(ids)
    rows = positions_of(ids, len(corpus.vocabulary))
    by_rule = materials.settings.labels == "auto" and labelling.posts(COLUMN) < corpus.size
    if not by_rule:
        labelling.check()
    seeds = materials.seeds.filter(SIGN != 0).with_columns(pos=pl.lit(ANY), sign=SIGN)
    matcher, weights = Matcher(seeds["word"], seeds["pos"], materials.language), labelling.weights()

    def sums(part: Labelled) -> Array:
        labels, counted = part.labels, weights[part.origins] * ~part.held_out(materials.held_out_share)
        voted = np.zeros(len(labels), bool)
        if by_rule:
            votes, subjective = majority(part.block.matches(matcher, corpus.vocabulary), seeds["sign"].to_numpy())
            voted = subjective & (part.origins != COLUMN)
            labels, counted = np.where(voted, votes, labels), np.where(part.origins == COLUMN, counted, voted)
        held = part.block.presence(rows[part.block.ids], size)
        posts = owners(held.offsets)
        tallies = [(voted & (labels < 0)).sum(), (voted & (labels > 0)).sum()]
        columns = zip((counted, counted * labels), tallies, strict=True)
        return np.stack([[*np.bincount(held.items, v[posts], size), v.sum(), tally] for v, tally in columns])

    posts, total = np.asarray(sum(labelling.map(sums)))
    field = np.where(posts > 0, total / np.maximum(posts, 1) - total[size] / max(posts[size], 1), 0)[:size]
    origins = labelling.described()
    if by_rule:
        origins["seed words"] = {"negative": int(posts[-1]), "neutral": 0, "positive": int(total[-1])}
    return field, posts[:size], origins


def spins_of(graph: csr_array, field: Array, posts: Array, solver: str, beta: float) -> Array:
    """Each word's mean spin; one without edges has its field alone.

    A network that starts to tip towards one sign is solved again with weaker edges, so it can't collapse.
    """
    field = field * posts / (posts + FIELD_DOUBT)
    field, coupling = beta * FIELD * field / (np.abs(field).mean() + 1e-9), beta * COUPLING
    while True:
        spins = SOLVERS[solver](coupling * graph, field)
        if coupling < 0.1 or abs(np.mean(spins > 0) - np.mean(field > 0)) <= MOST_SHIFT:
            return spins
        coupling *= 0.6


def learn(materials: Materials) -> Learned:
    corpus, settings, language = materials.corpus, materials.settings, materials.language
    ids, opinion = extract(materials)
    progress.step("linking words that stand together")
    pairs = cooccurrence.cooccurrences(corpus, ids)
    field, posts, origins = field_of(materials, ids)
    progress.step("solving the Ising model")
    beta = BETA if settings.beta is None else settings.beta
    if settings.paper_weights:
        graph = cooccurrence.literal_graph(pairs, len(ids))
        spins = SOLVERS[settings.solver](beta * graph, beta * field)
    else:
        graph = cooccurrence.normalised_graph(pairs, opinion)
        spins = spins_of(graph, field, posts, settings.solver, beta)
    words = pl.DataFrame({"word": corpus.vocabulary.words.gather(ids), "pos": ANY, "count": corpus.counts[ids]})
    table = with_probabilities(words, np.stack([opinion * (1 - spins) / 2, 1 - opinion, opinion * (1 + spins) / 2], 1))
    table = completed(table.with_columns(score=score_from_probabilities()), language, "learned")
    if settings.combined:
        strong = materials.seeds.filter(pl.col("score").abs() >= PLAIN_WORD)
        strong = completed(strong.with_columns(count=corpus.counts_of(strong["word"])), language)
        table = pl.concat([strong, table]).unique("word", keep="first")
    return Learned(table, words, graph=graph, labels=origins)

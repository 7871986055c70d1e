"""An update from end to end: the last full fit, and what the posts since then add to it.

Each update starts from that fit and not from the update before, so errors don't add up, and the result doesn't depend
on how the posts were split among updates. Once they are too many for that, all the posts are fitted again.
"""

from collections import Counter
from copy import deepcopy
from typing import Any

import numpy as np
import polars as pl

from connote.card import entries_section, made_with, posts_section
from connote.corpus.arrange import REPLACED, arrange
from connote.corpus.corpus import Block, Corpus, with_corrections_counted
from connote.corpus.given_labels import GivenLabels
from connote.corpus.ingest import RawPosts
from connote.corpus.overlap import sketches
from connote.corpus.recent import recent_posts, with_earlier_sample
from connote.learn.config import Config
from connote.learn.labels.checks import Verdict
from connote.learn.labels.labeller import Labeller
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import described
from connote.learn.prepared import Prepared
from connote.lexicon.correction_record import CARD_KEYS
from connote.lexicon.corrections import corrected
from connote.lexicon.entries import rounded
from connote.lexicon.lexicon import Lexicon
from connote.pipeline import Settled, finish, prepare
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.threads import one_blas_thread
from connote.schema import on_dimension
from connote.text.keys import keys_of
from connote.updating.full_fit import FullFit

MOST_GROWTH = 0.05  # since the full fit: of the posts, and of the user's labels
TELLING_GROWTH = 0.5  # of a word's posts; with fewer new ones, its score stays


def _open_words(fit: FullFit, recent: Corpus) -> tuple[pl.Series, pl.Series]:
    """Those that now have enough posts to be learned, and those of which the recent posts tell much that is new."""
    words, posts, before = recent.vocabulary.words, recent.counts.posts, fit.posts_with(recent.vocabulary.keys)
    is_entering = (before < fit.least_posts) & (before + posts >= fit.least_posts)
    is_growing = (before >= fit.least_posts) & (posts >= np.maximum(fit.least_posts, TELLING_GROWTH * before))
    return words.filter(is_entering), words.filter(is_growing)


def _with_all_counts(entries: pl.DataFrame, fit: FullFit, recent: Corpus) -> pl.DataFrame:
    """A new word may have had a few posts before."""
    before = entries.join(fit.model.entries, on=["word", "pos"], how="left", maintain_order="left")["count_right"]
    new = before.is_null().arg_true()
    before = before.scatter(new, fit.posts_with(keys_of(entries["word"].gather(new))))
    return recent.with_counts(entries).with_columns(pl.col("count") + before)


def _added_labels(prepared: Prepared, recent_shards: int, relabelled: Array, config: Config) -> Array:
    """By origin and class: the recent posts' labels, less those that the `relabelled` ones had before."""
    labels = prepared.labels
    added = labels.without(lambda part: np.flatnonzero(part.block.posts["shard"] >= recent_shards)).counts
    if not len(relabelled):
        return added
    posts = Block.joined(list(labels.corpus.blocks()))
    hashes, firsts = np.unique(posts.words_hashes, return_index=True)
    posts = posts.take(firsts[np.isin(hashes, relabelled)])
    unlabelled = GivenLabels(labels.corpus.of_posts(posts), [{"labels": np.full(len(posts), np.nan, np.float32)}])
    labeller = Labeller(config.label_origins, prepared.prior, labels.transfer, config.settings.threshold)
    return added - labeller.label(unlabelled).counts


def _card(fit: FullFit, raw: RawPosts, recent: Corpus, relabelled: int, entries: dict[str, Any]) -> dict[str, Any]:
    """The fit's, with today's numbers of posts and this section on the `entries`."""
    tally, fitted, added = deepcopy(raw.tally), fit.card["posts"]["used"], recent.size - relabelled
    tally.dropped += fit.dropped + recent.tally.dropped + Counter({REPLACED: relabelled})
    tally.notes += fit.notes + recent.tally.notes
    card = {name: deepcopy(value) for name, value in fit.card.items() if name not in CARD_KEYS}
    card |= posts_section(raw, tally, fitted + added) | entries
    if not recent.size and card.get("corrected") == fit.card.get("corrected"):
        return card
    note = (
        f"the quality is that of the last full fit, which had {fitted:,} posts; the {added:,} since then moved only "
        "the words that are new or much commoner (--refit fits all again)"
    )
    return card | {"last_full_fit": {"posts": fitted}, "notes": [*card["notes"], note]}


def updated(fit: FullFit, raw: RawPosts, config: Config) -> Lexicon | None:
    """The lexicon of all the posts in `raw`, or None if that takes a full fit."""
    if fit.card["made_with"] != made_with() or raw.tally.read > (1 + MOST_GROWTH) * fit.card["posts"]["read"]:
        return None
    keep_duplicates = config.settings.keep_duplicates
    recent_raw, relabelled = recent_posts(raw, fit.shards, fit.census, keep_duplicates=keep_duplicates)
    recent, given = arrange(recent_raw, keep_duplicates=keep_duplicates, may_be_empty=True)
    if given.count > MOST_GROWTH * fit.label_counts[Origin.COLUMN].sum():
        return None

    entering, growing = _open_words(fit, recent)
    working = with_earlier_sample(recent_raw, raw.shards[: fit.shards], keys_of(entering))
    prepared = prepare(working, config, is_build=True, settled=Settled(Verdict[fit.verdict], fit.names, entering))

    progress.step("fitting scores")
    corpus, prior, entries, words = prepared.corpus, prepared.prior, fit.model.entries, pl.concat([entering, growing])
    if len(words := words.filter(prior.is_learnable(corpus.vocabulary)[corpus.vocabulary.ids_of(words)])):
        with one_blas_thread():
            entries = config.method.update(fit.model, words, corpus, prepared.labels, prior)
    entries = learned = finish(_with_all_counts(entries, fit, recent), prior)
    if len(prepared.corrections):
        entries = corrected(learned, prepared.corrections, raw.language)
        entries = rounded(with_corrections_counted(entries, lambda added: _with_all_counts(added, fit, recent)))

    card = _card(fit, raw, recent, len(relabelled), entries_section(entries, learned, prepared.corrections))
    more_labels = _added_labels(prepared, len(recent_raw.shards), relabelled, config)
    card["labels"] = described(fit.label_counts + more_labels, prior.classes)
    card["names"]["found"], card["post_hashes"] = len(prior.names), fit.post_hashes.joined(sketches(given)).encoded()
    return Lexicon(on_dimension(entries, prior.classes), card)

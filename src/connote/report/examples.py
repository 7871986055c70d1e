"""Example posts for each entry, found by the matcher that scores, with names and links masked."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from connote.corpus.ingest import RawPosts
from connote.corpus.shard import Shard
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array, Index, owners
from connote.runtime.threads import parallel
from connote.text import tokenizer as tok
from connote.text.markup import clean
from connote.text.tokenizer import Tokens

CONTEXT_TOKENS, CONTEXT_LETTERS = 12, 90  # on each side of the entry
EXAMPLES = 3  # for each entry
MOST_EXAMPLES, MOST_ENTRIES = 45_000, 33_750  # which keep a page under 10 MB
# E-mail and Mastodon addresses reach beyond the token of a mention.
ADDRESS = re.compile(r"[\w.+@-]*@\w(?:[\w.-]*\w)?")
Example = tuple[str, str, str]


def _masked(text: str, tokens: Tokens, first: int, last: int, start: int, end: int) -> str:
    """text[start:end], in which the tokens from `first` to before `last` lie."""
    pieces = []
    for token, flags in enumerate(tokens.flags[first:last].tolist(), first):
        if flags >> tok.KIND_SHIFT == tok.PLACEHOLDER:
            is_name = tokens.edges[token + 1] - tokens.edges[token] == len(tok.USER)
            pieces += [text[start : tokens.spans[token, 0]], "@user" if is_name else "[link]"]
            start = tokens.spans[token, 1]
    return "".join([*pieces, text[start:end]])


def _snippet(text: str, tokens: Tokens, post: int, at: int, length: int) -> Example:
    low, high, stop = tokens.offsets[post], tokens.offsets[post + 1], at + length
    first, last, spans = max(low, at - CONTEXT_TOKENS), min(high, stop + CONTEXT_TOKENS), tokens.spans
    before = _masked(text, tokens, first, at, spans[first, 0], spans[at, 0])
    after = _masked(text, tokens, stop, last, spans[stop - 1, 1], spans[last - 1, 1])
    return (
        "…" * bool(first > low or len(before) > CONTEXT_LETTERS) + ADDRESS.sub("@user", before[-CONTEXT_LETTERS:]),
        _masked(text, tokens, at, stop, spans[at, 0], spans[stop - 1, 1])[:CONTEXT_LETTERS],
        ADDRESS.sub("@user", after[:CONTEXT_LETTERS]) + "…" * bool(last < high or len(after) > CONTEXT_LETTERS),
    )


def find_examples(raw: RawPosts, scorer: Scorer, priority: Array) -> dict[int, list[Example]]:
    """EXAMPLES for each entry, or fewer for the last ones in `priority` when a page can't hold them all."""
    wanted = np.zeros(len(scorer.entries), np.int64)
    wanted[priority[:MOST_ENTRIES]] = 1
    wanted[priority[: (MOST_EXAMPLES - wanted.sum()) // (EXAMPLES - 1)]] = EXAMPLES
    examples: dict[int, list[Example]] = {}

    def matched(shard: Shard) -> tuple[pl.Series, Tokens, pl.DataFrame]:
        hashes = shard.arrays["posts"]["words_hash"] | 1  # an Index takes no 0
        texts = shard.texts(Index(hashes).firsts)
        analysed = scorer.language.analyse(scorer.language.tokenize(texts))
        tokens, matches = analysed.words, scorer.matcher.match_words(analysed)
        useful = (wanted[matches.entries] > 0) & matches.records["is_first"]
        columns = {
            "entry": matches.entries,
            "post": owners(matches.offsets),
            "at": matches.starts,
            "length": matches.lengths,
        }
        return texts, tokens, pl.DataFrame({name: values[useful] for name, values in columns.items()})

    for texts, tokens, found in parallel(matched, (shard for shard in raw.shards if "texts" in shard.arrays)):
        found = found.filter(pl.int_range(pl.len()).over("entry") < wanted[found["entry"].to_numpy()])
        posts = found["post"].unique()
        cleaned = dict(zip(posts, clean(texts.gather(posts)), strict=True))
        for entry, post, at, length in found.iter_rows():
            example = _snippet(cleaned[post], tokens, post, at, length)
            if example not in examples.setdefault(entry, []):
                examples[entry].append(example)
                wanted[entry] -= 1
        if not wanted.any():
            break
    return examples


def masked(texts: pl.Series) -> list[str]:
    """Whole texts, without names, links and addresses."""
    tokens = tok.tokenize(texts)
    ends = pairwise(tokens.offsets.tolist())
    whole = (_masked(text, tokens, *each, 0, len(text)) for text, each in zip(clean(texts), ends, strict=True))
    return [ADDRESS.sub("@user", text) for text in whole]

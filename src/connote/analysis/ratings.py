"""How a lexicon agrees with words that people rated."""

from typing import Any

import polars as pl

from connote.schema import LEAN, SIGN

TOP = (100, 1000)
FEWEST_RATED = 3
RANKING = LEAN + 1e-3 * pl.col("score")  # the score only settles ties


def _agreement(words: pl.DataFrame) -> dict[str, Any]:
    is_polar = words.sort("neutral", maintain_order=True)["is_polar"]
    return {
        "words": len(words),
        "spearman": words.select(pl.corr(RANKING, "rating", method="spearman")).item(),
        **{f"precision_at_{n}": is_polar.head(n).mean() for n in TOP if n <= len(words)},
        "precision_by_chance": is_polar.mean(),
    }


def against_ratings(entries: pl.DataFrame, rated: pl.DataFrame) -> dict[str, Any]:
    """Rank correlation, and precision at n: the share of polar words among those that the lexicon is surest of."""
    commonest_first = entries.sort("count", descending=True, maintain_order=True)
    words = commonest_first.unique("word", keep="first", maintain_order=True)
    both = words.join(rated.select("word", rating="score", is_polar=SIGN != 0), on="word", maintain_order="left")
    parts = {"all entries": both, "learned entries": both.filter(source="learned")}
    return {
        name: _agreement(part)
        for name, part in parts.items()
        if len(part) >= FEWEST_RATED and part["rating"].n_unique() > 1
    }

"""Print real uses of each ambiguous word under each tag, for a language model to count in sources/en/senses.tsv."""

import numpy as np
import polars as pl
from pool import english_pools

import connote
from connote.runtime.runs import owners
from connote.schema import ANY, IS_PHRASE
from connote.text.languages import ENGLISH
from connote.text.tags import NAMES, POS

POSTS_OF_A_POOL = 40_000
FEWEST_USES, MOST_USES = 6, 20
WORD_CLASSES = [NAMES[tag] for tag in "NVAR!P"]
CONTEXT = 6  # tokens on each side


def main() -> None:
    tokens = ENGLISH.tokenize(pl.concat(posts.head(POSTS_OF_A_POOL) for posts in english_pools().values()))
    words, tags = tokens.spellings(np.arange(len(tokens.keys))), pl.Series(POS).gather(ENGLISH.tags(tokens))
    table = pl.DataFrame({"word": words, "pos": tags, "post": owners(tokens.offsets)}).with_row_index("token")

    # Inside a phrase of the lexicon, a word's own entry doesn't count.
    bundled = connote.load("en")
    phrases = bundled.with_table(bundled.table.filter(IS_PHRASE, pos=ANY)).scorer.matcher.match_tokens(tokens)
    in_phrases = [
        start + step for start, length in zip(phrases.starts, phrases.lengths, strict=True) for step in range(length)
    ]
    uses = table.filter(
        pl.col("word").is_in(ENGLISH.ambiguous_words),
        pl.col("pos").is_in(WORD_CLASSES),
        ~pl.col("token").is_in(in_phrases),
    )
    for (word, pos), rows in uses.sort("word", "pos").group_by("word", "pos", maintain_order=True):
        if len(rows) >= FEWEST_USES:
            print(f"\n{word}\t{pos}")
            for token, post in rows.sample(min(MOST_USES, len(rows)), seed=0).select("token", "post").rows():
                start, end = (
                    max(token - CONTEXT, tokens.offsets[post]),
                    min(token + CONTEXT + 1, tokens.offsets[post + 1]),
                )
                print("  ", *words[start:token], f"[{word}]", *words[token + 1 : end])


if __name__ == "__main__":
    main()

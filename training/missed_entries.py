"""List the words and phrases whose posts a bundled lexicon keeps getting wrong, for a language model to judge.

Those that it finds to carry sentiment go into the seed. The rest are topics, and get no score.
"""

import sys

import numpy as np
import polars as pl
from labelled import IS_HELD_OUT, labelled
from lexicons import sample_of
from trust import trust_in
from value_fit import Sample, stacked

import connote
from connote.lexicon.entries import holds_any
from connote.lexicon.matcher import Matcher
from connote.runtime.runs import owners
from connote.text import tokenizer as tok
from connote.text.languages import language_of
from connote.text.words import types_of

LEAST_Z = {1: 2.0, 2: 3.0, 3: 3.0, 4: 3.3}  # by the number of words; more of the longer ones would pass by chance
FEWEST_POSTS, LEAST_STEP, PRIOR_PRECISION = 5, 0.25, 2
GRADIENT = pl.col("gradient")


def missed(sample: Sample, table: pl.DataFrame) -> pl.DataFrame:
    """A score test. `step` is the score that would mend a candidate's posts."""
    likelihood = sample.likelihood(sample.matches(Matcher(table, sample.language)), len(table))
    likelihood.loss(stacked(table))
    (gradients, curvatures), posts = likelihood.post_derivatives(), owners(sample.tokens.offsets)
    words, flags = types_of(sample.tokens), sample.tokens.flags
    is_word = np.isin(flags >> tok.KIND_SHIFT, (tok.WORD, tok.EMOTICON, tok.EMOJI))
    tokens = pl.DataFrame(
        {
            "word": words.words.gather(words.ids),
            "clause": np.cumsum(flags & tok.CLAUSE > 0),
            "gradient": gradients[posts],
            "curvature": curvatures[posts],
        }
    ).with_columns(word=pl.when(pl.Series(is_word)).then("word"))

    found = []
    for length, least_z in LEAST_Z.items():
        phrase = pl.concat_str((pl.col("word").shift(-k) for k in range(length)), separator=" ")
        grams = tokens.with_columns(word=phrase).filter(pl.col("clause") == pl.col("clause").shift(1 - length))
        tests = (
            grams.drop_nulls()
            .unique(["word", "clause"])
            .group_by("word")
            .agg(
                posts=pl.len(),
                step=-GRADIENT.sum() / (pl.col("curvature").sum() + PRIOR_PRECISION),
                z=GRADIENT.sum().abs() / (GRADIENT**2).sum().sqrt(),
            )
        )
        found.append(
            tests.filter(pl.col("posts") >= FEWEST_POSTS, pl.col("z") >= least_z, pl.col("step").abs() >= LEAST_STEP)
        )
    is_new = ~pl.col("word").is_in(table.filter(pl.col("score") != 0)["word"].implode())
    return pl.concat(found).filter(is_new, ~holds_any(sample.language.identity_terms)).sort("z", descending=True)


if __name__ == "__main__":
    language = language_of(sys.argv[1])
    posts = sample_of(labelled(language.code).filter(~IS_HELD_OUT), language, trust_in(language.code).value_weights)
    missed(posts, connote.load(language.code).table).write_csv(sys.stdout, separator="\t", float_precision=2)

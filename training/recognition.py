"""Rebuild data/recognition.npz, which tells the languages of languages.toml apart, from their words' frequencies."""

from itertools import islice

import numpy as np
import polars as pl
import regex
import wordfreq
from recipes import RECIPES, frequencies

from connote.text import recognition as model
from connote.text.keys import code_points, keys_of
from connote.text.languages import LANGUAGES
from connote.text.shapes import FIRST_UNSPACED

IN_WORDFREQ = {"tl": "fil"}
LISTED_WORDS, OF_OTHERS, READ_WORDS = 5000, 2500, 60_000  # of a language with a lexicon; without one; for grams
RARE = 2e-6  # the frequency that any word is granted in any language
GRAM_TRUST, LARGEST_GRAM = 0.45, 3.0  # each letter is in three grams
FOREIGN_SCRIPT = 1e-5  # the least share of a language's words
# What a word of an unknown language is worth to `und`. The right language gets about 5, and a wrong one about 1.
UNKNOWN_WORD = 2.0
SCRIPTS = ["Latin", "Cyrillic", "Arabic", "Greek", "Hebrew", "Devanagari", "Bengali", "Tamil", "Han", "Hangul"]
SHARED_SCRIPTS = SCRIPTS[:3]  # in which many languages that we don't know are written
PATTERNS = [regex.compile(rf"\p{{{name}}}") for name in SCRIPTS] + [regex.compile(r"\p{Hiragana}|\p{Katakana}")]


def steps(logs: np.ndarray) -> np.ndarray:
    """A row for each item, in the model's units and width."""
    rows = np.clip(np.round(logs * model.EVIDENCE_STEPS), -127, 127).astype(np.int8)
    return np.pad(rows, ((0, 0), (0, model.WIDTH - rows.shape[1])))


def words_of(code: str) -> pl.DataFrame:
    shares = frequencies(code) if code in RECIPES else wordfreq.get_frequency_dict(IN_WORDFREQ.get(code, code))
    if code in ("ja", "zh"):  # our own texts' tokens are whole clauses
        shares = wordfreq.get_frequency_dict(code)
    table = pl.DataFrame(list(islice(shares.items(), READ_WORDS)), ["word", "share"], orient="row")
    return table.filter(pl.col("word").str.contains(r"^\p{L}[\p{L}\p{M}']*$"))


def script_of_blocks() -> np.ndarray:
    """Each block's place in PATTERNS by most of its letters, or one more for any other script, or -1 for no letters."""
    result = []
    for start in range(0, model.LAST_LETTER, 1 << model.BLOCK_BITS):
        letters = "".join(
            letter for point in range(start, start + (1 << model.BLOCK_BITS)) if (letter := chr(point)).isalpha()
        )
        counts = [len(pattern.findall(letters)) for pattern in PATTERNS]
        others = len(regex.findall(r"[^\p{Common}]", letters)) - sum(counts)
        result.append(np.argmax([*counts, others]) if sum(counts) + others else -1)
    return np.array(result)


def of_scripts(tables: list[pl.DataFrame]) -> np.ndarray:
    blocks, columns = script_of_blocks(), []
    for table in tables:
        letters, edges = code_points(table["word"])
        scripts = blocks[np.minimum(letters, model.LAST_LETTER) >> model.BLOCK_BITS]
        counts = (letters >= FIRST_UNSPACED) | np.isin(np.arange(len(letters)), edges)  # as the model reads them
        weights = np.repeat(table["share"].to_numpy(), np.diff(edges)) * counts * (scripts >= 0)
        shares = np.bincount(scripts.clip(0), weights, len(PATTERNS) + 1)
        columns.append(np.log(shares / shares.sum() + FOREIGN_SCRIPT))
    # Two kinds of unknown language, or a post in Thai would vouch for short posts in Latin letters.
    foreign, scripts = np.log(FOREIGN_SCRIPT), np.arange(len(PATTERNS) + 1)
    in_shared_script = np.where(scripts < len(SHARED_SCRIPTS), UNKNOWN_WORD, foreign)
    in_own_script = np.where(scripts == len(PATTERNS), -foreign, foreign)
    by_script = np.column_stack([*columns, in_shared_script, in_own_script])
    return steps(by_script[blocks] * (blocks >= 0)[:, None])


def of_grams(tables: list[pl.DataFrame]) -> np.ndarray:
    """Against the mean of the languages. Only rare words are read by their grams, so each word counts once."""
    columns = []
    for table in tables:
        letters = code_points("\0" + table["word"] + "\0")[0].astype(np.int64)
        rows = model.gram_row(letters[:-2], letters[1:-1], letters[2:])[letters[1:-1] != 0]
        columns.append(np.bincount(rows, minlength=1 << model.GRAM_BITS) / len(rows))
    # Languages without blanks are known by their scripts, and their grams would only collide with others'.
    shares = np.column_stack(columns) * [not language.unspaced for language in LANGUAGES.values()]
    ratios = (shares + 1e-6) / (shares.mean(1, keepdims=True) + 1e-6)
    return steps(GRAM_TRUST * np.log(ratios).clip(-LARGEST_GRAM, LARGEST_GRAM))


def main() -> None:
    codes = list(LANGUAGES)
    tables = [words_of(code) for code in codes]
    sizes = (LISTED_WORDS if code in RECIPES or code == "en" else OF_OTHERS for code in codes)
    listed = pl.concat(table.head(size) for table, size in zip(tables, sizes, strict=True))
    words = listed.sort("share", "word", descending=True)["word"].unique(
        maintain_order=True
    )  # common rows lie together
    words = words.filter(~words.str.contains("[\u2e80-\U0010ffff]"))
    shares = np.column_stack([words.replace_strict(table["word"], table["share"], default=0) for table in tables])
    evidence = steps(np.log1p(shares / RARE) * (shares > RARE))
    np.savez_compressed(
        model.MODEL_FILE,
        codes=[*codes, model.UNKNOWN, model.UNKNOWN],
        keys=keys_of(words),
        sizes=(evidence != 0).sum(1).astype(np.uint8),
        columns=evidence.nonzero()[1].astype(np.uint8),
        evidence=evidence[evidence != 0],
        of_grams=of_grams(tables),
        of_scripts=of_scripts(tables),
    )


if __name__ == "__main__":
    main()

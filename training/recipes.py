"""What a language's bundled files are made from: its recipe, its texts and its words' frequencies."""

import re
import tomllib
from collections import Counter
from functools import cache

import numpy as np
import polars as pl
import wordfreq
from common import BUNDLED, DATA, SOURCES, texts

from connote.text.languages import language_of
from connote.text.tokenizer import KIND_SHIFT, WORD

RECIPES = tomllib.loads((SOURCES / "recipes.toml").read_text("utf-8"))
BY_RECIPE = [code for code in RECIPES if code != "ru"]  # Russian takes only its forms from its recipe
OWN_TEXT_SHARE = 0.3  # of a word's frequency, since posts hold slang and spellings that wordfreq lacks
FEWEST_USES = 2
NEAR_GRADE = 1
MOODS = ("wish", "condition", "past", "hearsay")
MISDECODED = r"\p{Latin}\p{Han}|\p{Han}\p{Latin}"  # some posts were read in the wrong encoding
LISTED_FREQUENCY = 1e-6  # at least, for a word that the sources list
LEANING = {"positive": 0.5, "negative": -0.5}


def context(code: str) -> dict:
    return tomllib.loads((SOURCES / code / "context.toml").read_text("utf-8"))


def items(text: str) -> list[str]:
    """Of a list in a context.toml. A comma after a blank is part of its item."""
    return [item.strip() for item in re.split(r"(?<! ),", text) if item.strip()]


def written_sentences(code: str) -> pl.Series:
    lines = (SOURCES / code / "contrasts.txt").read_text("utf-8").splitlines()
    return pl.Series("text", [cell[2:] for line in lines for cell in line.split(" | ")[1:]], pl.String)


def labelled_by_people(code: str) -> pl.DataFrame:
    if name := RECIPES[code].get("labelled"):
        return pl.read_csv(DATA / "labelled" / "train" / f"{name}.csv").drop_nulls()
    return pl.DataFrame(schema={"text": pl.String, "label": pl.String})


@cache
def own_texts(code: str) -> pl.Series:
    """All the language's text that may be learned from."""
    parts = [written_sentences(code), labelled_by_people(code)["text"]]
    corpora = sorted((DATA / "corpora").glob(f"{code}_*.parquet"))
    return pl.concat(parts + [texts(path.stem) for path in corpora]).drop_nulls().unique(maintain_order=True)


def spelled_words(code: str, posts: pl.Series) -> pl.Series:
    """The words of the posts, as the tokenizer spells them."""
    tokens = language_of(code).tokenize(posts)
    return tokens.spellings((tokens.flags >> KIND_SHIFT == WORD).nonzero()[0])


def folding(code: str) -> dict[int, str]:
    """For `str.translate`."""
    return {ord(letter): to for to, letters in RECIPES[code].get("folds", {}).items() for letter in letters}


@cache
def frequencies(code: str) -> dict[str, float]:
    """Of the words as they are written, commonest first."""
    shares = Counter({word: share * (1 - OWN_TEXT_SHARE) for word, share in wordfreq.get_frequency_dict(code).items()})
    words = spelled_words(code, own_texts(code))
    words = words.filter(~words.str.contains(MISDECODED))
    for word, count in words.value_counts().filter(pl.col("count") >= FEWEST_USES).sort(words.name).rows():
        # A small collection would make its every word look common.
        shares[word] += OWN_TEXT_SHARE * count / max(len(words), 500_000)
    for word in spelled_words(code, pl.Series([*grades(code), *sorted(group_terms(code))])):
        shares[word] = max(shares[word], LISTED_FREQUENCY)
    return {word: share for word, share in shares.most_common() if word[0].isalpha()}


@cache
def grades(code: str) -> dict[str, float]:
    """The seed and the words that only lean, as they were typed."""
    seed = pl.read_csv(BUNDLED / code / "seed.tsv", separator="\t", quote_char=None)
    leanings = context(code).get("connotations", {})
    return {word: LEANING[sign] for sign, words in leanings.items() for word in items(words)} | dict(seed.rows())


@cache
def _shifters(code: str) -> set[str]:
    """But for those that are verbs of any form."""
    groups = (group for group in context(code)["shifters"] if group["kind"] not in ("rise", "fall", "removal"))
    return {item for group in groups for item in items(group["words"])}


@cache
def _shifting_forms(code: str) -> set[str]:
    """A wish or a condition often lies in a verb's form, which its lemma would lose."""
    groups = (group for group in context(code)["shifters"] if group["kind"] in MOODS)
    return {word for group in groups for item in items(group["words"]) for word in item.split()}


@cache
def group_terms(code: str) -> set[str]:
    """The identity terms and names, as they were typed."""
    files = (BUNDLED / code / name for name in ("identities.txt", "names.txt"))
    return {line for file in files for line in file.read_text("utf-8").splitlines() if line[:2] != "# "}


def stays_apart(form: str, lemma: str, code: str) -> bool:
    """Whether the sources give a form a meaning that its lemma lacks."""
    grade, terms = grades(code), group_terms(code)
    own, of_lemma = grade.get(form), grade.get(lemma, 0)
    has_own_grade = own is not None and (np.sign(own) != np.sign(of_lemma) or abs(own - of_lemma) > NEAR_GRADE)
    is_shifting = form in _shifters(code) or (form in _shifting_forms(code) and not of_lemma)
    return has_own_grade or is_shifting or (form in terms and lemma not in terms)

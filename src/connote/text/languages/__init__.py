"""The known languages, and which of them some posts are in."""

import re
import tomllib
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array
from connote.text import recognition
from connote.text.language import SCRIPTS, Language, Shifters
from connote.text.languages.english import English
from connote.text.languages.russian import Russian
from connote.text.recognition import UNKNOWN
from connote.text.tokenizer import Conventions, Tokens, tokenize

WITH_OWN_CODE = {"en": English, "ru": Russian}
SAMPLE_POSTS, SAMPLE_LETTERS = 500, 300


def _declared(code: str, declaration: dict[str, Any]) -> Language:
    fields = dict(declaration)
    fields["script"] = SCRIPTS[fields.get("script", "any")]
    fields |= {key: tuple(fields.get(key, "").split()) for key in ("prefixes", "negating_prefixes", "aliases")}
    fields["shifters"] = Shifters(**{role: tuple(words.split()) for role, words in fields.get("shifters", {}).items()})
    conventions = Conventions(fields.pop("brackets", False), tuple(fields.pop("characters", {}).items()))
    return WITH_OWN_CODE.get(code, Language)(code, conventions=conventions, **fields)


_DECLARATIONS = tomllib.loads((BUNDLED / "languages.toml").read_text("utf-8"))
LANGUAGES = {code: _declared(code, declaration) for code, declaration in _DECLARATIONS.items()}
ENGLISH, RUSSIAN = LANGUAGES["en"], LANGUAGES["ru"]
WITH_LEXICONS = sorted(code for code, language in LANGUAGES.items() if language.bundled("lexicon.parquet"))


@cache
def language_of(code: str) -> Language:
    names = {name.lower(): each for each in LANGUAGES.values() for name in (each.name, *each.aliases)} | LANGUAGES
    plain = re.split("[-_]", code.strip().lower())[0]
    if plain not in names and not re.fullmatch("[a-z]{2,3}", plain):
        raise ConnoteError(f"{code!r} is not a language code; use one such as en, ru or es")
    return names.get(plain) or _undeclared(plain)


@cache
def _undeclared(code: str) -> Language:
    return Language(code, "an unrecognised language" if code == UNKNOWN else f"language {code!r}")


def _sample(texts: pl.Series) -> Tokens:
    """By their hashes, so that their order doesn't matter."""
    texts = texts.drop_nulls()
    if len(texts) > SAMPLE_POSTS:
        texts = texts.gather(np.argpartition(texts.hash().to_numpy(), SAMPLE_POSTS)[:SAMPLE_POSTS])
    return tokenize(texts.str.slice(0, SAMPLE_LETTERS).sort())


def shares_in(texts: pl.Series) -> Array:
    """Of each language that can be recognised. With too little evidence, the texts are English."""
    return recognition.shares_among(_sample(texts), ENGLISH.code)


def shares_by_file(texts: pl.Series, files: Array) -> Array:
    """The `shares_in` each of several files, which are too small to be sampled. `files` has each text's number."""
    is_there = texts.is_not_null().to_numpy()
    tokens = tokenize(texts.filter(is_there).str.slice(0, SAMPLE_LETTERS))
    return recognition.shares_by_group(tokens, ENGLISH.code, files[is_there], files[-1] + 1)


def commonest(shares: Array) -> Language:
    return language_of(recognition.model().codes[shares.argmax()])


def recognise(texts: pl.Series, expected: Language = ENGLISH) -> Language:
    """The language that most of the texts are in. With too little evidence, the one that was expected.

    >>> recognise(pl.Series(["Это очень хорошо"])).code, recognise(pl.Series(["ok 👍"])).code
    ('ru', 'en')
    """
    if expected.code == UNKNOWN:  # which may be any
        return expected
    sample, model = _sample(texts), recognition.model()
    columns = recognition.likeliest(sample, recognition.prior_of(recognition.shares_among(sample, expected.code)))
    posts = np.bincount(columns[np.diff(sample.offsets) > 0], minlength=len(model.codes))
    return expected if posts[model.column_of(expected.code)] == posts.max() else commonest(posts)

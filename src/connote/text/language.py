"""What a language contributes to reading text. This base class is a language that we know little about."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import polars as pl

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array
from connote.text import tokenizer
from connote.text.tags import BY_KIND
from connote.text.tokenizer import Tokens

# The first and last code point of each script's letters.
SCRIPTS = {"latin": (0, 0x24F), "cyrillic": (0x400, 0x52F), "any": (0, 0x10FFFF)}
Words = tuple[str, ...]


class Shifters(NamedTuple):
    """The words that change what the entries around them count for."""

    negators: Words = ()
    contrasts: Words = ()
    intensifiers: Words = ()
    softeners: Words = ()


@dataclass(frozen=True, eq=False)
class Language:
    """Declared in data/languages.toml. Only lemmas and tags need a subclass."""

    code: str
    name: str
    script: tuple[int, int] = SCRIPTS["latin"]
    common: Words = ()  # frequent words that other languages lack, by which it is recognised
    shifters: Shifters = Shifters()
    prefixes: Words = ()  # those that often start an opinion word
    elisions: Words = ()  # short words that an apostrophe joins to the next, as in l'échec
    brackets: bool = False  # whether an unpaired round bracket is a smiley
    capitalises_nouns: bool = False  # so that a capital is no sign of a name
    stemmer: str = ""  # Snowball's name for it
    has_tags: ClassVar[bool] = False
    has_lemmas: ClassVar[bool] = False

    def tokenize(self, texts: pl.Series) -> Tokens:
        return tokenizer.tokenize(texts, brackets=self.brackets)

    def lemmas(self, words: pl.Series) -> pl.Series:
        return words

    def without_elision(self, words: pl.Series) -> pl.Series:
        return words.str.replace(f"^(?:{'|'.join(self.elisions)})'", "") if self.elisions else words

    def lemma_keys(self, tokens: Tokens) -> Array:
        """The key of each token's lemma. Scoring needs no more, and a language can make this quick."""
        return tokens.keys

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        return BY_KIND[tokens.flags >> tokenizer.KIND_SHIFT]

    def ambiguous(self, words: list[str], tag_counts: Array) -> Array:
        """Whether each word can be more than one part of speech."""
        return tag_counts.max(1) < 0.9 * tag_counts.sum(1)

    def bundled(self, name: str) -> Path | None:
        """One of this language's own data files, if it has it."""
        path = BUNDLED / self.code / name
        return path if path.exists() else None

    @cached_property
    def dictionary(self) -> pl.Series | None:
        """The words of edited text, if any are bundled."""
        path = self.bundled("general.parquet")
        return pl.read_parquet(path, columns=["word"], glob=False)["word"] if path else None

    def _terms(self, name: str) -> list[str]:
        """A term a line, under headings that start with "# "."""
        path = self.bundled(name)
        return [line for line in path.read_text("utf-8").splitlines() if line[:2] != "# "] if path else []

    @cached_property
    def words_that_are_names(self) -> list[str]:
        """Opinion words such as "grace", which a capital inside a sentence makes a name."""
        return self._terms("homographs.txt")

    @cached_property
    def identity_terms(self) -> list[str]:
        """Plain names of groups of people, and of people and places."""
        return self._terms("identities.txt") + self._terms("names.txt")

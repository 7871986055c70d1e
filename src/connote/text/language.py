"""What a language contributes to reading text. With the defaults, it is one that we know nothing about."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from connote.runtime.files import BUNDLED
from connote.runtime.hashing import Index, slots_of
from connote.runtime.kernels import Array
from connote.text import tokenizer
from connote.text.forms import NO_READING, Forms, forms_of
from connote.text.keys import keys_of
from connote.text.morphology import Analysed, Morphology, analysed
from connote.text.tagger import Network
from connote.text.tags import BY_KIND
from connote.text.tokenizer import Conventions, Tokens, by_post

# The first and last code point of each script's letters.
SCRIPTS = {"latin": (0, 0x24F), "cyrillic": (0x400, 0x52F), "arabic": (0x600, 0x77F), "cjk": (0x2E80, 0xD7AF)}
SCRIPTS["any"] = (0, 0x10FFFF)
Words = tuple[str, ...]
ASCII = 128
NO_KEYS = np.zeros(2, np.int64)  # as an open-addressed table


class Shifters(NamedTuple):
    """The words that change what the entries around them count for."""

    negators: Words = ()
    final_negators: Words = ()  # those that follow what they negate
    contrasts: Words = ()
    intensifiers: Words = ()
    softeners: Words = ()


@cache
def _forms_in(path: Path) -> Forms:
    return forms_of(pl.read_parquet(path, glob=False))


@dataclass(frozen=True, eq=False)
class Language:
    """Declared in data/languages.toml, with its files in data/CODE. Only tags need a subclass."""

    code: str
    name: str
    aliases: Words = ()  # its three-letter codes, and those that people take for its own
    script: tuple[int, int] = SCRIPTS["any"]
    shifters: Shifters = Shifters()
    prefixes: Words = ()  # those that often start an opinion word
    negating_prefixes: Words = ()
    conventions: Conventions = Conventions()
    joiners: str = "-"  # signs that join two words in one token, as in l'échec
    unspaced: bool = False  # whether one token may be any number of words
    compounds: bool = False  # whether writers make up words out of others
    capitalises_nouns: bool = False  # so that a capital is no sign of a name
    stemmer: str = ""  # Snowball's name for it
    kept: Array = field(default_factory=lambda: NO_KEYS)  # see `keeping`
    has_tags: ClassVar[bool] = False

    def bundled(self, name: str) -> Path | None:
        """One of this language's own data files, if it has it."""
        path = BUNDLED / self.code / name
        return path if path.exists() else None

    @cached_property
    def morphology(self) -> Morphology | None:
        """None where a word is a token as it was written."""
        path = self.bundled("forms.parquet")
        return self.morphology_by(_forms_in(path)) if path else None

    def morphology_by(self, forms: Forms) -> Morphology:
        is_joiner = np.isin(np.arange(ASCII), list(self.joiners.encode()))
        return Morphology(forms, is_joiner, self.unspaced, self.kept)

    def keeping(self, entries: pl.Series) -> "Language":
        """This language, but with the words of these entries left as they are written."""
        if entries.is_empty() or self.morphology is None:
            return self
        return replace(self, kept=Index(self.tokenize(entries).keys).slots)

    def tokenize(self, texts: pl.Series) -> Tokens:
        return tokenizer.tokenize(texts, self.conventions)

    def analyse(self, tokens: Tokens, *, spells_all: bool = True) -> Analysed:
        """Without `spells_all`, it is quicker, and only unlisted words keep all their letters."""
        if self.morphology is None:
            return Analysed(tokens, tokens, None)
        return analysed(tokens, self.morphology, spells_all=spells_all)

    def words_in(self, texts: pl.Series) -> Tokens:
        return self.analyse(self.tokenize(texts)).words

    def normalised(self, entries: pl.Series, *, as_written: bool = False) -> pl.Series:
        """Words and phrases as someone typed them, in the spelling that a lexicon uses.

        >>> from connote.text.languages import ENGLISH, LANGUAGES
        >>> ENGLISH.normalised(pl.Series(["Can’t  WAIT", ":d", "❤️"])).to_list()
        ["can't wait", ':D', '❤']
        >>> LANGUAGES["fr"].normalised(pl.Series(["L'échec", "géniales"])).to_list()
        ['le échec', 'génial']
        """
        words = self.tokenize(entries) if as_written else self.words_in(entries)
        spellings = words.spellings(np.arange(len(words.keys)))
        return by_post(spellings, words.offsets).list.join(" ").rename(entries.name)

    def fallback_keys(self, words: pl.Series) -> Array:
        """The key that the matcher tries second, for each of some words in normal spelling.

        It is that of a hashtag's lemma, of an unlisted word's stem, or else the word's own.
        """
        keys, rows = keys_of(words), np.arange(len(words))
        if self.morphology is not None:  # a listed form is its own fallback, which spares most of the work
            forms = self.morphology.forms
            rows = np.flatnonzero(forms.readings[slots_of(forms.keys, keys), 0] == NO_READING)
        tokens = self.tokenize(words.gather(rows))
        found = analysed(tokens, self.morphology._replace(kept=NO_KEYS)).words if self.morphology else tokens
        single = np.flatnonzero(np.diff(found.offsets) == 1)
        first, rows = found.offsets[single], rows[single]
        keys[rows] = np.where(found.keys[first] == keys[rows], found.fallbacks[first], keys[rows])
        return keys

    def other_forms(self, names: pl.Series) -> list[pl.Series]:
        """Columns of the other forms of some nouns, where words aren't reduced to lemmas. A cell may be null."""
        return []

    @property
    def network(self) -> Network | None:
        """The tagger's, if it has one."""
        return None

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        return BY_KIND[tokens.flags >> tokenizer.KIND_SHIFT]

    def word_tags(self, text: Analysed, wanted: Array | None = None) -> Array:
        """A tagger reads the tokens as they were written."""
        if not self.has_tags or text.sources is None:
            return self.tags(text.words, wanted)
        return text.of_words(self.tags(text.written))

    def ambiguous(self, words: list[str], tag_counts: Array) -> Array:
        """Whether each word can be more than one part of speech."""
        return tag_counts.max(1) < 0.9 * tag_counts.sum(1)

    @cached_property
    def dictionary(self) -> pl.Series | None:
        """The words of edited text, if any are bundled."""
        path = self.bundled("general.parquet")
        return pl.read_parquet(path, columns=["word"], glob=False)["word"] if path else None

    @cached_property
    def real_words(self) -> pl.Series | None:
        """Those of any dictionary, and common slang."""
        path = self.bundled("words.parquet")
        return pl.read_parquet(path, columns=["word"], glob=False)["word"] if path else None

    def _terms(self, name: str) -> list[str]:
        """A term a line, under headings that start with "# "."""
        if not (path := self.bundled(name)):
            return []
        typed = [line for line in path.read_text("utf-8").splitlines() if line and line[:2] != "# "]
        return self.normalised(pl.Series(typed)).to_list() if self.morphology else typed

    @cached_property
    def words_that_are_names(self) -> list[str]:
        """Opinion words such as "grace", which a capital inside a sentence makes a name."""
        return self._terms("homographs.txt")

    @cached_property
    def identity_terms(self) -> list[str]:
        """Plain names of groups of people, and of people and places."""
        return self._terms("identities.txt") + self._terms("names.txt")

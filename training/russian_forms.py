"""Rebuild data/ru/forms.parquet: pymorphy3's lemma and tag for the words of the Russian corpora."""

import polars as pl
from common import BUNDLED, DATA, texts

from connote.text.languages import RUSSIAN
from connote.text.languages.russian import analysed
from connote.text.tokenizer import KIND_SHIFT, WORD
from connote.text.words import types_of


def words_in(name: str) -> pl.Series:
    tokens = RUSSIAN.tokenize(texts(name))
    types = types_of(tokens)
    return types.words.filter(tokens.flags[types.firsts] >> KIND_SHIFT == WORD)


def main() -> None:
    words = pl.concat(words_in(path.stem) for path in sorted((DATA / "corpora").glob("ru_*.parquet"))).unique().sort()
    # Latin words are mostly user names and brands, and need no analysis.
    table = analysed(words.filter(words.str.contains(r"^[а-яё-]{1,30}$")))
    table.write_parquet(BUNDLED / "ru" / "forms.parquet", compression_level=19)


if __name__ == "__main__":
    main()

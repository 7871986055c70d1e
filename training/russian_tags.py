"""Rebuild data/ru/tags.parquet: pymorphy3's tag for the words of the Russian corpora."""

import polars as pl
from common import BUNDLED, DATA, texts

from connote.text.languages import RUSSIAN
from connote.text.languages.russian import tag_of
from connote.text.tokenizer import KIND_SHIFT, WORD
from connote.text.words import types_of


def words_in(name: str) -> pl.Series:
    tokens = RUSSIAN.tokenize(texts(name))
    types = types_of(tokens)
    return types.words.filter(tokens.flags[types.firsts] >> KIND_SHIFT == WORD)


def main() -> None:
    words = pl.concat(words_in(path.stem) for path in sorted((DATA / "corpora").glob("ru_*.parquet"))).unique().sort()
    # Latin words are mostly user names and brands, and need no analysis.
    words = words.filter(words.str.contains(r"^[а-яё-]{1,30}$"))
    table = pl.DataFrame({"word": words, "tag": pl.Series(map(tag_of, words), dtype=pl.Int8)})
    table.write_parquet(BUNDLED / "ru" / "tags.parquet", compression_level=19)


if __name__ == "__main__":
    main()

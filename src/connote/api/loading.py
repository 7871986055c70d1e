"""The light calls: these import nothing that only a build needs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from connote.corpus.columns import Request
from connote.corpus.mapping import map_batches
from connote.corpus.markup import clean
from connote.corpus.reader import Batch, read_posts
from connote.corpus.sources import like_input, sources_of
from connote.corpus.tally import Tally
from connote.errors import ConnoteError
from connote.lexicon.corrections import ignored_words, without_words
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import read_lexicon
from connote.runtime.forks import fork_safe
from connote.settings import Reading, Settings
from connote.store.ingest import recognised
from connote.text.language import Language
from connote.text.languages import language_of
from connote.text.tags import TAGS
from connote.text.tokenizer import as_written, by_post


@fork_safe
def load(lexicon: Any = None, *, language: str | None = None, ignore: Any = ()) -> Lexicon:
    """A bundled lexicon ("en" or "ru"), a saved one, one in another project's format, or a table of words.

    `language` says whose rules a bare word list follows. With no lexicon, it picks the bundled one (default: English).
    The words in `ignore`, or in files of them, get no score.
    """
    ignore = Settings(ignore=ignore).ignore
    if lexicon is None:
        lexicon = language_of(language).code if language else "en"
    if not isinstance(lexicon, Lexicon):
        lexicon = Lexicon(*read_lexicon(lexicon, language))
    elif language and language_of(language).code != lexicon.language:
        lexicon = Lexicon(read_lexicon(lexicon.table, language)[0], lexicon.card)
    if not ignore:
        return lexicon
    spoken = language_of(lexicon.language)
    return Lexicon(without_words(lexicon.table, ignored_words(ignore, spoken), spoken), lexicon.card)


@fork_safe
def read(posts: Any, **reading: Any) -> Any:
    """Posts as connote sees them: `row`, `text` without markup, `label` from -1 to 1, and `time`."""
    sources, tally = sources_of(posts), Tally()
    table = read_posts(sources, Request(Reading.only(reading), labels=True, times=True), tally)
    tally.warn_of_damage()
    text = pl.when(pl.col("text").is_not_null()).then(clean(table["text"]).str.strip_chars())
    return like_input(table.with_columns(text=text, time=pl.from_epoch("time").dt.replace_time_zone("UTC")), sources)


def _tagged(language: Language, batch: Batch) -> pl.DataFrame:
    texts = batch.posts["text"]
    tokens = language.tokenize(texts)
    tags = by_post(pl.Series(list(TAGS)).gather(language.tags(tokens)), tokens.offsets)
    return pl.DataFrame({"tokens": as_written(texts, tokens), "tags": tags})


def tag_frames(posts: Any, language: str | None, reading: Reading, tally: Tally) -> Iterator[pl.DataFrame]:
    sources, request = sources_of(posts), Request(reading)
    spoken, sources = (language_of(language), sources) if language else recognised(sources, request, tally)
    if not spoken.has_tags:
        raise ConnoteError(f"the posts are in {spoken.name}, which has no tagger; if not, pass --language")
    yield pl.DataFrame(schema=dict.fromkeys(("tokens", "tags"), pl.List(pl.String)))
    yield from map_batches(partial(_tagged, spoken), sources, request, tally)
    tally.warn_of_damage()


@fork_safe
def tag(posts: Any, *, language: str | None = None, **reading: Any) -> Any:
    """For each post, its `tokens` as they were written and their part-of-speech `tags`."""
    sources = sources_of(posts)
    return like_input(pl.concat(tag_frames(sources, language, Reading.only(reading), Tally())), sources)

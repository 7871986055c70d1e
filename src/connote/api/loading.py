"""The light calls: these import nothing that only a build needs."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

import polars as pl

from connote.corpus.ingest import language_for
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.mapping import map_batches
from connote.io.reader import Batch, read_posts
from connote.io.sources import like_input, sources_of
from connote.io.tally import Tally
from connote.keywords import ReadingKeywords, spelled_out
from connote.lexicon.ignoring import typed_words
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.multilingual import Multilingual
from connote.lexicon.storage import read_lexicon
from connote.runtime.forks import fork_safe
from connote.settings import Reading, Settings
from connote.text.language import Language
from connote.text.languages import ENGLISH, language_of
from connote.text.markup import clean
from connote.text.tags import TAGS
from connote.text.tokenizer import as_written, by_post


@fork_safe
def load(lexicon: Any = None, *, language: str | None = None, ignore: Any = ()) -> Lexicon:
    """Open a lexicon.

    Args:
        lexicon: A language's code for a bundled one, a saved one, a file in another project's format, a table or a
            dict. The default is the English one, which hands each post in another language to that language's.
        language: Whose lemmas and shifters a bare word list follows. With no `lexicon`, it picks the bundled one.
        ignore: Words, or files of them, that get no score.

    Returns:
        The lexicon.

    Example:
        >>> import connote
        >>> connote.load().score_text("What a lovely day").label
        'positive'
        >>> connote.load().score(["Das war leider gar nicht gut"]).select("label", "language").row(0)
        ('negative', 'de')
    """
    ignore = Settings(ignore=ignore).ignore
    if lexicon is None:
        lexicon = language_of(language).code if language else Multilingual(*read_lexicon(ENGLISH.code, None))
    if not isinstance(lexicon, Lexicon):
        lexicon = Lexicon(*read_lexicon(lexicon, language))
    elif language and language_of(language).code != lexicon.language:
        lexicon = Lexicon(read_lexicon(lexicon.table, language)[0], lexicon.card, lexicon.classes)
    return lexicon.without(typed_words(ignore))


@fork_safe
@spelled_out(Reading)
def read(posts: Any, **reading: Unpack[ReadingKeywords]) -> Any:
    """Read posts as connote sees them.

    Args:
        posts: A path, a list of paths, texts, or a pandas, polars or Arrow column or table.
        **reading: How to read them.

    Returns:
        A frame with `row`, `text` without markup, `label` from -1 to 1, and `time`. For pandas input it is pandas'.

    Example:
        >>> import connote
        >>> connote.read({"text": ["fish &amp; chips"], "label": ["positive"]}).select("text", "label").row(0)
        ('fish & chips', 1.0)
    """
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
    spoken, sources = language_for(sources, language, request, tally)
    if not spoken.has_tags:
        raise ConnoteError(f"the posts are in {spoken.name}, which has no tagger; if not, pass --language")
    yield pl.DataFrame(schema=dict.fromkeys(("tokens", "tags"), pl.List(pl.String)))
    yield from map_batches(partial(_tagged, spoken), sources, request, tally)
    tally.warn_of_damage()


@fork_safe
@spelled_out(Reading)
def tag(posts: Any, *, language: str | None = None, **reading: Unpack[ReadingKeywords]) -> Any:
    """Tokenize posts and tag their parts of speech.

    Args:
        posts: As for `read`.
        language: "en" or "ru". By default it is recognised.
        **reading: How to read the posts.

    Returns:
        A frame with each post's `tokens` as they were written, and their `tags` (those of Gimpel et al. 2011).

    Example:
        >>> import connote
        >>> connote.tag(["I agree :)"]).row(0)
        (['I', 'agree', ':)'], ['O', 'V', 'E'])
    """
    sources = sources_of(posts)
    return like_input(pl.concat(list(tag_frames(sources, language, Reading.only(reading), Tally()))), sources)

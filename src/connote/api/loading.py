"""The light calls: these import nothing that only a build needs."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from connote.corpus.ingest import language_for
from connote.errors import ConnoteError
from connote.io.columns import Request
from connote.io.lexicons.categories import categories_in
from connote.io.lexicons.pole_names import by_dimension
from connote.io.mapping import map_batches
from connote.io.reader import Batch, read_posts
from connote.io.sources import like_input, sources_of
from connote.io.tally import Tally
from connote.keywords import ReadingKeywords, spelled_out
from connote.lexicon.ignoring import typed_words
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.multilingual import Multilingual
from connote.lexicon.sets import LexiconSet, WithCategories, members_of, only_one, set_of
from connote.lexicon.storage import CARDS, choice_in, file_of, is_bundled, language_of_table, read_lexicon
from connote.runtime.forks import fork_safe
from connote.schema import classes_in
from connote.settings import Reading, Settings
from connote.text.language import Language
from connote.text.languages import ENGLISH, language_of
from connote.text.markup import clean
from connote.text.tags import TAGS
from connote.text.tokenizer import as_written, by_post


def _read(source: Any, language: str | None) -> Lexicon | LexiconSet:
    if (listed := None if is_bundled(source) else categories_in(source)) is None:
        table, card = read_lexicon(source, language)
        lexicons = [
            Lexicon(part, card.get(CARDS, {}).get(classes_in(part).poles, card)) for part in by_dimension(table)
        ]
        return LexiconSet.of_one_source(lexicons) if lexicons[1:] else lexicons[0]
    name, words = os.fspath(source), pl.DataFrame({"word": list(listed.words)}, {"word": pl.String})
    if words.is_empty():
        raise ConnoteError(f"{name} holds no entries")
    categories = set_of(listed, language_of(language) if language else language_of_table(words, {}, name), name)
    if listed.has_sentiment:
        return WithCategories(*read_lexicon(source, language), categories)
    return categories if len(categories) > 1 else next(iter(categories.values()))


def _loaded(source: Any, language: str | None) -> Lexicon | LexiconSet:
    if isinstance(source, LexiconSet) and language:
        return LexiconSet({name: only_one(_loaded(each, language), name) for name, each in source.items()})
    if isinstance(source, Lexicon) and language and language_of(language).code != source.language:
        return Lexicon(read_lexicon(source.table, language)[0], source.card)
    if isinstance(source, Lexicon | LexiconSet):
        return source
    source, names = choice_in(source)
    loaded = _read(source, language)
    return LexiconSet(members_of(loaded, "sentiment")).chosen(names) if names else loaded


def _origins_of(sources: Sequence[Any]) -> list[str]:
    """A short name for each, which no other has."""
    names = [Path(file_of(each)).stem if isinstance(each, str | os.PathLike) else "lexicon" for each in sources]
    return [name if names.count(name) == 1 else f"{name}_{place}" for place, name in enumerate(names, 1)]


def beside_others(source: Any, language: str | None) -> Lexicon | LexiconSet:
    """A bundled lexicon keeps its language, so that it can stand beside a list in another."""
    return _loaded(source, None if is_bundled(file_of(source)) else language)


def load_one(lexicon: Any, *, language: str | None = None, ignore: Any = ()) -> Lexicon:
    return only_one(load(lexicon, language=language, ignore=ignore), lexicon)


@fork_safe
def load(lexicon: Any = None, *, language: str | None = None, ignore: Any = ()) -> Any:
    """Open a lexicon, or a set of them.

    Args:
        lexicon: A language's code for a bundled one, a saved one, a file in another project's format, a table or a
            dict. The default is the English one, which hands each post in another language to that language's.
            "emotions" is a set, and so is a list of any of these. "emotions:fear" chooses from a set.
        language: Whose lemmas and shifters a bare word list follows. With no `lexicon`, it picks the bundled one.
        ignore: Words, or files of them, that get no score.

    Returns:
        A `Lexicon` or a `LexiconSet`.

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
    if not isinstance(lexicon, list | tuple):
        return _loaded(lexicon, language).without(typed_words(ignore))
    if not lexicon:
        raise ConnoteError("the list of lexicons is empty")
    parts = {origin: beside_others(each, language) for origin, each in zip(_origins_of(lexicon), lexicon, strict=True)}
    return LexiconSet.joined(parts).without(typed_words(ignore))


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

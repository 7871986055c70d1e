"""The categories of EmoLex and of LIWC dictionaries, beside positive and negative."""

import os
import re
from typing import Any, NamedTuple

from connote.io.lexicons import published
from connote.io.lexicons.files import BINARY, contents
from connote.poles import NAME, RESERVED, plain_name


class Categories(NamedTuple):
    words: dict[str, set[str]]  # each with its categories; one with none may hide a wildcard
    names: list[str]
    has_sentiment: bool


def _usable(category: str) -> str:
    """As the name of a pole.

    >>> _usable("anx (Anxiety)"), _usable("1st person"), _usable("Neutral")
    ('anx', 'category 1st person', 'category Neutral')
    """
    name = re.sub(r"[^\w .'&+-]+", " ", re.sub(r"\s*\(.*", "", category) or category).strip()[:50]
    return name if re.fullmatch(NAME, name) and plain_name(name) not in RESERVED else f"category {name}".strip()


def categories_in(source: Any) -> Categories | None:
    """None unless it is a file in one of those formats, with some other category."""
    if not (isinstance(source, str | os.PathLike) and os.path.isfile(source)):
        return None
    data = contents(os.fspath(source), is_logged=False)
    if data.startswith(BINARY) or (parse := published.CATEGORISED.get(published.reader_for(data))) is None:
        return None
    legend, words = parse(published.as_lines(data))
    others = {name: _usable(name) for name in legend if plain_name(name) not in RESERVED}
    if not others:
        return None
    words = {word: {others[name] for name in found if name in others} for word, found in words.items()}
    return Categories(words, list(dict.fromkeys(others.values())), any(map(published.class_of_category, legend)))

"""The known languages, and how a corpus's own is recognised."""

import re
import tomllib
from collections import Counter
from functools import cache
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.runtime.files import BUNDLED
from connote.text.language import SCRIPTS, Language, Shifters
from connote.text.languages.english import English
from connote.text.languages.russian import Russian

WITH_OWN_CODE = {"en": English, "ru": Russian}
UNKNOWN = "und"
SAMPLE_POSTS, SAMPLE_LETTERS = 400, 300
# Another language wins over the default if its common words are this many, this share of all, and this far ahead.
FEWEST_HITS, LEAST_SHARE, LEAD = 3, 0.03, 1.2
# With this many distinct words, a text whose common words stay under this share is in no known language.
RICH_VOCABULARY, FOREIGN_SHARE = 500, 0.015


def _declared(code: str, declaration: dict[str, Any]) -> Language:
    lists = {key: tuple(declaration.get(key, "").split()) for key in ("common", "prefixes", "elisions")}
    shifters = Shifters(**{role: tuple(words.split()) for role, words in declaration.get("shifters", {}).items()})
    parsed = {**declaration, **lists, "shifters": shifters, "script": SCRIPTS[declaration.get("script", "latin")]}
    return WITH_OWN_CODE.get(code, Language)(code, **parsed)


_DECLARATIONS = tomllib.loads((BUNDLED / "languages.toml").read_text("utf-8"))
LANGUAGES = {code: _declared(code, declaration) for code, declaration in _DECLARATIONS.items()}
ENGLISH, RUSSIAN = LANGUAGES["en"], LANGUAGES["ru"]


@cache
def language_of(code: str) -> Language:
    names = {language.name.lower(): language for language in LANGUAGES.values()} | LANGUAGES
    plain = re.split("[-_]", code.strip().lower())[0]
    if plain not in names and not re.fullmatch("[a-z]{2,3}", plain):
        raise ConnoteError(f"{code!r} is not a language code; use one such as en, ru or es")
    name = "an unrecognised language" if plain == UNKNOWN else f"language {plain!r}"
    return names.get(plain) or Language(plain, name, script=SCRIPTS["any"])


def recognise(texts: pl.Series, default: Language = ENGLISH) -> Language:
    """The language whose script and common words fit best. With too little evidence, the default.

    >>> recognise(pl.Series(["Это очень хорошо"])).code, recognise(pl.Series(["ok 👍"])).code
    ('ru', 'en')
    """
    sample = texts.gather_every(max(1, len(texts) // SAMPLE_POSTS)).drop_nulls().str.slice(0, SAMPLE_LETTERS)
    plain = sample.str.to_lowercase().str.replace_all(r"https?://\S+|[@#$&]\w+", " ")
    words = Counter(plain.str.extract_all(r"\p{L}[\p{L}\p{M}']*").explode().drop_nulls())
    total = words.total()
    initials: Counter[int] = Counter()
    for word, count in words.items():
        initials[ord(word[0])] += count

    def hits(language: Language) -> int:
        return sum(words[word] for word in language.common)

    def written_in(language: Language) -> bool:
        return 2 * sum(n for first, n in initials.items() if language.script[0] <= first <= language.script[1]) >= total

    candidates = [language for language in (default, *LANGUAGES.values()) if written_in(language)]
    if not candidates:
        return language_of(UNKNOWN)
    expected, best = candidates[0], max(candidates, key=hits)
    if hits(best) >= max(FEWEST_HITS, LEAST_SHARE * total) and hits(best) > LEAD * hits(expected):
        return best
    is_foreign = expected.common and len(words) > RICH_VOCABULARY and hits(expected) < FOREIGN_SHARE * total
    return language_of(UNKNOWN) if is_foreign else expected

"""The known languages, and how a corpus's own is recognised."""

import re
from collections import Counter
from functools import cache

import polars as pl

from connote.errors import ConnoteError
from connote.text.language import ANY_SCRIPT, Language
from connote.text.languages.english import ENGLISH
from connote.text.languages.others import OTHERS
from connote.text.languages.russian import RUSSIAN

LANGUAGES = {language.code: language for language in (ENGLISH, RUSSIAN, *OTHERS)}
UNKNOWN = "und"
SAMPLE_POSTS, SAMPLE_LETTERS = 400, 300


@cache
def language_of(code: str) -> Language:
    names = {language.name.lower(): language for language in LANGUAGES.values()} | LANGUAGES
    plain = re.split("[-_]", code.strip().lower())[0]
    if plain not in names and not re.fullmatch("[a-z]{2,3}", plain):
        raise ConnoteError(f"{code!r} is not a language code; use one such as en, ru or es")
    name = "an unrecognised language" if plain == UNKNOWN else f"language {plain!r}"
    return names.get(plain) or Language(plain, name, script=ANY_SCRIPT)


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
        return sum(words[word] for word in language.common.split())

    def written_in(language: Language) -> bool:
        return 2 * sum(n for first, n in initials.items() if language.script[0] <= first <= language.script[1]) >= total

    candidates = [language for language in (default, *LANGUAGES.values()) if written_in(language)]
    best = max(candidates, key=hits, default=language_of(UNKNOWN))
    if not candidates or (hits(best) >= max(3, 0.03 * total) and hits(best) > 1.2 * hits(candidates[0])):
        return best
    # A rich vocabulary without the language's own common words is another language's.
    foreign = len(words) > 500 and hits(candidates[0]) < 0.015 * total and candidates[0].common
    return language_of(UNKNOWN) if foreign else candidates[0]

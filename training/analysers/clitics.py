"""Languages that join short words to a word, as Arabic and Indonesian do. The recipe lists them.

Their stemmers would go on to the root, which opposites can share. Here a clitic comes off only where the rest is a
word, and a commoner one.
"""

from collections import Counter
from functools import cache
from itertools import islice

import simplemma
from recipes import RECIPES, folding, frequencies, stays_apart

from analysers import Piece, whole
from connote.text.forms import FIRST, LAST, WHOLE

MOST_FORMS, ALWAYS_LISTED = 300_000, 80_000
SHORTEST_BASE = 3  # letters; one fewer after an article
# How common the rest must be, against the whole form. Many nouns are seldom without their article.
AFTER_ARTICLE, AFTER_PREFIX, BEFORE_ENDING = 0.01, 1.0, 0.7
CLITIC_FREQUENCY = 0.01


def pieces(code: str) -> list[Piece]:
    articles, prefixes, endings = (RECIPES[code].get(key, "").split() for key in ("articles", "prefixes", "endings"))
    conjunction = RECIPES[code].get("conjunction")
    folds, frequency, spelling = folding(code), Counter[str](), {}
    for form, share in islice(frequencies(code).items(), MOST_FORMS):
        frequency[form.translate(folds)] += share
        spelling.setdefault(form.translate(folds), form)  # the commonest, as the word's name

    def is_radical(form: str) -> bool:
        """Whether its first letter belongs to the word, by the dictionary."""
        return simplemma.is_known(spelling[form], code) and simplemma.lemmatize(spelling[form], code)[0] == form[0]

    def shorter(form: str) -> list[str]:
        if form in RECIPES[code].get("whole", "").split():
            return []
        rests = [(form.removeprefix(each), AFTER_ARTICLE, SHORTEST_BASE - 1) for each in articles]
        rests += [(form.removeprefix(each), AFTER_PREFIX, SHORTEST_BASE) for each in prefixes if not is_radical(form)]
        rests += [(form.removesuffix(each), BEFORE_ENDING, SHORTEST_BASE) for each in endings]
        return [
            rest
            for rest, share, shortest in rests
            if rest != form and len(rest) >= shortest and frequency[rest] >= share * frequency[form]
        ]

    @cache
    def base_of(form: str) -> str:
        rests = shorter(form)
        base = base_of(max(rests, key=lambda rest: (len(rest), frequency[rest]))) if rests else form
        return form if stays_apart(spelling[form], spelling[base], code) else base

    def with_conjunction(form: str, base: str, words: str) -> str:
        has_one = conjunction and form.startswith(conjunction) and not base.startswith(conjunction)
        return f"{conjunction} {words}".strip() if has_one else words

    result = [Piece(each, FIRST, with_conjunction(each, "", ""), CLITIC_FREQUENCY) for each in articles + prefixes]
    result += [] if prefixes else [Piece(each, LAST, "", CLITIC_FREQUENCY) for each in endings]
    beside_clitic = LAST if prefixes else FIRST
    for rank, (form, share) in enumerate(frequency.most_common()):
        if form and (rank < ALWAYS_LISTED or base_of(form) != form):
            piece = whole(form, with_conjunction(form, base_of(form), spelling[base_of(form)]), share)
            is_host = rank < ALWAYS_LISTED and len(form) > SHORTEST_BASE
            result.append(piece._replace(places=WHOLE | beside_clitic) if is_host else piece)
    return result

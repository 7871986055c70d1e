"""Languages whose words inflect at the end. pymorphy3 gives Russian and Ukrainian lemmas, and simplemma the rest."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import islice
from os.path import commonprefix

import pymorphy3
import simplemma
from recipes import RECIPES, frequencies, grades, stays_apart

import connote
from analysers import Inflected, Piece, plain_spellings, stems_and_endings, whole, without_accents

MOST_FORMS = 300_000
ALWAYS_LISTED = 60_000  # a rarer form is left out unless the library knows it
SHORTEST_STEM = 4
SHARED_LETTERS = 2  # a form that has fewer of its lemma's is a word of its own: "better" is not "good"
SHORTEST_KIN = 3  # letters that a form must share with such a word to count as it
OWN_SHARE = 0.8  # so is one that has this share of its lemma's uses: "nada" seldom means "swims"
LONGEST_CHAIN = 8
Lemmatiser = Callable[[str], str | None]


def _by_simplemma(code: str) -> Lemmatiser:
    def lemma_of(form: str) -> str | None:
        # Folding has made ß into ss, and the German dictionary has nouns with a capital.
        spellings = (form, form.replace("ss", "ß")) if code == "de" else (form,)
        known = next((each for each in spellings if simplemma.is_known(each, code)), None)
        return known and simplemma.lemmatize(known, code).casefold()

    return lemma_of


def _by_pymorphy(code: str) -> Lemmatiser:
    analyzer, frequency = pymorphy3.MorphAnalyzer(lang=code), frequencies(code)

    def lemma_of(form: str) -> str | None:
        lemmas = analyzer.normal_forms(form) if analyzer.word_is_known(form) else []
        return max(lemmas, key=lambda lemma: frequency.get(lemma, 0), default=None)

    return lemma_of


def _russian_lemmas(forms: list[str]) -> dict[str, str]:
    """pymorphy3 knows how likely each reading is, and guesses well at new words."""
    analyzer = pymorphy3.MorphAnalyzer()

    @cache
    def likeliest(form: str) -> str:
        return re.sub(r"(.)\1\1+", r"\1\1", analyzer.parse(form)[0].normal_form.replace("ё", "е"))

    def lemma_of(form: str) -> str:
        seen: list[str] = []  # a guessed lemma can have a lemma of its own
        while form not in seen and len(seen) < LONGEST_CHAIN:
            seen.append(form)
            form = likeliest(form)
        return min(seen[seen.index(form) :]) if form in seen else form

    return {form: lemma_of(form) for form in (each.replace("ё", "е") for each in forms) if "а" <= form[0] <= "я"}


def _library_lemmas(code: str, forms: list[str]) -> dict[str, str | None]:
    lemma_of = _by_pymorphy(code) if code == "uk" else _by_simplemma(code)
    prefixes = RECIPES[code].get("prefixes", "").split()

    def with_prefix(form: str) -> str | None:
        starts = (prefix for prefix in prefixes if form.startswith(prefix) and form != prefix)
        rests = ((prefix, lemma_of(form.removeprefix(prefix))) for prefix in starts)
        return next((prefix + lemma for prefix, lemma in rests if lemma and len(lemma) >= SHORTEST_STEM), None)

    lemmas = {form: lemma_of(form) or with_prefix(form) for form in forms}
    return {form: lemma if lemma and lemma.replace("'", "").isalpha() else None for form, lemma in lemmas.items()}


def _shared(one: str, other: str) -> int:
    return len(commonprefix([without_accents(one), without_accents(other)]))


def _is_alike(one: str, other: str) -> bool:
    """A stem may change its vowel, as "morir" does in "muere"."""
    consonants = (word[0] + re.sub("[aeiouy]", "", without_accents(word[1:])) for word in (one, other))
    return one == other or max(_shared(one, other), _shared(*consonants)) >= SHARED_LETTERS


def _headwords(lemma: str, forms: list[str], code: str) -> dict[str, str]:
    """The word that each of one lemma's `forms` counts as. They come commonest first."""
    frequency = frequencies(code)
    heads = [lemma, *(form for form in forms if stays_apart(form, lemma, code))]
    if frequency[forms[0]] > OWN_SHARE * sum(frequency[form] for form in forms) and forms[0] not in heads:
        heads.append(forms[0])
    result = {}
    for form in forms:
        # "besseren" goes with "besser", but "war" not with "wäre".
        kin = [head for head in heads[1:] if len(commonprefix([head, form])) >= max(len(head) - 2, SHORTEST_KIN)]
        nearest = form if form in heads else max([lemma, *kin], key=lambda head: _shared(head, form))
        if not _is_alike(nearest, form):
            heads.append(nearest := form)
        result[form] = nearest
    return result


def _agreeing(lemmas: dict[str, str], code: str) -> dict[str, str]:
    """An opinion word's other genders and numbers, which the library may take for a rare verb's forms."""
    cited, *endings = RECIPES[code]["agreement"]
    frequency, grade, result = frequencies(code), grades(code), {}
    for word in (word for word in grade if abs(grade[word]) >= 1 and word.endswith(cited) and lemmas.get(word) == word):
        for form in (word.removesuffix(cited) + ending for ending in endings):
            is_rarer = 0 < frequency.get(form, 0) < frequency[word] and len(word) >= SHORTEST_STEM
            if is_rarer and not grade.get(lemmas.get(form, form)) and not stays_apart(form, word, code):
                result[form] = word
    return result


def _without_prefixes(forms: list[str], lemmas: dict[str, str], code: str) -> dict[str, str]:
    """An opinion word under the prefix of the superlative or of negation, unless the whole has a grade."""
    recipe, grade, result = RECIPES[code], grades(code), {}
    meanings = {recipe[key]: words for key, words in (("superlative", "{1}"), ("negator", "{0} {1}")) if key in recipe}
    for prefix, words in meanings.items():
        for form in (form for form in forms if form.startswith(prefix) and len(form) >= len(prefix) + SHORTEST_STEM):
            lemma = lemmas.get(form.removeprefix(prefix), "")
            if grade.get(lemma) and form not in grade and lemmas.get(form) not in grade:
                result[form] = words.format(prefix, lemma)
    return result


def _lemmas(code: str) -> tuple[dict[str, str], set[str]]:
    """Each form's lemma, and the forms that the library doesn't know."""
    forms = list(islice(frequencies(code), MOST_FORMS))
    if code == "ru":
        # Its lexicon was learned from posts, and so has rarer words. They must go on being read as themselves.
        entries = (word for word in connote.load(code).table["word"].str.split(" ").explode() if "а" <= word[0] <= "я")
        common = set(_russian_lemmas(forms).values())
        lemmas = {form: lemma for form, lemma in _russian_lemmas(list(frequencies(code))).items() if lemma in common}
        return lemmas | {word: word for word in entries}, set()
    by_library, by_lemma = _library_lemmas(code, forms), defaultdict(list)
    for form, lemma in by_library.items():
        if lemma:
            by_lemma[lemma].append(form)
    lemmas = {form: form for form in forms[:ALWAYS_LISTED]}
    for lemma, its_forms in by_lemma.items():
        lemmas |= _headwords(lemma, its_forms, code)
    lemmas |= _agreeing(lemmas, code)
    lemmas |= _without_prefixes(forms, lemmas, code)
    fixed = RECIPES[code].get("fixed", {})
    lemmas = {form: fixed.get(form) or fixed.get(lemma, lemma) for form, lemma in lemmas.items()}
    return lemmas, {form for form, lemma in by_library.items() if not lemma}


def _cut(form: str, lemma: str) -> Inflected:
    stem = commonprefix([form, lemma])
    return Inflected(stem, form[len(stem) :], lemma)


def pieces(code: str) -> list[Piece]:
    frequency = defaultdict(float, frequencies(code))
    lemmas, unknown = _lemmas(code)
    forms = [whole(form, lemma, frequency[form]) for form, lemma in lemmas.items()]
    parts = stems_and_endings(((_cut(each.form, each.words), each.frequency) for each in forms), SHORTEST_STEM)
    if code in ("ru", "uk"):  # й and ї are letters, and nobody leaves their marks out
        return [*forms, *parts]
    typed = str.maketrans(RECIPES[code].get("plain", {}))
    plain = (without_accents(each.form.translate(typed)) for each in forms)
    return [*forms, *plain_spellings(forms, plain, unknown), *parts]

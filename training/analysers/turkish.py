"""Turkish. simplemma gives the root; what follows it says whether the word is a verb, and whether it is negated.

A negated verb is read as its infinitive and "değil" (not), so that one shifter serves for both.
"""

import re

import simplemma
from recipes import frequencies, grades, stays_apart

from analysers import Inflected, Piece, plain_spellings, stems_and_endings, whole, without_accents
from connote.text.forms import FIRST

NOT = "değil"
SHORTEST_STEM = 3
SOFTENED = str.maketrans("ğbcd", "kpçt")  # a root's last consonant, before a vowel


def _pattern(suffixes: str) -> re.Pattern[str]:
    """A and I stand for the vowels that harmony chooses from, and D for d or t."""
    return re.compile(suffixes.replace("A", "[ae]").replace("I", "[ıiuü]").replace("D", "[dt]"))


VOICE = "(?:I?[lnş]|DIr|t)*"
NEGATED = _pattern(f"{VOICE}(?:y?A)?m(?:Iyo|A(?:z|dI|mIş|yA[cnrlb]|yI[nmzp]|yAc|sIn$|sInlAr|sA|dAn|mA|m$))")
VERBAL = _pattern(f"{VOICE}(?:I?yo|y?AcA|y?Ic|mA|mIş|DI[mnkğl]|DI$|y?Abil|y?ArAk|y?Ip|y?IncA|y?AlIm|[aeıiuü]r(?!I$))")
DERIVED = _pattern("sIz|lI(?![kğ])|lI[kğ]|[cç]I")  # "without", "with" and the like make new words


def _infinitive(root: str) -> str | None:
    """None if the root is no verb. A rare verb may be known only by its present or its past."""
    vowels = re.findall("[aeıioöuü]", root)
    infinitive = root + ("mak" if vowels and vowels[-1] in "aıou" else "mek")
    shown_by = (
        infinitive,
        *(root + ending for ending in ("ıyor", "iyor", "uyor", "üyor", "acak", "ecek", "madı", "medi")),
    )
    return infinitive if any(form in frequencies("tr") for form in shown_by) else None


def _root(form: str) -> str:
    """simplemma's, or else the longest verb that a negation follows."""
    if simplemma.is_known(form, "tr"):
        return re.sub("m[ae]k$", "", simplemma.lemmatize(form, "tr").lower()) or form
    cuts = range(len(form) - 2, 1, -1)
    return next((form[:cut] for cut in cuts if NEGATED.match(form[cut:]) and _infinitive(form[:cut])), form)


def _cut(form: str) -> Inflected:
    root = _root(form)
    # "iste" loses its vowel in "istiyor", and "git" softens in "gidiyor".
    stems = (form[: len(root)], form[: len(root) - 1])
    stem = stems[0] if stems[0].translate(SOFTENED) == root.translate(SOFTENED) else stems[1]
    ending = form[len(stem) :]
    if not root.startswith(stem[:-1]) or not stem:
        return Inflected(form, "", form)
    if infinitive := _infinitive(root):
        if NEGATED.match(ending):
            return Inflected(stem, ending, infinitive, NOT)
        if VERBAL.match(ending) or (ending and frequencies("tr").get(root, 0) < frequencies("tr").get(infinitive, 0)):
            return Inflected(stem, ending, infinitive)
    if derived := DERIVED.match(ending):
        stem += derived[0]
        return Inflected(stem, form[len(stem) :], stem[:-1] + stem[-1].translate(SOFTENED))
    return Inflected(stem, ending, root)


def _lost_its_dot(form: str) -> bool:
    """On a keyboard without İ, "Iyi" is typed for "İyi"."""
    return form[0] == "ı" and frequencies("tr").get("i" + form[1:], 0) > frequencies("tr")[form]


def pieces(code: str) -> list[Piece]:
    frequency = frequencies(code)
    cuts = {form: _cut(form) for form in frequency if form.isalpha() and not _lost_its_dot(form)}
    for form, cut in cuts.items():
        if stays_apart(form, cut.words, code):
            cuts[form] = Inflected(form, "", form)
    forms = [whole(form, cut.words, frequency[form]) for form, cut in cuts.items()]
    unknown = {form for form in cuts if not simplemma.is_known(form, code)}
    parts = list(stems_and_endings(((cut, frequency[form]) for form, cut in cuts.items()), SHORTEST_STEM))
    parts += [
        Piece(each.form, FIRST, each.words, each.frequency)
        for each in forms
        if each.form == each.words and each.form in grades(code)
    ]
    undotted = ("ı" + each.form[1:] if each.form[0] == "i" else each.form for each in forms)
    return [
        *forms,
        *plain_spellings(forms, (without_accents(each.form) for each in forms), unknown),
        *plain_spellings(forms, undotted, unknown),
        *parts,
        *plain_spellings(parts, (without_accents(each.form) for each in parts), set()),
    ]

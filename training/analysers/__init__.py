"""Each module has `pieces(code)`, which gives a language's forms and parts of forms with the words they stand for."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from connote.text.forms import FIRST, INNER, LAST, WHOLE

COMMON_FORMS = 50_000  # each is also listed as it is typed without accents
FAR_COMMONER = 20  # times
FEWEST_STEMS = 25  # that an ending must be seen with
LONGEST_ENDING = 14  # letters
WITHOUT_STROKE = str.maketrans("łı", "li")


class Piece(NamedTuple):
    form: str
    places: int  # where in a token it may stand, as bits
    words: str  # with blanks between them; none for a part that is dropped
    frequency: float


class Inflected(NamedTuple):
    """A whole form, cut in two."""

    stem: str
    ending: str
    lemma: str
    added: str = ""  # a word that its ending stands for

    @property
    def words(self) -> str:
        return f"{self.lemma} {self.added}".strip()


def without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.translate(WITHOUT_STROKE))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def plain_spellings(pieces: list[Piece], spellings: Iterable[str], unknown: set[str]) -> Iterator[Piece]:
    """Whole forms as people type them without accents. `unknown` are the forms that no dictionary has."""
    taken = {piece.form: piece.frequency for piece in pieces}
    for piece, plain in zip(pieces[:COMMON_FORMS], spellings, strict=False):
        rival = taken.get(plain, 0)
        if plain != piece.form and piece.frequency > rival * (1 / FAR_COMMONER if plain in unknown else FAR_COMMONER):
            yield piece._replace(form=plain, frequency=rival + piece.frequency / FAR_COMMONER)


def stems_and_endings(forms: Iterable[tuple[Inflected, float]], shortest_stem: int) -> Iterator[Piece]:
    """The parts by which a form that isn't listed is read."""
    stems: Counter[tuple[str, str]] = Counter()
    endings: Counter[tuple[str, str]] = Counter()
    seen_with: dict[str, set[str]] = defaultdict(set)
    for form, frequency in forms:
        if len(form.stem) >= shortest_stem and 0 < len(form.ending) <= LONGEST_ENDING:
            stems[form.stem, form.lemma] += frequency
            endings[form.ending, form.added] += frequency
            seen_with[form.ending].add(form.stem)
    yield from (Piece(stem, FIRST, lemma, frequency) for (stem, lemma), frequency in stems.items())
    for (ending, added), frequency in endings.items():
        if len(seen_with[ending]) >= FEWEST_STEMS or added:
            yield Piece(ending, LAST | INNER * bool(added), added, frequency)  # more endings may follow a negation


def whole(form: str, words: str, frequency: float) -> Piece:
    return Piece(form, WHOLE, words, frequency)

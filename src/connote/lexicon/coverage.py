"""Which languages the scored posts were in, and why some got no label."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from connote.errors import LanguageWarning, warn
from connote.io.reader import Batch
from connote.io.tally import Tally
from connote.lexicon.by_language import Pieces
from connote.lexicon.scorer import Scorer
from connote.lexicon.toward.scoring import Toward
from connote.runtime.kernels import Array
from connote.text.languages import ENGLISH, WITH_LEXICONS, language_of, recognise

FEWEST_TO_CHECK = 50  # posts, to check a later file's language
NO_LEXICON = " with no label, as it has no lexicon"
NO_LEXICONS = " with no label, as they have no lexicon"
NAMED_LANGUAGES, NAMED_SHARE = 3, 0.01  # a summary names the commonest, and any with this share of the posts


def mismatch_of(scorer: Scorer, batch: Batch, first_source: str) -> str | None:
    """A warning, if the posts seem to be in another language than the lexicon."""
    texts = batch.posts["text"]
    # Once a file is enough, and for a folder of tiny files the check would cost more than the scoring.
    is_checked = batch.is_first and (batch.source == first_source or len(texts) >= FEWEST_TO_CHECK)
    found = recognise(texts, scorer.language) if is_checked else scorer.language
    mismatch = (
        f"{batch.source}: the posts seem to be in {found.name}, and this lexicon is for {scorer.language.name}: "
        "its scores mean little (for a bare word list, pass --language)"
    )
    return None if found.code == scorer.language.code else mismatch


def why_unlabelled(toward: Toward | None) -> str:
    return "they don't name the target" if toward else "they are empty or in another script"


@dataclass
class Coverage:
    """Which languages some posts were in, and how many got no label."""

    by_language: Counter[str] = field(default_factory=Counter)
    unlabelled: int = 0
    mismatch: str | None = None

    @classmethod
    def of(cls, batch: Batch, pieces: Pieces, is_unlabelled: Array, first_source: str) -> "Coverage":
        unlabelled, languages = int(np.count_nonzero(is_unlabelled)), pieces.languages()
        by_language = Counter({} if languages is None else dict(languages.drop_nulls().value_counts().rows()))
        mismatch = mismatch_of(pieces.scorer, batch, first_source) if isinstance(pieces.scorer, Scorer) else None
        return cls(by_language, unlabelled, mismatch)

    def add(self, other: "Coverage") -> None:
        self.by_language += other.by_language
        self.unlabelled += other.unlabelled
        if other.mismatch and not self.mismatch:
            self.mismatch = other.mismatch
            warn(other.mismatch, LanguageWarning)

    def note(self, tally: Tally, cause: str) -> None:
        """`cause` is why the other posts have no label. That all are in English goes without saying."""
        posts = self.by_language
        codes = sorted(posts, key=lambda code: (-posts[code], code)) if set(posts) != {ENGLISH.code} else []
        for place, code in enumerate(codes):
            is_named = place < NAMED_LANGUAGES or posts[code] >= NAMED_SHARE * tally.read
            lack = NO_LEXICON if is_named else NO_LEXICONS
            name = language_of(code).name if is_named else "other languages"
            tally.notes[f"in {name}" + lack * (code not in WITH_LEXICONS)] += posts[code]
        lacking = sum(count for code, count in posts.items() if code not in WITH_LEXICONS)
        tally.notes[f"with no label, as {cause}"] += self.unlabelled - lacking
        if 2 * lacking > tally.read:
            message = "most posts got no label, as their language has no bundled lexicon; `build` can make one"
            warn(message, LanguageWarning)

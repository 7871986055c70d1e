"""Which of a corpus's posts are in other languages than its own.

Each post keeps its evidence, and the verdict waits for the counts of all, so their order doesn't matter.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from connote.runtime.kernels import Array
from connote.text import recognition
from connote.text.language import Language
from connote.text.languages import LANGUAGES
from connote.text.tokenizer import Tokens

# A post's likeliest other language, and by how much that leads the corpus's, in natural logarithms.
RIVAL = np.dtype([("code", "S3"), ("lead", np.float16)])
SURE = 8  # a lead, either way
CAUTION = 3  # the lead that a post needs to be left out, where the two languages are equally common
ONE_LANGUAGE = 0.8  # of the sure posts
LEAST_OWN = 0.002  # of the sure posts; a language with fewer was named for posts that we take for another


def rivals_of(tokens: Tokens, language: Language) -> dict[str, Array]:
    """A shard's array of RIVAL. A language that can't be recognised has none: its posts would pass for others'."""
    if language.code not in LANGUAGES:
        return {}
    codes, logs = np.array(recognition.model().codes, "S3"), recognition.log_likelihoods(tokens)
    own = logs[:, recognition.model().column_of(language.code)].copy()
    logs[:, np.isin(codes, [language.code.encode(), recognition.UNKNOWN.encode()])] = -np.inf
    rivals = np.empty(len(logs), RIVAL)
    rivals["code"], rivals["lead"] = codes[logs.argmax(1)], logs.max(1) - own
    return {"rivals": rivals}


def by_code(rivals: Array) -> Counter[str]:
    codes, counts = np.unique(rivals["code"], return_counts=True)
    return Counter(dict(zip(np.char.decode(codes).tolist(), counts.tolist(), strict=True)))


class Census(NamedTuple):
    """Of the posts whose language is sure."""

    own: int
    others: Counter[str]

    @classmethod
    def of(cls, shard: Mapping[str, Array]) -> "Census":
        if "rivals" not in shard:  # as in an older state, all of whose posts counted
            return cls(len(shard["posts"]), Counter())
        rivals = shard["rivals"]
        leads = rivals["lead"].astype(np.float32)
        return cls(int((leads <= -SURE).sum()), by_code(rivals[leads >= SURE]))

    @classmethod
    def total(cls, parts: Iterable["Census"]) -> "Census":
        own, others = 0, Counter[str]()
        for part in parts:
            own += part.own
            others.update(part.others)
        return cls(own, Counter(dict(sorted(others.items()))))

    @property
    def commoner_language(self) -> str | None:
        """The code of one that more posts are in than in the corpus's."""
        return next((code for code, posts in self.others.most_common(1) if posts > self.own), None)

    @property
    def is_overruled(self) -> bool:
        """Whether to take the user's word for the language, as for a dialect."""
        total = self.others.total()
        return self.own < LEAST_OWN * total and max(self.others.values()) >= ONE_LANGUAGE * total

    def is_foreign(self, rivals: Array) -> Array:
        """A post that could be in either of two languages is taken to be in the commoner."""
        is_foreign, leads = np.zeros(len(rivals), bool), rivals["lead"].astype(np.float32)
        if self.is_overruled or not self.others:
            return is_foreign
        needed = {code: CAUTION + np.log(max(self.own, 1) / posts) for code, posts in self.others.items()}
        rows = np.flatnonzero(leads > min(needed.values()))  # they are few, and comparing codes is slow
        for code, lead in needed.items():
            is_foreign[rows] |= (rivals["code"][rows] == code.encode()) & (leads[rows] > lead)
        return is_foreign

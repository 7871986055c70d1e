"""English has a tagger, and no lemmas."""

from functools import cache, cached_property

import numpy as np
import polars as pl

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array
from connote.text import tagger
from connote.text.language import Language
from connote.text.tags import TAGS
from connote.text.tokenizer import Tokens

GENDERED = ("he", "she", "him", "her", "his", "hers", "himself", "herself")
NAME = pl.col("name")
PLURAL = (
    pl.when(NAME.str.contains("[^aeiou]y$"))
    .then(NAME.str.replace("y$", "ies"))
    .when(NAME.str.contains("(ss|..us|x|z|ch|sh)$"))
    .then(NAME + "es")
    .when(NAME.str.contains(r"\p{L}[^s]$"))
    .then(NAME + "s")
)
SINGULARS = [NAME.str.replace("ies$", "y"), NAME.str.replace("(s|x|z|ch|sh)es$", "$1")]
SINGULARS += [NAME.str.replace(r"(\p{L}[^su])s$", "$1")]
# The endings of singulars, and of their plurals.
IRREGULAR = {"man": "men", "child": "children", "person": "people", "foot": "feet", "tooth": "teeth", "mouse": "mice"}
IRREGULAR |= {
    "wife": "wives",
    "knife": "knives",
    "shelf": "shelves",
    "thief": "thieves",
    "ato": "atoes",
    "hero": "heroes",
}
IRREGULAR_PAIRS = [*IRREGULAR.items(), *((plural, singular) for singular, plural in IRREGULAR.items())]
OTHER_NUMBER = pl.coalesce(
    pl.when(NAME.str.ends_with(own)).then(NAME.str.strip_suffix(own) + other) for own, other in IRREGULAR_PAIRS
)


@cache
def _network(english: "English") -> tagger.Network:
    return tagger.read_network(BUNDLED / english.code / "tagger.npz", *english.ambiguous_words_and_names())


class English(Language):
    has_tags = True

    @property
    def ambiguous_words(self) -> list[str]:
        """Those whose sentiment may depend on their part of speech."""
        return self._terms("ambiguous.txt")

    def ambiguous_words_and_names(self) -> tuple[pl.Series, pl.Series]:
        """As the tagger's vocabulary takes them. A possessive counts as a name, and so does a word of one gender."""
        names = pl.Series([*self.identity_terms, *GENDERED])
        return pl.Series(self.ambiguous_words), pl.concat([names, names + "'s"])

    @cached_property  # so that it goes along to a forked process, which couldn't load it
    def network(self) -> tagger.Network:
        return _network(self)

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        return tagger.tag(self.network, tokens, wanted)

    def _may_be_nouns(self, names: pl.Series) -> pl.Series:
        """By the tag of each one's last word, standing alone. Many a noun is then taken for a verb."""
        tokens = self.tokenize(names.str.extract(r"(\S+)$").fill_null("?"))
        return pl.Series(np.isin(self.tags(tokens)[tokens.offsets[1:] - 1], [TAGS.index(tag) for tag in "N^V"]))

    def other_forms(self, names: pl.Series) -> list[pl.Series]:
        """The other number, and the possessive. "New" is no singular of "news", nor is "up" of "UPS"."""
        forms = (
            names.to_frame("name").select(form).to_series() for form in (PLURAL, OTHER_NUMBER, NAME + "'s", *SINGULARS)
        )
        plural, irregular, possessive, *singulars = forms
        return [plural, irregular, possessive, *(each.set(~self._may_be_nouns(each), None) for each in singulars)]

"""The 25 Twitter part-of-speech tags of Gimpel et al. 2011, and the names that lexicons use for them."""

import numpy as np

from connote.schema import ANY

NAMES = {
    "N": "common.noun",
    "O": "pronoun",
    "^": "proper.noun",
    "S": "nominal.possessive",
    "Z": "proper.noun.possessive",
    "V": "verb",
    "L": "nominal.verbal",
    "M": "proper.noun.verbal",
    "A": "adjective",
    "R": "adverb",
    "D": "determiner",
    "!": "interjection",
    "P": "preposition",
    "&": "conjunction",
    "T": "verb.particle",
    "X": "existential",
    "Y": "existential.verbal",
    "#": "hashtag",
    "@": "mention",
    "~": "discourse.marker",
    "U": "url",
    "E": "emoticon",
    "$": "numeral",
    ",": "punctuation",
    "G": "other",
}
TAGS = "".join(NAMES)
POS = tuple(NAMES.values())
PROPER_TAGS, FUNCTION_TAGS = "^ZM", "OLDP&TXYS$~"
# The tag that each kind of token has where no tagger says more.
BY_KIND = np.array([TAGS.index(tag) for tag in "G#EE,$^@"], np.uint8)

_SHORT = {"noun": "N", "adj": "A", "adv": "R", "propn": "^", "intj": "!"}
# As the first paper's published lexicons spell them.
_SHORT |= {"at.mention": "@", "common.nouns": "N", "cord.conj": "&", "exist.there": "X", "exist.verbal": "Y"}
_SHORT |= {"nom.pos": "S", "nominal.verb": "L", "pronouns": "O", "proper.nouns": "^", "proper.nouns.poss": "Z"}
_SHORT |= {"punct": ",", "twit.disc": "~", "verb.part": "T"}
SPELLINGS = (
    {tag.lower(): name for tag, name in NAMES.items()}
    | {name.replace(".", separator): name for name in POS for separator in ". _"}
    | {short: NAMES[tag] for short, tag in _SHORT.items()}
    | {ANY: ANY, "": ANY}
)

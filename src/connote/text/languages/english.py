"""English has a tagger."""

from connote.runtime.kernels import Array
from connote.text import tagger
from connote.text.language import Language
from connote.text.tokenizer import Tokens


class English(Language):
    has_tags = True

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        return tagger.tag(tokens, wanted)

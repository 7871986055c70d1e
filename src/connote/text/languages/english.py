from connote.runtime.kernels import Array
from connote.text import tagger
from connote.text.language import Language
from connote.text.tokenizer import Tokens

_CONTRACTED = "ain aren can couldn didn doesn don hadn hasn haven isn mustn needn shouldn wasn weren won wouldn"


class English(Language):
    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        return tagger.tag(tokens, wanted)


ENGLISH = English(
    "en",
    "English",
    common="the and you that this with for have was are my it of to not but just your what be at from they i'm will",
    negators="not no never none nobody nothing nowhere neither nor cannot without hardly barely scarcely "
    + " ".join(f"{verb}'t {verb}t" for verb in _CONTRACTED.split()),
    contrasts="but however",
    intensifiers="very really so soo extremely absolutely totally completely utterly incredibly truly highly deeply "
    "especially seriously insanely hugely terribly awfully most such too hella",
    softeners="slightly somewhat kinda sorta fairly mildly marginally partly almost",
    prefixes="un im in dis mis non over ir il anti",
    stemmer="english",
    has_tags=True,
)

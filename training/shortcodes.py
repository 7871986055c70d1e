"""Rebuild data/shortcodes.npy: the hash of each emoji's names, and its first character."""

import emoji
import numpy as np
from common import BUNDLED

from connote.text.markup import shortcode_key

SKIN_TONES = {f"skin-tone-{number}": 0x1F3FB + number - 2 for number in range(2, 7)}  # as Slack writes them


def main() -> None:
    named = dict(SKIN_TONES)
    for sign, names in emoji.EMOJI_DATA.items():
        # A flag or a keycap is not known by its first character.
        if sign[0].isascii() or "\U0001f1e6" <= sign[0] <= "\U0001f1ff":
            continue
        named |= {name.strip(":"): ord(sign[0]) for name in (names["en"], *names.get("alias", ()))}

    keyed = {}
    for name, point in named.items():
        key, end = shortcode_key(data := np.frombuffer(name.encode(), np.uint8), 0, len(data))
        if end == len(data) > 1:
            keyed[key] = point
    np.save(BUNDLED / "shortcodes.npy", np.array(sorted(keyed.items()), np.int64).T.copy())


if __name__ == "__main__":
    main()

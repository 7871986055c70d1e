"""Other people's numbers as scores. They stay as written wherever they can, and any change is logged."""

import logging
from functools import cache

import numpy as np
import polars as pl

from connote.errors import ConnoteError, EntryWarning, warn
from connote.io.labels import Ends
from connote.io.scales import Scale
from connote.io.tally import some_of
from connote.runtime.files import BUNDLED
from connote.schema import PLAIN_WORD, POLAR_FROM

STRONGEST = 2 * PLAIN_WORD
# Under the first, no word alone could make a post polar. Over the second, the faintest would.
USABLE_ABOVE, USABLE_TO = 1, 10
RATING_SCALES = ((0, 1), (1, 5), (1, 7), (1, 9), (1, 10), (0, 10))
NEAR_AN_END = 0.25  # of the scale's length
MOST_WRONG = 0.25  # of the well-known words; a domain turns some around
log = logging.getLogger(__name__)


def is_usable(scores: pl.Series) -> bool:
    sizes = scores.abs().drop_nulls().to_numpy()
    return not sizes.any() or bool(sizes.max() > USABLE_ABOVE and np.quantile(sizes, 0.99) <= USABLE_TO)


def rescaled(scores: pl.Series, name: str) -> pl.Series:
    """The strongest words get twice a plain word's score, unless all are equally strong."""
    sizes = scores.abs().filter(scores != 0).to_numpy()
    if not len(sizes):
        return scores
    strongest = np.quantile(sizes, 0.99, method="higher")
    factor = (PLAIN_WORD if sizes.min() == sizes.max() else STRONGEST) / strongest
    if factor != 1:
        log.info("%s: the scores were multiplied by %.3g, to suit connote's scale", name, factor)
    return scores * factor


def rating_scale(low: float, high: float) -> Ends | None:
    """The scale whose two ends these ratings come near."""
    for bottom, top in RATING_SCALES:
        margin = NEAR_AN_END * (top - bottom) + 1e-9
        if bottom <= low <= bottom + margin and top - margin <= high <= top:
            return bottom, top
    return None


def scale_of(ratings: pl.Series, name: str) -> Ends:
    (seen := Scale()).see(ratings.to_numpy())
    low, high = min(seen.values), max(seen.values)
    if strays := seen.strays(rating_scale):
        raise ConnoteError(
            f"{name}: the rating {strays[0]:g} is off the scale of the others; correct or delete its row"
        )
    if ends := rating_scale(low, high):
        return ends
    raise ConnoteError(
        f"{name} has scores from {low:g} to {high:g}, which don't show where negative ends; "
        "give negative words a minus sign, or add a `label` column"
    )


def centred(ratings: pl.Series, ends: Ends, name: str) -> pl.Series:
    """Ratings with a sign, and with 0 for the middle quarter of their scale, as for posts."""
    middle, reach = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
    log.info("%s was read as ratings from %g to %g, with words near %g as neutral", name, *ends, middle)
    leaning = (ratings - middle) / reach
    return leaning * (leaning.abs() >= POLAR_FROM) * STRONGEST + 0.0


@cache
def _known_signs() -> dict[str, int]:
    """A word on which languages differ, as on "gift", has its English sign or none."""
    paths = sorted(BUNDLED.glob("*/seed.tsv"))
    seeds = {path.parent.name: pl.read_csv(path.read_bytes(), separator="\t", quote_char=None) for path in paths}
    agreed = pl.concat(seeds.values()).filter(pl.col("score").sign().n_unique().over("word") == 1)
    return dict(pl.concat([agreed, seeds["en"]]).select("word", pl.col("score").sign()).iter_rows())


def known_words(words: pl.Series, signs: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The well-known polar words to which these signs are right, and those to which they are wrong."""
    known = words.str.to_lowercase().replace_strict(_known_signs(), default=0, return_dtype=pl.Int8)
    return words.filter(known * signs > 0), words.filter(known * signs < 0)


def check_signs(words: pl.Series, signs: pl.Series, name: str, reading: str) -> None:
    """Signs that a table doesn't state are a guess, which well-known words can refute or bear out."""
    right, wrong = known_words(words, signs)
    if len(wrong) > MOST_WRONG * (len(right) + len(wrong)):
        raise ConnoteError(
            f"{name} can't be read {reading}, which would give {some_of(wrong)} the wrong sign; "
            "give negative words, and only those, a minus sign, or add a `label` column"
        )
    if right.is_empty():
        warn(f"{name} was read {reading}; check that its words got the right signs", EntryWarning)

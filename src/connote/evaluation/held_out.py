"""Whether a build helped: its lexicon beside the bundled one, on the user's labelled posts that it didn't see."""

from typing import Any

import numpy as np
import polars as pl

from connote.corpus.labels import classes_of
from connote.labels.labelling import COLUMN, Labelled
from connote.lexicon.scorer import Scorer
from connote.methods.label_checks import Verdict
from connote.methods.materials import FEWEST_TO_MEASURE, Materials
from connote.methods.validation import post_quality
from connote.store.corpus import joined


def measure(materials: Materials, table: pl.DataFrame) -> dict[str, Any]:
    corpus, labelling, share = materials.corpus, materials.labelling, materials.held_out_share
    if not materials.settings.reads_labels:
        return {"unmeasured": f"with --labels {materials.settings.labels}, no label of your own is read"}
    if materials.label_verdict is Verdict.NOISE:
        return {"unmeasured": "your labels were not used"}
    if not share:
        reason = f"fewer than {FEWEST_TO_MEASURE} posts" if labelling.posts(COLUMN) else "no post"
        return {"unmeasured": f"{reason} had labels of your own"}

    def kept_back(part: Labelled) -> Labelled:
        return part.take(np.flatnonzero(part.held_out(share)))

    block = joined([part.block for part in labelling.map(kept_back)])
    truth = classes_of(block.posts["label"])

    def quality(entries: pl.DataFrame) -> dict[str, float | None]:
        totals = block.totals(Scorer(entries, corpus.language), corpus.vocabulary)
        return post_quality(truth, totals[:, 1] + totals[:, 2], totals[:, 0])

    result = {"posts": len(block), "lexicon": quality(table)}
    if materials.language_lexicon is not None:
        result["bundled"] = quality(materials.language_lexicon)
    return result

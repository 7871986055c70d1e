"""The last full fit in a state folder."""

from collections import Counter
from typing import Any

from connote.corpus.foreign import Census
from connote.corpus.overlap import Sketches
from connote.corpus.state import MANIFEST, State, reading_state
from connote.learn.model import Model
from connote.updating.full_fit import FullFit


def keep_fit(state: State, fit: FullFit | None) -> dict[str, Any]:
    """Write its files, and return the manifest's entries for it."""
    if fit is None:
        return {}
    statistics = {name: getattr(fit, name) for name in ("word_keys", "word_posts", "label_counts")}
    facts = {name: getattr(fit, name) for name in ("shards", "least_posts", "verdict", "census", "dropped", "notes")}
    return {
        "fit": facts,
        "fit_card": fit.card,
        "fit_entries": state.keep_table(fit.model.entries.rechunk(), "entries.parquet"),
        "fit_parameters": state.keep_arrays(fit.model.parameters, "parameters.npz"),
        "fit_names": state.keep_table(fit.names.rechunk().to_frame("word"), "names.parquet"),
        "fit_statistics": state.keep_arrays(statistics | fit.post_hashes._asdict(), "statistics.npz"),
    }


def kept_fit(state: State) -> dict[str, Any]:
    """The entries that `keep_fit` gave."""
    return {name: value for name, value in state.manifest.items() if name.partition("_")[0] == "fit"}


def stored_fit(state: State) -> FullFit | None:
    if "fit" not in state.manifest:
        return None
    model = Model(state.table("fit_entries"), parameters=state.arrays("fit_parameters"))
    names, statistics = state.table("fit_names"), state.arrays("fit_statistics")
    with reading_state(state.folder / MANIFEST):
        fit = state.manifest["fit"]
        return FullFit(
            shards=fit["shards"],
            model=model,
            card=state.manifest["fit_card"],
            names=names["word"],
            word_keys=statistics["word_keys"],
            word_posts=statistics["word_posts"],
            least_posts=fit["least_posts"],
            label_counts=statistics["label_counts"],
            verdict=fit["verdict"],
            census=Census(fit["census"][0], Counter(fit["census"][1])),
            post_hashes=Sketches(statistics["of_all"], statistics["of_labelled"]),
            dropped=Counter(fit["dropped"]),
            notes=Counter(fit["notes"]),
        )

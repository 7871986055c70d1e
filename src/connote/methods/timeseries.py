"""Bravo-Marquez, Frank and Pfahringer 2016: classify tagged words by their orientation series."""

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.evidence.series import orientation_series
from connote.lexicon.plain_tables import score_from_probabilities
from connote.lexicon.table import completed, with_probabilities
from connote.methods.materials import Learned, Materials
from connote.methods.svm import Svm
from connote.methods.validation import stem_groups, word_quality
from connote.methods.word_evidence import PAPER_VOCABULARY, WordEvidence
from connote.runtime import progress
from connote.runtime.kernels import Array, positions_of
from connote.store.corpus import Block
from connote.text.tags import ANY, POS

TAG_PLACES = 32
MOST_TRAINING_WORDS = 6000  # an SVM's time grows with their square


def evidence(materials: Materials, held_out: float = 0.0) -> WordEvidence:
    corpus, language = materials.corpus, materials.language
    materials.labelling.check()
    progress.step("counting tagged words")
    size = materials.settings.vocabulary_size or PAPER_VOCABULARY
    ids = materials.frequent_words(size)
    rows = positions_of(ids, len(corpus.vocabulary))

    def tagged(block: Block) -> Array:
        return np.maximum(rows[block.ids] * TAG_PLACES + block.tags * language.has_tags, -1)

    places = len(ids) * TAG_PLACES
    counts = corpus.total(lambda block: np.bincount(block.presence(tagged(block), places).items, minlength=places))
    chosen = np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts >= materials.min_count()))]
    if not len(chosen):
        raise ConnoteError("no word recurs with one part of speech; add posts, or use --method blend")
    numbers = positions_of(chosen, places + 1)
    progress.step("following each word's orientation")
    labelling, window = materials.labelling, materials.settings.window
    series = orientation_series(labelling, lambda b: numbers[tagged(b)], len(chosen), window, held_out=held_out)
    words, tags = corpus.vocabulary.words.gather(ids[chosen // TAG_PLACES]), chosen % TAG_PLACES
    pos = pl.Series(POS).gather(tags) if language.has_tags else pl.repeat(ANY, len(chosen), eager=True)
    table = pl.DataFrame({"word": words, "pos": pos, "count": counts[chosen]})
    sgd, pmi = series.features()
    features = {"sgd": sgd, "pmi": pmi, "pos": np.eye(len(POS), dtype=np.float32)[tags]}
    return WordEvidence(table, materials.seed_classes(words), series, features)


def learn(materials: Materials) -> Learned:
    found, language = evidence(materials, materials.held_out_share), materials.language
    classes, features = found.training_classes(), found.paper_features("sgd", "pmi", "pos")
    train = np.flatnonzero(classes >= 0)[:MOST_TRAINING_WORDS]
    if min(np.count_nonzero(classes[train] == side) for side in (0, 2)) < 3:
        raise ConnoteError(
            "timeseries needs at least 3 positive and 3 negative seed words among the frequent words of the posts; "
            "add posts or seeds, or use --method blend"
        )
    progress.step("training the word classifier")
    groups = stem_groups(found.words["word"].gather(train), language)
    model = Svm(features[train], classes[train], groups, remove_outliers=materials.settings.remove_outliers)
    new = found.classes < 0
    learned = with_probabilities(found.words.filter(new), model.probabilities(features[new]))
    seeds = materials.seeds.with_columns(count=materials.corpus.counts_of(materials.seeds["word"]))
    learned = completed(learned.with_columns(score=score_from_probabilities()), language, "learned")
    real = found.classes[train] >= 0
    quality = (
        {} if materials.labels_echo_a_lexicon else {"words": word_quality(classes[train][real], model.held_out[real])}
    )
    return Learned(
        pl.concat([learned, materials.counted(completed(seeds, language))]), found.words, quality, found.series
    )

"""What the first stage of a build hands to the later ones."""

from dataclasses import dataclass

import polars as pl

from connote.corpus.corpus import Corpus
from connote.corpus.overlap import Sketches
from connote.learn.labels.checks import Verdict
from connote.learn.labels.post_labels import Labels
from connote.learn.prior import Prior
from connote.learn.spreading import SeedAdvice
from connote.learn.teacher.asking import TeacherRun
from connote.lexicon.seeds import Seed


@dataclass(frozen=True)
class Prepared:
    # A method gets these three, with some labels held out.
    corpus: Corpus
    labels: Labels
    prior: Prior
    # These are for measuring, and for the card.
    seed: Seed  # as it was given
    seed_advice: SeedAdvice | None  # of another dimension than sentiment
    corrections: pl.DataFrame  # no method sees them, so they change nothing but their own entries
    verdict: Verdict  # on the user's labels
    notes: list[str]  # what a summary must say of the labels
    baseline: pl.DataFrame | None  # the bundled lexicon
    post_hashes: Sketches
    teacher_run: TeacherRun | None  # the teacher's

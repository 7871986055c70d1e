"""What a method is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.columns import Request
from connote.corpus.labels import CLASSES
from connote.corpus.sources import sources_in
from connote.errors import ConnoteError
from connote.evidence.series import Series
from connote.labels.labelling import COLUMN, EMOTICONS, TRANSFER, Labelling
from connote.labels.transfer import Teacher, lexicon_teacher, unigram_teacher
from connote.lexicon.corrections import ignored_words, read_corrections
from connote.lexicon.matcher import Matcher
from connote.lexicon.rules import PLAIN_WORD, REPEATED
from connote.lexicon.scorer import Scorer
from connote.lexicon.seeds import load_seeds
from connote.lexicon.storage import read_lexicon
from connote.lexicon.table import IS_SPECIAL, SIGN, completed, holds_any, label_of
from connote.methods import label_checks
from connote.methods.label_checks import Verdict
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.settings import Reading, Settings
from connote.store.arrange import DUPLICATE, arrange
from connote.store.corpus import Block, Corpus
from connote.store.ingest import Intake, ingest
from connote.text import tokenizer as tok
from connote.text.tags import ANY

TEACHING_TOKENS = 20_000_000
FEWEST_SEED_WORDS = 3
FEW_POSTS = 10
FEWEST_TO_MEASURE, MOST_HELD_OUT = 100, 8000


@dataclass
class Learned:
    table: pl.DataFrame
    subjects: pl.DataFrame  # the words (and tags) that the rows of `series`, `vectors` and `graph` stand for
    quality: dict[str, Any] = field(default_factory=dict)
    series: Series | None = None
    vectors: Array | None = None
    graph: Any = None
    notes: list[str] = field(default_factory=list)
    labels: dict[str, Any] | None = None  # counts for the card, from a method that labels posts in its own way
    trial: pl.DataFrame | None = None  # the same lexicon from all but the held-out posts, if `table` saw them


@dataclass
class Materials:
    corpus: Corpus
    settings: Settings
    reading: Reading

    def __post_init__(self) -> None:
        self.language = self.corpus.language
        self.corrections = read_corrections(self.settings.corrections, self.language)

    @classmethod
    def of(cls, intake: Intake, settings: Settings, reading: Reading) -> "Materials":
        materials = cls(arrange(intake, keep_duplicates=settings.keep_duplicates), settings, reading)
        materials.check_labels(intake, materials.corpus)
        if materials.label_verdict is Verdict.UNRELATED:
            label_checks.refuse_unrelated(intake)
        return materials

    def check_labels(self, intake: Intake, corpus: Corpus) -> None:
        if corpus.has_labels and self.starting_scorer:
            label_checks.refuse_opposed(intake, corpus, self.starting_scorer)

    @cached_property
    def _given_seeds(self) -> tuple[pl.DataFrame, int]:
        return load_seeds(self.settings.seeds, self.language)

    @cached_property
    def starting_scorer(self) -> Scorer | None:
        """By what is known before any post is read, if anything is."""
        if self.bundled is not None:
            return Scorer(self.bundled, self.language)
        return Scorer(completed(self._given_seeds[0], self.language), self.language) if self.settings.seeds else None

    def _too_little(self) -> str | None:
        """Why no word can be learned from this corpus, if the posts themselves are the cause."""
        corpus = self.corpus
        if not corpus.counts[corpus.vocabulary.kinds == tok.WORD].any():
            return "the posts hold only emoji, emoticons or hashtags, and no words to learn; add posts with words"
        if (copies := corpus.tally.dropped[DUPLICATE]) > corpus.size and corpus.size < FEW_POSTS:
            return (
                f"{copies:,} of the posts are duplicates or retweets, which leaves only {corpus.size} to learn from; "
                "add different posts"
            )
        if corpus.size < FEW_POSTS:
            return f"{corpus.size} post{' is' if corpus.size == 1 else 's are'} too few to learn from; add posts"
        return None

    @cached_property
    def fused(self) -> tuple[pl.DataFrame, int]:
        """The seed as it was given, and its number of clashes."""
        seeds, clashes = self._given_seeds
        polar = seeds.filter(SIGN != 0)
        if polar["label"].n_unique() < 2:
            raise ConnoteError("the seed needs both positive and negative words; add the others with --seeds")
        # The bundled seed's emoji occur in any language, and so show nothing.
        telling = polar if self.settings.seeds else polar.filter(pl.col("word").str.contains(r"\p{L}{2}"))
        parts = telling.select("word", part=pl.col("word").str.split(" ")).explode("part")
        parts = parts.with_columns(seen=self.corpus.counts_of(parts["part"]) > 0)
        found = parts.group_by("word").agg(pl.col("seen").all())["seen"].sum()
        if found < max(1, min(FEWEST_SEED_WORDS, len(polar) // 4)):
            columns = self.corpus.tally.named("text")
            raise ConnoteError(
                self._too_little()
                or f"{found or 'none'} of the seed's positive and negative words occur in {columns}, read as "
                f"{self.language.name}; pass --seeds for these posts, or correct the column or language if it is wrong"
            )
        return seeds, clashes

    @cached_property
    def ignored(self) -> list[str]:
        """Words that get no score."""
        identities = [] if self.settings.score_identities else self.language.identity_terms
        return identities + ignored_words(self.settings.ignore, self.language)

    @cached_property
    def seeds(self) -> pl.DataFrame:
        """The seed with the emoticons that labelled posts, as corrected, and without what is ignored."""
        vocabulary, signs = self.corpus.vocabulary, self.labelling.signs
        used = (signs != 0) & (self.labelling.posts(EMOTICONS) > 0)
        faces = pl.DataFrame({"word": vocabulary.words.filter(used), "score": signs[used] * PLAIN_WORD})
        fixes = self.corrections.filter(pos=ANY).with_columns(pl.col("score").fill_null(SIGN * PLAIN_WORD))
        layers = [faces.with_columns(label=label_of(pl.col("score"))), self.fused[0], fixes.drop("pos")]
        seeds = pl.concat(layers, how="diagonal").unique("word", keep="last").drop_nulls("label").sort("word")
        return seeds.filter(~holds_any(self.ignored))

    @cached_property
    def language_lexicon(self) -> pl.DataFrame | None:
        return read_lexicon(self.language.code, None)[0] if self.language.bundled("lexicon.parquet") else None

    @property
    def bundled(self) -> pl.DataFrame | None:
        """The language's own lexicon, unless the user's seeds stand in for all bundled sentiment data."""
        return None if self.settings.seeds else self.language_lexicon

    def other_corpus(self, posts: Any, *, labels: bool = False) -> Corpus:
        """A helper collection. The column options are the main posts', and don't apply to it."""
        request = Request(Reading(label_values=self.reading.label_values), labels=labels)
        intake = ingest(sources_in(posts), request, self.language.code, with_tags=False)
        intake.tally.warn_of_damage()
        self.check_labels(intake, corpus := arrange(intake))
        is_new = any(shard.has_unconfirmed_labels for shard in intake.shards)
        if is_new and label_checks.judged(corpus, self.starting_scorer) is Verdict.NOISE:
            raise ConnoteError(f"--transfer-from: {Verdict.NOISE.value}; check their rows and column")
        return corpus

    def _teacher(self) -> Teacher | None:
        settings = self.settings
        if settings.transfer_from:
            source = Labelling(self.other_corpus(settings.transfer_from, labels=True), "auto", None)
            taught = source.sample((COLUMN, EMOTICONS), TEACHING_TOKENS)
            vocabularies = source.corpus.vocabulary, self.corpus.vocabulary
            return unigram_teacher(taught.block, taught.visible(taught.block.ids), taught.labels, *vocabularies)
        asked = settings.method == "timeseries" or settings.labels == "transfer"
        if (asked or not settings.seeds) and self.language_lexicon is not None:
            return lexicon_teacher(self.language_lexicon, self.corpus)
        if asked or not (settings.seeds or self.language.bundled("seed.tsv")):  # series would only echo the seed
            return None
        return lexicon_teacher(completed(self.fused[0], self.language), self.corpus)

    @cached_property
    def labelling(self) -> Labelling:
        progress.step("labelling posts")
        mode = self.settings.labels
        if mode == "auto" and self.settings.method == "two-step":  # which has a rule of its own for other posts
            mode = "column"
        teacher = self._teacher() if mode in ("auto", "transfer") else None
        is_noise = self.label_verdict is Verdict.NOISE
        if is_noise and self.settings.labels == "column":
            raise ConnoteError(f"{Verdict.NOISE.value}; check their rows and column, or do without by --labels auto")
        return Labelling(self.corpus, mode, teacher, self.settings.threshold, own_labels=not is_noise)

    @cached_property
    def label_verdict(self) -> Verdict:
        return label_checks.judged(self.corpus, self.starting_scorer) if self.corpus.has_labels else Verdict.USABLE

    @property
    def notes(self) -> list[str]:
        """What a summary must say of the labels."""
        if self.label_verdict is Verdict.NOISE:
            return [f"{Verdict.NOISE.value}; they were not used, so check their rows and column"]
        return [] if self.label_verdict is Verdict.USABLE else [self.label_verdict.value]

    @cached_property
    def learnable(self) -> Array:
        """For each word id, whether it may become a learned entry."""
        vocabulary = self.corpus.vocabulary
        removed = self.corrections.filter(pl.col("label").is_null(), pos=ANY)["word"].implode()
        barred = vocabulary.words.to_frame().select(holds_any(self.ignored) | pl.col("word").is_in(removed))
        marks = vocabulary.words.is_in(["!", "!!", "?", "??", "?!", "..."]).to_numpy()
        short = (vocabulary.words.str.len_chars() <= 60).to_numpy()
        return ((vocabulary.kinds <= tok.EMOJI) | marks) & short & ~barred.to_series().to_numpy()

    @cached_property
    def held_out_share(self) -> float:
        """Of the user's labelled posts: a fifth, or fewer when they are many, or none when they are too few."""
        own = self.labelling.posts(COLUMN)
        return 0.0 if own < FEWEST_TO_MEASURE else min(0.2, MOST_HELD_OUT / own)

    @property
    def labels_echo_a_lexicon(self) -> bool:
        """Whether most labels came from a lexicon that holds the seed's words, which then vote for themselves."""
        return not self.settings.transfer_from and 2 * self.labelling.posts(TRANSFER) > self.corpus.size

    def counted(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Set the count of each phrase and tagged word, which only matching can give."""
        special = entries.select(IS_SPECIAL).to_series().to_numpy()
        matcher = Matcher(entries["word"].filter(special), entries["pos"].filter(special), self.language)

        def count(block: Block) -> Array:
            matches = block.matches(matcher, self.corpus.vocabulary)
            return np.bincount(matches.entries[matches.rules & REPEATED == 0], minlength=int(special.sum()))

        counts = entries["count"].to_numpy().copy()
        counts[special] = self.corpus.total(count) if special.any() else 0
        return entries.with_columns(count=counts)

    def min_count(self) -> int:
        return self.settings.min_count or (2 if self.corpus.size < 50_000 else 3 if self.corpus.size < 500_000 else 5)

    def frequent_words(self, most: int, fewest_posts: int = 1) -> Array:
        """The ids of the words with enough evidence, commonest first."""
        least = self.settings.min_count or max(self.min_count(), fewest_posts)
        ids = np.flatnonzero(self.learnable & (self.corpus.counts >= least))
        if not len(ids):
            rare = f"no word occurs in {least} different posts or more; add posts, or lower --min-count"
            raise ConnoteError(self._too_little() or rare)
        return ids[np.argsort(-self.corpus.counts[ids], kind="stable")][: self.settings.vocabulary_size or most]

    def seed_classes(self, words: pl.Series) -> Array:
        """Each word's place in CLASSES by the seed, or -1."""
        classes = self.seeds["label"].replace_strict(CLASSES, range(3), return_dtype=pl.Int8)
        return words.replace_strict(self.seeds["word"], classes, default=-1).to_numpy().astype(np.int8)

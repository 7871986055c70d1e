"""The page about a lexicon. A build writes it to a file, and `connote review` serves it."""

import hashlib
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from connote.analysis.held_out import starting_entries
from connote.corpus.ingest import RawPosts
from connote.io.labels import CLASS_NAMES
from connote.io.lexicons.hand_edits import LEANING
from connote.io.lexicons.word_tables import NAMES
from connote.learn.features.pretrained_vectors import PretrainedVectors
from connote.learn.labels.origins import TEACHING
from connote.learn.labels.post_labels import Labels
from connote.learn.model import Diagnostics
from connote.lexicon.correction_files import as_rows
from connote.lexicon.entries import LONGEST_PHRASE, STRENGTH, most_telling_first
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.shifter_kinds import KIND_NAMES, KINDS
from connote.pipeline import Build
from connote.poles import plain_name
from connote.report import figures
from connote.report.details import details_of
from connote.report.entry_columns import entry_data, with_general
from connote.report.examples import Draw, quoted
from connote.report.highlights import COMMON_FACTOR, SMALLEST_CHANGE, headline, highlights
from connote.report.rendering import packed, rendered
from connote.report.usage import Usage, draw_hidden, usage_of
from connote.runtime import progress
from connote.runtime.threads import together
from connote.schema import CONTEXT_COLUMNS, CONTEXT_NUMBERS, PLAIN_WORD, START_NAMES, class_name
from connote.text.languages import language_of
from connote.text.tags import SPELLINGS

EXAMPLES = 3  # for each entry, while the page has room
MOST_EXAMPLES, FEWEST_MORE = 60_000, 12_000  # in all; and beyond each entry's first, however many those are
NEUTRAL_INTEREST = 0.2  # added to each entry's strength, so that common neutral words get all their examples too
LARGEST_SCORE = 10  # that the page takes, unless the lexicon has larger ones


class Posts(NamedTuple):
    raw: RawPosts
    labels: Labels
    vectors: PretrainedVectors | None
    with_excerpts: bool
    are_its_own: bool = True  # those that the lexicon was built from, and that its counts are of


@dataclass(frozen=True)
class Subject:
    """What a page is about."""

    lexicon: Lexicon
    name: str
    corrections: pl.DataFrame  # that the lexicon has had
    start: tuple[str, pl.DataFrame] | None  # the key on a card, and the entries, of what it was built from
    posts: Posts | None = None
    diagnostics: Diagnostics = Diagnostics()


def largest_score(lexicon: Lexicon) -> float:
    return float(lexicon.entries.select(STRENGTH.max().ceil().clip(LARGEST_SCORE)).item())


def _identity(lexicon: Lexicon) -> str:
    """A browser keeps corrections under this. Builds of the same posts share it, so a rebuild loses none."""
    parts = lexicon.card.get("post_hashes") or lexicon.entries["word"]
    return hashlib.sha256("".join([lexicon.language, lexicon.classes.poles or "", *parts]).encode()).hexdigest()[:24]


def _pole_names(lexicon: Lexicon) -> dict[str, str]:
    return {plain_name(name): ours for ours, name in lexicon.classes.names.items()}


def _rules(subject: Subject) -> dict[str, Any]:
    """What the page must know to take corrections without connote."""
    return {
        "identity": _identity(subject.lexicon),
        "corrections": as_rows(subject.corrections),
        "plainWord": PLAIN_WORD,
        "leaning": LEANING,
        "largestScore": largest_score(subject.lexicon),
        "longestPhrase": LONGEST_PHRASE,
        "labelNames": {name: class_name(value) for name, value in CLASS_NAMES.items()} | _pole_names(subject.lexicon),
        "kinds": KIND_NAMES,
        "tagNames": SPELLINGS,
        "columnNames": NAMES,
        "contextColumns": list(CONTEXT_COLUMNS),
        "contextNumbers": CONTEXT_NUMBERS,
    }


def _examples(table: pl.DataFrame, posts: Posts, draw: Draw) -> str | None:
    """Every entry that the posts hold gets one. The most telling get theirs in full."""
    draw_hidden(table, posts.labels, draw)
    ranked = most_telling_first(table, STRENGTH + NEUTRAL_INTEREST).select(item=pl.col("entry").cast(pl.Int64))
    drawn = ranked.join(draw.table(), on="item", maintain_order="left_right")
    firsts, others = drawn.filter(turn=0), drawn.filter(pl.col("turn") > 0)
    drawn = pl.concat([firsts, others.head(max(FEWEST_MORE, MOST_EXAMPLES - len(firsts)))])
    return packed(quoted(posts.raw, drawn)) if len(drawn) else None


def _in_posts(table: pl.DataFrame, lexicon: Lexicon, posts: Posts | None) -> tuple[Usage | None, str | None]:
    if posts is None:
        return None, None
    draw = Draw(posts.raw, len(table), EXAMPLES) if posts.with_excerpts else None
    usage = usage_of(lexicon.scorer, posts.labels, draw)
    return usage, None if draw is None else _examples(table, posts, draw)


def _judges(posts: Posts | None) -> dict[str, int]:
    """How many posts have labels of each given origin, and how many have none."""
    if posts is None:
        return {}
    labels = posts.labels
    given = {origin.title: count for origin in TEACHING if (count := labels.posts(origin))}
    return given | ({"none": rest} if (rest := labels.corpus.size - sum(given.values())) else {})


def _advised_entries(table: pl.DataFrame, card: dict[str, Any] | None) -> dict[str, int]:
    """The numbers of the entries that the card's advice on the seed names."""
    seed = card["seed"] if card else {}
    named = chain(*seed.get("suggested", {}).values(), seed.get("misfits", ()))
    return dict(table.filter(pl.col("word").is_in(list(named))).select("word", "entry").rows())


def lexicon_page(subject: Subject, *, is_served: bool = False) -> str:
    progress.step("writing the report")
    lexicon, posts, language = subject.lexicon, subject.posts, language_of(subject.lexicon.language)
    card = lexicon.card if "posts" in lexicon.card else None  # only a build's has the figures
    start_name, start = (START_NAMES[subject.start[0]], subject.start[1]) if subject.start else (None, None)
    table = with_general(lexicon.scorer.entries.with_row_index("entry"), start, language)
    if posts is not None and not posts.are_its_own:
        table = posts.labels.corpus.with_counts(table)

    def of_method() -> tuple[str, list[Any]]:
        details = details_of(table, subject.diagnostics, posts.labels.corpus, posts.vectors) if posts else {}
        return packed(details), figures.of_build(table, subject.diagnostics, card)

    (usage, excerpts), (details, pictures) = together(lambda: _in_posts(table, lexicon, posts), of_method)
    if usage is not None:  # a hashtag or a misspelling may lead to an entry that no post spells out
        table = table.with_columns(count=pl.when(pl.col("count") > 0).then("count").otherwise(usage.posts))
    return rendered(
        "lexicon.html",
        name=subject.name,
        classes=lexicon.classes,
        language=language.name,
        size=len(lexicon),
        card=card,
        headline=headline(card["quality"]["posts"]) if card else None,
        start=start_name,
        highlights=None if usage is None else highlights(table, usage),
        corpus_classes=None if usage is None else usage.corpus_classes.tolist(),
        judges=_judges(posts),
        numbers=_advised_entries(table, card),
        sources=table["source"].unique().sort().to_list(),
        tags=table["pos"].unique().sort().to_list(),
        pictures=pictures,
        kinds={name: kind.rule for name, kind in KINDS.items()},
        plain_word=PLAIN_WORD,
        smallest_change=SMALLEST_CHANGE,
        common_factor=round(table.select(COMMON_FACTOR).item(), 1),
        is_served=is_served,
        lacks_texts=bool(posts and posts.with_excerpts and not posts.raw.shards_with_texts.all()),
        data=packed(entry_data(table, usage, language) | _rules(subject) | {"start": start_name}),
        details=details,
        excerpts=excerpts,
    )


def of_build(built: Build, raw: RawPosts, *, excerpts: bool) -> Subject:
    inputs = built.lexicon.card["inputs"]
    of_poles = "" if built.lexicon.classes.is_sentiment else f"{built.lexicon.classes.title}, from "
    return Subject(
        lexicon=built.lexicon,
        name=f"Lexicon of {of_poles}" + (inputs[0]["name"] if len(inputs) == 1 else f"{len(inputs)} inputs"),
        corrections=built.prepared.corrections,
        start=starting_entries(built.prepared),
        posts=Posts(raw, built.prepared.labels, built.prepared.prior.vectors, excerpts),
        diagnostics=built.model.diagnostics,
    )

"""Which row of a table is its header, and which columns hold the text, label, time and id."""

import re
from dataclasses import dataclass

import polars as pl

from connote.corpus.labels import CLASS_NAMES
from connote.corpus.platforms import Platform, platform_of
from connote.errors import ConnoteError
from connote.settings import Reading

# Each role's names in tiers: one from an earlier tier wins, and two from the same tier are ambiguous.
TEXT = (
    "full_text extended_tweet_full_text",
    "text tweet_text tweet content body message review_text review_body comment_text post_text review comment "
    "sentence sentiment_text текст texto",
    "post tweets posts reviews comments caption selftext status feedback headline сообщение отзыв твит",
)
LABEL = (
    "label sentiment polarity sentiment_label airline_sentiment label_text тональность sentimiento",
    "labels class target rating stars star_rating overall оценка",
)
TIME = (
    "created_at created_utc timestamp datetime date_time tweet_created published_at posted_at",
    "date created published posted дата fecha",
    "time",
)
ID = ("id", "id_str tweet_id post_id status_id comment_id review_id")
PROSE = r"\p{L}\S*\s+\S+\s+\p{L}"  # three words
SENTIMENT140 = ["label", "id", "created_at", "query", "user", "text"]


def plain(name: str) -> str:
    """A column's name whatever its case and spacing."""
    return re.sub(r"[\W_]+", "", name.lower())


def _tiers(role: tuple[str, ...]) -> list[set[str]]:
    return [{plain(name) for name in tier.split()} for tier in role]


TEXT_NAMES = set().union(*_tiers(TEXT))
KNOWN_NAMES = TEXT_NAMES.union(*_tiers(LABEL + TIME + ID))


def unnamed(rows: list[list[str]]) -> list[str]:
    return [f"column_{k + 1}" for k in range(max(map(len, rows), default=1))]


def _is_value(cell: str) -> bool:
    return cell.strip().lower() in CLASS_NAMES or bool(re.match(r"\s*-?\d", cell))


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """Of a row whose names are not known: it has a name over numbers or labels, or nothing that looks like data."""
    for k, cell in enumerate(row):
        cells = [other[k] for other in below if other[k:] and other[k].strip()]
        if cell.strip() and not _is_value(cell) and len(cells) > 1 and all(map(_is_value, cells)):
            return True
    return not any(_is_value(cell) or len(cell.split()) > 3 for cell in row)


def header_of(rows: list[list[str]], reading: Reading) -> tuple[int, list[str]]:
    """How many rows come before the data, and the columns' names."""
    filled = [(k, row) for k, row in enumerate(rows) if any(cell.strip() for cell in row)]
    if not filled:
        return len(rows), ["text"]
    wanted = {plain(reading.text_column)} if reading.text_column else TEXT_NAMES
    widths = [sum(bool(cell.strip()) for cell in row) for _, row in filled]
    headers = [(k, row) for k, row in filled[:20] if wanted.intersection(map(plain, row))]
    if headers:  # a title can be a column's name too, so take the row that names the most
        k, row = max(headers, key=lambda header: len(KNOWN_NAMES.intersection(map(plain, header[1]))))
        if all(width < max(2, len(row)) for (at, _), width in zip(filled, widths, strict=True) if at < k) or (
            len(KNOWN_NAMES.intersection(map(plain, row))) > 1
        ):
            return k + 1, row
    usual = sorted(widths)[len(widths) // 2]
    k, row = next(pair for pair, width in zip(filled, widths, strict=True) if width >= min(usual, usual // 2 + 2))
    below = [other for at, other in filled if at > k]
    if len(row) == len(SENTIMENT140) and row[0] in ("0", "2", "4") and row[1].isdigit():
        return k, SENTIMENT140
    if len(row) > 1 and KNOWN_NAMES.intersection(map(plain, row)):
        return k + 1, row
    regular = sum(len(other) == len(row) for other in below) >= 0.9 * len(below)
    if len(row) > 1 and (regular or usual > 1) and _is_header(row, below):
        return k + 1, row
    return (k, unnamed(rows)) if regular and len(row) > 1 else (0, unnamed([]))  # or else a post a line


def checked_header(rows: list[list[str]], reading: Reading, source: str) -> tuple[int, list[str]]:
    """As `header_of`, for what is known to be a table: a short first cell of a lone column could be its name."""
    skip, names = header_of(rows, reading)
    first = ",".join(rows[0]).strip() if names == unnamed([]) else ""
    if not reading.text_column and re.fullmatch(r"\w+( \w+)?", first):
        if TEXT_NAMES.intersection(re.split(r"[ _]", first.lower())):
            return 1, [first]
        raise ConnoteError(
            f"{source}: {first[:40]!r} could be a header or a post; "
            f"choose with --text-column {first[:40]!r} or, for no header, --text-column column_1"
        )
    return skip, names


@dataclass(frozen=True)
class Columns:
    text: pl.Expr
    label: str | None
    times: tuple[str, ...]  # the first that is filled counts
    id: str | None
    keep: tuple[str, ...]
    platform: Platform | None = None

    @property
    def needed(self) -> list[str]:
        named = [*self.text.meta.root_names(), self.label, *self.times, self.id, *self.keep]
        return list(dict.fromkeys(name for name in named if name is not None))


def _listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:15]) + (", ..." if names[15:] else "")


def _given(names: list[str], wanted: str, source: str) -> str:
    found = [wanted] if wanted in names else [name for name in names if plain(name) == plain(wanted)]
    if not found:
        raise ConnoteError(f"{source} has no column {wanted!r}; it has {_listed(names)}")
    return found[0]


def _one(found: list[str], role: str, source: str) -> str | None:
    if len(found) > 1 and role != "id":
        raise ConnoteError(f"{source}: the {role} could be in {' or '.join(found[:5])}; choose with --{role}-column")
    return found[0] if found else None


def _by_name(sample: pl.DataFrame, tiers: tuple[str, ...], role: str, source: str) -> str | None:
    for tier in _tiers(tiers):
        found = [name for name in sample.columns if plain(re.sub(r"_\d+$", "", name)) in tier]
        if len(found) > 1 and role == "text":  # `comment` may be a count
            found = [name for name in found if _share(sample[name], r"\p{L}") > 0.5] or found
        if len(found) > 1 and role == "label":  # 0/1/2 beside the same labels in words
            found = [name for name in found if _holds_classes(sample[name])] or found
        if found:
            return _one(found, role, source)
    return None


def _share(column: pl.Series, pattern: str) -> float:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return 0.0
    values = column.head(500).drop_nulls().cast(pl.String)
    return int(values.str.contains(pattern).sum()) / max(1, len(values))


def _holds_classes(column: pl.Series) -> bool:
    return _share(column, r"(?i)^\s*(pos(itive)?|neg(ative)?|neu(tral)?)\s*$") > 0.9


def _text_column(sample: pl.DataFrame, source: str) -> str:
    names = sample.columns
    prose = (name for name in names if len(names) == 1 or _share(sample[name], PROSE) > 0.5)
    text = _by_name(sample, TEXT, "text", source) or _one(list(prose), "text", source)
    if text is None:
        raise ConnoteError(f"{source}: no column looks like text ({_listed(names)}); name one with --text-column")
    return text


def choose_columns(
    sample: pl.DataFrame, reading: Reading, source: str, *, labels: bool, times: bool, keep: tuple[str, ...]
) -> Columns:
    names = sample.columns
    platform = None if reading.text_column else platform_of(names)
    text = label = time = None
    if platform:
        post = platform.post()
    else:
        text = _given(names, reading.text_column, source) if reading.text_column else _text_column(sample, source)
        post = pl.col(text)
    if labels and reading.label_column:
        label = _given(names, reading.label_column, source)
    elif labels:
        classes = [name for name in names if name != text and _holds_classes(sample[name])]
        label = _by_name(sample, LABEL, "label", source) or _one(classes, "label", source)
    if times and reading.time_column:
        time = _given(names, reading.time_column, source)
    elif times and not (platform and set(platform.time) & set(names)):
        time = _by_name(sample, TIME, "time", source)
    known = platform and next((path for path in platform.id if path in names), None)
    kept = tuple(_given(names, name, source) for name in keep)
    dated = (time,) if time else platform.time if platform and times else ()
    return Columns(post, label, dated, known or _by_name(sample, ID, "id", source), kept, platform)

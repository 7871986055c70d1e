"""The records inside a JSON value: those of a page, a thread, an export, or a table as pandas and R lay it out."""

from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]
# Keys under which a page, a thread or an export lists its records.
CONTAINERS = "data orderedItems statuses tweets posts feed items results records children thread ancestors descendants"
LISTS = tuple(CONTAINERS.split())
# A record without a list or an object under one of these comes out of `unpacked` as it went in.
NESTING = frozenset({*LISTS, "parent", "replies", "comments", "referenced_tweets", "meta", "errors", "includes"})
PAGE_KEYS = frozenset({"meta", "errors", "includes", "__twarc"})  # of a page that lists nothing
# A record with one of these is a post, whatever it lists. Not "message" or "status", which a page can have.
TEXT_KEYS = ("text", "body", "full_text", "selftext", "content", "review", "comment", "tweet", "sentence")
DEEPEST_PATH = 4


def _has_text(record: Record) -> bool:
    return any(isinstance(record.get(key), str) for key in TEXT_KEYS)


def _with_retweeted(tweet: Record, included: dict[str, Record]) -> Record:
    """Twitter v2 cuts a retweet's text, and gives the original beside the page or in the reference."""
    references = tweet.get("referenced_tweets")
    for reference in references if isinstance(references, list) else ():
        if isinstance(reference, dict) and reference.get("type") == "retweeted":
            return {**tweet, "retweeted_status": included.get(str(reference.get("id")), reference)}
    return tweet


def _included(page: Record) -> dict[str, Record]:
    tweets = page["includes"].get("tweets") if isinstance(page.get("includes"), dict) else None
    return {str(tweet.get("id")): tweet for tweet in tweets or () if isinstance(tweet, dict)}


def _thread(record: Record, keys: tuple[str, ...]) -> Iterator[Record | None]:
    """The posts that one holds under these keys. Bare strings there are ids."""
    for key in keys:
        if isinstance(record.get(key), list | dict):
            yield from filter(None, unpacked(record[key], only_objects=True))


def unpacked(value: Any, included: dict[str, Record] | None = None, *, only_objects: bool = False) -> Iterator[Any]:
    """Each record in order. None stands for one that is no post."""
    if isinstance(value, list):
        for item in value:
            yield from unpacked(item, included, only_objects=only_objects)
    elif not isinstance(value, dict):
        is_text = isinstance(value, str | None) and not only_objects
        yield {"text": value} if is_text else None
    elif value.keys() == {"kind", "data"}:  # Reddit's API wraps everything so; `more` only lists ids
        yield from [None] if value["kind"] == "more" else unpacked(value["data"])
    elif not _has_text(value) and (keys := [key for key in LISTS if _is_content(value.get(key))]):
        for key in keys:
            yield from unpacked(value[key], _included(value))
    elif value and value.keys() <= PAGE_KEYS:
        yield None
    else:
        yield from _thread(value, ("parent",) if "post" in value else ())  # Bluesky
        yield _with_retweeted(value, included or {})
        yield from _thread(value, ("replies", "comments") if "selftext" in value else ("replies",))


def _is_content(part: Any) -> bool:
    """A page's list of records, or the one post that a stream or a thread wraps."""
    return isinstance(part, list) or (isinstance(part, dict) and ("post" in part or {"id", "text"} <= part.keys()))


def _is_by_row(value: Any) -> bool:
    """Whether its keys number the rows of a table."""
    return isinstance(value, dict) and bool(value) and all(str(key).isdigit() for key in value)


def by_record(document: Any) -> Any:
    """A table by rows or by columns, or the only list of records in a document, as a list of records."""
    if not isinstance(document, dict) or _has_text(document) or not document:
        return document
    if isinstance(names := document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        return [dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows]
    parts = list(document.values())
    are_parallel = all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)
    if _is_by_row(document) or (are_parallel and _has_text(parts[0])):
        return parts
    if are_parallel and document.keys().isdisjoint(LISTS):  # pandas' default: each column maps the index to cells
        return [{name: column[row] for name, column in document.items()} for row in parts[0]]
    lists = [part for part in parts if isinstance(part, list)]
    nested = [part for part in lists if part and isinstance(part[0], dict)]
    if len(nested) < len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return nested[0] if len(nested) == 1 and document.keys().isdisjoint(LISTS) else document


def flattened(record: dict[Any, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Each value with its dotted path."""
    for key, value in record.items():
        if isinstance(value, dict) and depth < DEEPEST_PATH:
            yield from flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", value

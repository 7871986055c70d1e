"""The JSON that platforms export, described as data."""

from dataclasses import dataclass, field

import polars as pl

# Keys under which a page or an export lists its records.
CONTAINERS = ("data", "orderedItems", "statuses", "tweets", "posts", "feed", "items", "results", "records", "children")
# A page of results that lists nothing.
PAGE_KEYS = frozenset({"meta", "errors", "includes"})


@dataclass(frozen=True)
class Platform:
    name: str
    markers: tuple[str, ...]  # any of these paths gives it away
    text: tuple[str, ...]  # the first that is present counts, here and below
    time: tuple[str, ...]
    id: tuple[str, ...]
    title: tuple[str, ...] = ()
    requires: dict[str, str] = field(default_factory=dict)
    gone: tuple[str, ...] = ()  # what stands in place of deleted text
    remove: str | None = None

    def post(self) -> pl.Expr:
        """The text, or null for a record that is no post."""
        text = pl.coalesce(self.text)
        if self.gone:
            text = pl.when(~text.is_in(self.gone)).then(text)
        if self.remove:
            text = text.str.replace_all(self.remove, "")
        if self.title:
            parts = [pl.coalesce(self.title), text]
            joined = pl.concat_str(parts, separator="\n", ignore_nulls=True).str.strip_chars()
            text = pl.when(pl.coalesce(parts).is_not_null()).then(joined)
        return pl.when(True, *(pl.col(path) == value for path, value in self.requires.items())).then(text)


_V1_TEXT = ("extended_tweet.full_text", "full_text", "text")
PLATFORMS = (
    Platform("Twitter archive", ("tweet.full_text",), ("tweet.full_text",), ("tweet.created_at",), ("tweet.id_str",)),
    Platform("snscrape", ("renderedContent", "rawContent"), ("rawContent", "content"), ("date",), ("id",)),
    Platform(
        "Twitter v1.1",
        ("id_str", "delete.status.id_str"),
        (*(f"retweeted_status.{path}" for path in _V1_TEXT), *_V1_TEXT),
        ("created_at",),
        ("id_str",),
    ),
    Platform(
        "Twitter v2",
        ("edit_history_tweet_ids", "note_tweet.text", "data.text"),
        ("note_tweet.text", "text", "data.note_tweet.text", "data.text"),
        ("created_at", "data.created_at"),
        ("id", "data.id"),
    ),
    Platform(
        "Bluesky Jetstream",
        ("commit.collection", "time_us"),
        ("commit.record.text",),
        ("commit.record.createdAt",),
        ("commit.rkey",),
        requires={"commit.collection": "app.bsky.feed.post"},
    ),
    Platform(
        "Bluesky",
        ("record.text", "post.record.text"),
        ("record.text", "post.record.text"),
        ("record.createdAt", "post.record.createdAt"),
        ("uri", "post.uri"),
    ),
    Platform("Mastodon outbox", ("object.content",), ("object.content",), ("published",), ("object.id",)),
    Platform("Mastodon", ("account.acct",), ("reblog.content", "content"), ("created_at",), ("id",)),
    Platform(
        "Reddit",
        ("subreddit", "selftext", "link_id"),
        ("body", "selftext", "text"),
        ("created_utc",),
        ("id",),
        title=("title",),
        gone=("[deleted]", "[removed]"),
        remove=r"(?m)^[ \t]*(?:>|&gt;)(?:[^!:._\n].*)?(?:\n+|$)",
    ),
)


def platform_of(paths: list[str]) -> Platform | None:
    known = set(paths)
    for platform in PLATFORMS:
        markers = known.intersection(platform.markers)
        # A table that someone reshaped may keep a plain marker and rename the text.
        if markers and (known.intersection(platform.text) or any("." in marker for marker in markers)):
            return platform
    return None

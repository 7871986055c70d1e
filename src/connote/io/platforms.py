"""The fields of platforms' posts, described as data."""

from dataclasses import dataclass, field

import polars as pl

Edits = tuple[tuple[str, str], ...]  # patterns, and what takes their place


@dataclass(frozen=True)
class Platform:
    name: str
    markers: tuple[str, ...]  # any of these paths gives it away
    text: tuple[str, ...]  # the first that is present counts, here and below
    time: tuple[str, ...]
    id: tuple[str, ...]
    title: tuple[str, ...] = ()  # or a content warning; it goes before the text
    requires: dict[str, str] = field(default_factory=dict)
    gone: str | None = None  # the pattern of what stands in place of deleted text
    edits: Edits = ()  # that leave the writer's own words
    csv_escapes_line_ends: bool = False  # as twarc's does

    def _written(self, paths: tuple[str, ...]) -> pl.Expr:
        text = pl.coalesce(paths).cast(pl.String)
        return pl.when(~text.str.contains(self.gone)).then(text) if self.gone else text

    def post(self) -> pl.Expr:
        """The text, or null for a record that is no post."""
        text = self._written(self.text)
        for pattern, replacement in self.edits:
            text = text.str.replace_all(pattern, replacement)
        if self.title:
            title = self._written(self.title)
            joined = pl.concat_str(title, text, separator="\n", ignore_nulls=True).str.strip_chars()
            text = pl.when(title.is_not_null() | self._written(self.text).is_not_null()).then(joined)
        return pl.when(True, *(pl.col(path) == value for path, value in self.requires.items())).then(text)


def _whole_first(shared: str, *paths: str) -> tuple[str, ...]:
    """A retweet's or boost's own text is cut or empty, so that of the shared post comes first."""
    return (*(f"{shared}.{path}" for path in paths), *paths)


_QUOTE_MARK = r"(?:>|&gt;)"
REDDIT_MARKDOWN: Edits = (
    # A quote lasts to the end of its paragraph. Spoilers and faces such as >:( and >_< are no quotes.
    (rf"(?m)^[ \t]*{_QUOTE_MARK}(?:[._]*[^!:._<&\n]|[._]*&[^l]|[._]*$).*(?:\n[ \t]*\S.*)*\s*", ""),
    (rf"{_QUOTE_MARK}!(.*?)!(?:<|&lt;)", "$1"),  # spoilers
    (r"!\[[^\]\n]*\]\([^)\s]*\)", ""),  # pictures
    (r"\\([_*~^#\[\]()>.!`-])", "$1"),  # escapes
    (r"\b_+([\p{L}\p{N}](?:[^_\n]*[^_\s])?)_+\b", "$1"),  # emphasis
    (r"(\*+|~~)([\p{L}\p{N}](?:[^*~\n]*[^*~\s])?)(?:\*+|~~)\B", "$2"),
    (r"\^+(?:\(([^)\n]*)\)|(\p{L}{2}))", "$1$2"),  # superscripts
)
REDDIT_GONE = r"(?i)^\s*\[\s*(?:deleted|removed)(?: by .*)?\s*\]\s*$"
TWITTER_GONE = (
    r"^(RT @\w+: )?(@\w+'s account|This (Tweet|Post) from @\w+) (is temporarily unavailable|has been withheld) "
)
MASTODON_HTML: Edits = ((r'<(?:p|span) class="quote-inline">.*?</a>\s*</(?:p|span)>', ""),)  # "RE:" and a link

PLATFORMS = (
    Platform("Twitter archive", ("tweet.full_text",), ("tweet.full_text",), ("tweet.created_at",), ("tweet.id_str",)),
    Platform(
        "snscrape",
        ("renderedContent", "rawContent"),
        _whole_first("retweetedTweet", "rawContent", "content"),
        ("date",),
        ("id",),
        gone=TWITTER_GONE,
    ),
    Platform(
        "Twitter v1.1",
        ("id_str", "delete.status.id_str"),
        _whole_first("retweeted_status", "extended_tweet.full_text", "full_text", "text"),
        ("created_at",),
        ("id_str",),
        gone=TWITTER_GONE,
    ),
    Platform(
        "Twitter v2",
        ("edit_history_tweet_ids", "note_tweet.text", "referenced_tweets", "referenced_tweets.retweeted.id"),
        _whole_first("retweeted_status", "note_tweet.text", "text"),
        ("created_at",),
        ("id",),
        gone=TWITTER_GONE,
        csv_escapes_line_ends=True,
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
        ("record.text", "post.record.text", "value.post.record.text", "value.createdAt"),
        ("record.text", "post.record.text", "value.post.record.text", "value.text"),
        ("record.createdAt", "post.record.createdAt", "value.post.record.createdAt", "value.createdAt"),
        ("uri", "post.uri"),
    ),
    Platform(
        "Mastodon outbox",
        ("object.content",),
        ("object.content",),
        ("published",),
        ("object.id",),
        title=("object.summary",),
        edits=MASTODON_HTML,
    ),
    Platform(
        "Mastodon",
        ("account.acct", "spoiler_text"),
        (*_whole_first("reblog", "content"), "status.content"),  # the last in a notification
        ("created_at",),
        ("id",),
        title=(*_whole_first("reblog", "spoiler_text"), "status.spoiler_text"),
        edits=MASTODON_HTML,
    ),
    Platform(
        "Reddit",
        ("subreddit", "subreddit_id", "selftext", "link_id", "is_submitter"),
        ("body", "selftext", "text"),
        ("created_utc",),
        ("id",),
        title=("title",),
        gone=REDDIT_GONE,
        edits=REDDIT_MARKDOWN,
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

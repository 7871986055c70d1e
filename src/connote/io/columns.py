"""Which columns hold the text, label, time and id. Content decides which can, and a name chooses among those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from connote.errors import ConnoteError
from connote.io import content
from connote.io.content import Cells, Sample
from connote.io.labels import label_values_of
from connote.io.platforms import Platform, platform_of
from connote.io.rows import plain
from connote.io.scales import usual_scale
from connote.poles import SENTIMENT, Classes
from connote.settings import Reading

Tiers = list[set[str]]


def _tiers(*names: str) -> Tiers:
    """A name from an earlier tier wins, and two from the same tier are ambiguous."""
    return [{plain(name) for name in tier.split()} for tier in names]


TEXT = _tiers(
    "full_text extended_tweet_full_text",
    "text tweet_text tweet content body message review_text review_body comment_text post_text review comment "
    "sentence sentiment_text текст texto",
    "post tweets posts reviews comments caption selftext status feedback headline сообщение отзыв твит",
)
LABEL = _tiers(
    "label sentiment polarity sentiment_label airline_sentiment label_text тональность sentimiento",
    "labels class target rating stars star_rating overall оценка",
)
STARS = _tiers("score")  # on Reddit it counts votes, and elsewhere it can be anything
TIME = _tiers(
    "created_at created_utc timestamp datetime date_time tweet_created published_at posted_at",
    "date created published posted дата fecha",
    "time",
)
ID = _tiers("id", "id_str tweet_id post_id status_id comment_id review_id")
# With the platforms' paths. Any of them tells the writers apart, so two are not ambiguous.
AUTHOR = _tiers(
    "author_id user.id_str user_id author.did post.author.did value.post.author.did did account.acct reviewer_id",
    "user.screen_name user.username author.username author.handle username screen_name user_handle",
    "author author_name reviewer_name автор autor auteur",
    "user reviewer handle account_id",
)
CLEARLY_TEXT = TEXT[:-1]  # the last tier's names often stand for a count or a status
TEXT_NAMES = set().union(*TEXT)
KNOWN_NAMES = TEXT_NAMES.union(*LABEL, *TIME, *ID)
SAMPLE_COLUMNS = ("id", "text", "label")  # the first of a file that `connote sample` wrote
MOST_STATUSES = 10
MOSTLY_CLASSES = 0.9
FIVE_STARS = {1, 2, 3, 4, 5}
SOME_SENTENCES, MOSTLY_SENTENCES = 0.1, 0.5  # as shares of a column's cells


@dataclass(frozen=True)
class Request:
    """What to read besides the text. What isn't asked for can't cause an error."""

    reading: Reading
    labels: bool = False
    classes: Classes = SENTIMENT  # that the labels name
    times: bool = False
    authors: bool = False
    keep: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()  # columns that are kept where a source has them
    periods: tuple[str, ...] = ()  # each needs the times, unless an optional column stands in for it
    has_other_sources: bool = False  # so that a column which an option names may be another's


def kept_columns(keep: str | Sequence[str]) -> tuple[str, ...]:
    """For a request, from one name or several."""
    return (keep,) if isinstance(keep, str) else tuple(dict.fromkeys(keep))


def _named(names: list[str], tiers: Tiers) -> list[str]:
    """Those of the first tier that has any."""
    by_tier = ([name for name in names if plain(re.sub(r"_\d+$", "", name)) in tier] for tier in tiers)
    return next(filter(None, by_tier), [])


def is_asked_for(path: str, request: Request) -> bool:
    """Whether a field of a column of records is to be read as a column."""
    reading = request.reading
    named = (*request.keep, reading.text_column, reading.label_column, reading.time_column)
    return path in named or (request.authors and bool(_named([path], AUTHOR)))


def _holds_short_answers(name: str, cells: Cells) -> bool:
    """Under a clear name, words need not make sentences if they vary more than a status would."""
    return plain(name) == "text" or (bool(_named([name], CLEARLY_TEXT)) and len(set(cells)) > MOST_STATUSES)


def _listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:15]) + (", ..." if names[15:] else "")


class Columns:
    """One source's columns. A role stays open until a column for it is seen, however late that is."""

    def __init__(self, request: Request, source: str) -> None:
        self.request, self.reading, self.source = request, request.reading, source
        self.sample: Sample = {}
        self.platform: Platform | None = None
        self.text: str | None = None  # unless the platform says how to make it
        self.label: str | None = None
        self.times: tuple[str, ...] = ()  # the first that is filled counts
        self.id: str | None = None
        self.author: str | None = None

    def see(self, sample: Sample) -> None:
        """Fill the open roles, if these cells show anything new."""
        news = {name: cells for name, cells in sample.items() if name not in self.sample or cells}
        self.sample |= news
        if not news:
            return
        if tuple(self.sample)[: len(SAMPLE_COLUMNS)] == SAMPLE_COLUMNS and self.request.has_other_sources:
            self._forget_absent_columns()
        if not (self.platform or self.text):
            self._choose_text()
        elif self.text and not self.reading.text_column and not _named([self.text], TEXT):
            # Rows were read from a column with no telling name, and cannot be taken back.
            late = [name for name in _named(list(news), CLEARLY_TEXT) if content.sentence_share(news[name])]
            self._one([self.text, *late], "text")
        if self.request.labels and not self.lacks_label_column:
            self.label = self._given(self.reading.label_column) or self.label or self._label_column()
        if self._wants_times:
            self.times = self._time_columns()
        if self.request.authors and not self.author:
            filled = [name for name, cells in self.sample.items() if cells and cells != content.NESTED]
            self.author = next(iter(_named(filled, AUTHOR)), None)
        known = [path for path in self.platform.id if path in self.sample] if self.platform else []
        self.id = self.id or next(iter(known + _named(list(self.sample), ID)), None)

    @property
    def lacks_label_column(self) -> bool:
        """Whether the labels that the user named are in another source, so that this one's posts have none."""
        named = self._given(self.reading.label_column)
        return self.request.labels and self.request.has_other_sources and bool(named) and named not in self.sample

    @property
    def keep(self) -> dict[str, str]:
        """By the names that were asked for."""
        present = (name for name in self.request.optional if self._given(name) in self.sample)
        return {name: self._given(name) or name for name in (*self.request.keep, *present)}

    @property
    def _wants_times(self) -> bool:
        return self.request.times or not self.keep.keys() >= set(self.request.periods)

    @property
    def needed(self) -> list[str]:
        texts = self.platform.post().meta.root_names() if self.platform else [self.text or ""]
        named = [*texts, self.label, *self.times, self.id, self.author, *self.keep.values()]
        return list(dict.fromkeys(name for name in named if name is not None))

    @property
    def empty_so_far(self) -> list[str]:
        return [name for name, cells in self.sample.items() if not cells]

    def check_given(self) -> None:
        """Refuse a column that the user named and the source lacks."""
        reading, wants = self.reading, self.request
        needs_labels = wants.labels and not self.lacks_label_column
        given = [reading.text_column, needs_labels and reading.label_column, self._wants_times and reading.time_column]
        for name in (*given, *wants.keep):
            if name and self._given(name) not in self.sample:
                raise ConnoteError(f"{self.source} has no column {name!r}; it has {_listed(list(self.sample))}")

    def described(self) -> dict[str, list[str]]:
        """The columns of each role, for a summary."""
        texts = [*self.platform.title, *self.platform.text] if self.platform else [self.text]
        roles = {"text": texts, "label": [self.label], "time": list(self.times), "id": [self.id]}
        roles |= {"author": [self.author], "group": [self.keep.get(name) for name in self.request.optional]}
        if self.request.labels and not self.label and not self.platform:
            roles["possible label"] = [name for name in self.sample if self._may_be_label(name)]
        return {role: [name for name in names if name and name in self.sample] for role, names in roles.items()}

    def _forget_absent_columns(self) -> None:
        """A sample stands beside the posts that it was drawn from, and the options name those posts' columns."""
        options = ("text_column", "label_column", "time_column")
        absent = [name for name in options if self._given(getattr(self.reading, name)) not in self.sample]
        self.reading = replace(self.reading, **dict.fromkeys(absent))

    def _given(self, wanted: str | None) -> str | None:
        if not wanted or wanted in self.sample:
            return wanted
        return next((name for name in self.sample if plain(name) == plain(wanted)), wanted)

    def _one(self, found: list[str], role: str) -> str | None:
        if len(found) > 1:
            raise ConnoteError(
                f"{self.source}: the {role} could be in {' or '.join(found[:5])}; choose with --{role}-column"
            )
        return found[0] if found else None

    def _choose_text(self) -> None:
        platform, given = platform_of(list(self.sample)), self._given(self.reading.text_column)
        if not given:
            self.platform = platform
        elif platform and given in platform.text:
            self.platform = replace(platform, text=(given,), title=())
        if not self.platform:
            self.text = given or self._one(self._text_columns(), "text")
            if not self.text:
                raise ConnoteError(
                    f"{self.source}: no column looks like text ({_listed(list(self.sample))}); "
                    "name one with --text-column"
                )

    def _text_columns(self) -> list[str]:
        """One if it is clear, and several if it is not."""
        written = {name: cells for name, cells in self.sample.items() if content.holds_writing(cells) or not cells}
        if len(self.sample) == 1:
            return list(written)
        shares = {name: content.sentence_share(cells) for name, cells in written.items()}
        able = [name for name in written if shares[name] >= SOME_SENTENCES or _holds_short_answers(name, written[name])]
        if named := _named(able, TEXT):
            return named
        # A few words under a clear name may be short reviews or a status, so they don't give way without a question.
        doubtful = _named([name for name, cells in written.items() if len(set(cells)) > 1], CLEARLY_TEXT)
        if found := doubtful + [name for name in able if shares[name] > MOSTLY_SENTENCES]:
            return found
        able = able or [name for name, cells in written.items() if content.holds_long_cells(cells)]  # which recur
        return _named(able, TEXT) or able or _named(list(written), TEXT)

    def _column_of_poles(self, filled: list[str]) -> list[str]:
        """One named for the high pole, or with the poles' names or the stated values. Others may be sentiment."""
        classes = self.request.classes
        named = [name for name in filled if plain(name) in (plain(classes.positive), plain(f"is {classes.positive}"))]
        stated = label_values_of(self.reading.label_values, classes).stated
        explained = [name for name in filled if content.holds_only(self.sample[name], stated)]
        naming = [name for name in filled if content.names_poles(self.sample[name], classes)]
        answered = [name for name in _named(filled, LABEL[:1]) if content.holds_only(self.sample[name], ("yes", "no"))]
        return named or naming or answered or _named(explained, LABEL) or explained

    def _label_column(self) -> str | None:
        filled = [name for name, cells in self.sample.items() if cells and name != self.text]
        if not self.request.classes.is_sentiment:
            return self._one(self._column_of_poles(filled), "label")
        sample, meanings = self.sample, label_values_of(self.reading.label_values).meanings
        # Under a name that says "label", values that we don't know are an error, and no reason to look elsewhere.
        found = _named(filled, LABEL[:1])
        found = found or [name for name in _named(filled, LABEL) if content.holds_labels(sample[name], meanings)]
        if len(found) != 1:  # of 0/1/2 and the same labels in words, the words
            found = [name for name in found or filled if content.class_share(sample[name]) > MOSTLY_CLASSES] or found
        if not found and not self.platform:
            found = [name for name in _named(filled, STARS) if {5} <= content.whole_numbers(sample[name]) <= FIVE_STARS]
        return self._one(found, "label")

    def _may_be_label(self, name: str) -> bool:
        cells = self.sample[name] if name not in (self.id, self.text) else []
        values = content.whole_numbers(cells)
        fewest = 2 if name.startswith("column_") else 3  # under a name, two values are mostly some other flag
        is_rating = len(values) >= fewest and usual_scale(min(values), max(values)) is not None
        return is_rating or content.class_share(cells) > 0.5 or bool(cells and _named([name], LABEL))

    def _time_columns(self) -> tuple[str, ...]:
        if given := self._given(self.reading.time_column):
            return (given,)
        usual = self.platform.time if self.platform else ()
        if not self.sample.keys().isdisjoint(usual):
            return usual
        if self.times not in ((), usual):
            return self.times
        named = self._one(_named([name for name, cells in self.sample.items() if cells], TIME), "time")
        return (named,) if named else usual

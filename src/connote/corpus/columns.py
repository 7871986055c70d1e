"""Which columns hold the text, label, time and id. Content decides which can, and a name chooses among those."""

import re
from dataclasses import dataclass, replace

import polars as pl

from connote.corpus import content
from connote.corpus.content import Sample
from connote.corpus.labels import label_values_of
from connote.corpus.platforms import Platform, platform_of
from connote.corpus.rows import plain
from connote.corpus.scales import usual_scale
from connote.errors import ConnoteError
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
TEXT_NAMES = set().union(*TEXT)
KNOWN_NAMES = TEXT_NAMES.union(*LABEL, *TIME, *ID)
FIVE_STARS = {1, 2, 3, 4, 5}
SOME_SENTENCES, MOSTLY_SENTENCES = 0.1, 0.5  # as shares of a column's cells


@dataclass(frozen=True)
class Request:
    """What to read besides the text. What isn't asked for can't cause an error."""

    reading: Reading
    labels: bool = False
    times: bool = False
    keep: tuple[str, ...] = ()


def _named(names: list[str], tiers: Tiers) -> list[str]:
    """Those of the first tier that has any."""
    by_tier = ([name for name in names if plain(re.sub(r"_\d+$", "", name)) in tier] for tier in tiers)
    return next(filter(None, by_tier), [])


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

    def see(self, sample: Sample) -> None:
        """Fill the open roles, if these cells show anything new."""
        news = {name: cells for name, cells in sample.items() if name not in self.sample or cells}
        self.sample |= news
        if not news:
            return
        if not (self.platform or self.text):
            self._choose_text()
        if self.request.labels:
            self.label = self._given(self.reading.label_column) or self.label or self._label_column()
        if self.request.times:
            self.times = self._time_columns()
        known = [path for path in self.platform.id if path in self.sample] if self.platform else []
        self.id = self.id or next(iter(known + _named(list(self.sample), ID)), None)

    @property
    def keep(self) -> list[str]:
        return [self._given(name) or name for name in self.request.keep]

    @property
    def post(self) -> pl.Expr:
        return self.platform.post() if self.platform else pl.col(self.text or "")

    @property
    def needed(self) -> list[str]:
        named = [*self.post.meta.root_names(), self.label, *self.times, self.id, *self.keep]
        return list(dict.fromkeys(name for name in named if name is not None))

    @property
    def empty_so_far(self) -> list[str]:
        return [name for name, cells in self.sample.items() if not cells]

    def check_given(self) -> None:
        """Refuse a column that the user named and the source lacks."""
        reading, wants = self.reading, self.request
        given = [reading.text_column, wants.labels and reading.label_column, wants.times and reading.time_column]
        for name in (*given, *wants.keep):
            if name and self._given(name) not in self.sample:
                raise ConnoteError(f"{self.source} has no column {name!r}; it has {_listed(list(self.sample))}")

    def described(self) -> dict[str, list[str]]:
        """The columns of each role, for a summary."""
        texts = [*self.platform.title, *self.platform.text] if self.platform else [self.text]
        roles = {"text": texts, "label": [self.label], "time": list(self.times), "id": [self.id]}
        if self.request.labels and not self.label and not self.platform:
            roles["possible label"] = [name for name in self.sample if self._may_be_label(name)]
        return {role: [name for name in names if name and name in self.sample] for role, names in roles.items()}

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
        sample = self.sample
        # A column with a name for text may be just empty, and then holds empty posts.
        written = [name for name, cells in sample.items() if content.holds_writing(cells) or not cells]
        if len(sample) == 1:
            return written
        shares = {name: content.sentence_share(sample[name]) for name in written}
        able = [name for name in written if shares[name] >= SOME_SENTENCES]
        if not able:
            return _named([name for name in written if sample[name]], TEXT) or _named(written, TEXT)
        # Other names have other uses, such as a status or a count, but "text" needs no sentences.
        if named := _named(
            [name for name in written if name in able or (plain(name) == "text" and sample[name])], TEXT
        ):
            return named
        one_word_answers = _named([name for name in written if content.is_varied(sample[name])], TEXT[:2])
        return one_word_answers + ([name for name in able if shares[name] > MOSTLY_SENTENCES] or able)

    def _label_column(self) -> str | None:
        sample, meanings = self.sample, label_values_of(self.reading.label_values).meanings
        filled = [name for name, cells in sample.items() if cells and name != self.text]
        # Under a name that says "label", values that we don't know are an error, and no reason to look elsewhere.
        found = _named(filled, LABEL[:1])
        found = found or [name for name in _named(filled, LABEL) if content.holds_labels(sample[name], meanings)]
        if len(found) != 1:  # of 0/1/2 and the same labels in words, the words
            found = [name for name in found or filled if content.holds_classes(sample[name])] or found
        if not found and not self.platform:
            found = [name for name in _named(filled, STARS) if {5} <= content.whole_numbers(sample[name]) <= FIVE_STARS]
        return self._one(found, "label")

    def _may_be_label(self, name: str) -> bool:
        values = content.whole_numbers(self.sample[name]) if name != self.id else set()
        is_rating = len(values) > 2 and usual_scale(min(values), max(values)) is not None
        return is_rating or bool(self.sample[name] and _named([name], LABEL))

    def _time_columns(self) -> tuple[str, ...]:
        if given := self._given(self.reading.time_column):
            return (given,)
        if self.platform and not self.sample.keys().isdisjoint(self.platform.time):
            return self.platform.time
        named = self.times or [self._one(_named([name for name in self.sample if self.sample[name]], TIME), "time")]
        return tuple(filter(None, named))

"""A Twitter archive cuts long posts in tweets.js, and keeps them whole in note-tweet.js, under other ids."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import polars as pl

from connote.io import streams
from connote.io.folders import File
from connote.io.objects import as_text
from connote.io.records import json_values
from connote.io.tally import Tally
from connote.io.unpacking import flattened, unpacked

TWEET_TEXT, NOTE_TEXT = "tweet.full_text", "noteTweet.core.text"
NOTES = r"note-tweet(-part\d+)?\.js"
CUT = r"…(\s+https?://\S+)*\s*$"
OPENING_LETTERS = 60


def _letters(text: str) -> str:
    """What both copies share: a tweet has short links, entities and a reply's names where its note has none."""
    return re.sub(r"https?://\S+|@\w+|\W", "", html.unescape(text))


def _notes_beside(file: File) -> list[File]:
    folder = os.path.dirname(file.member if file.archive else file.path)
    if file.archive:
        members = (member for member in file.archive.members() if os.path.dirname(member) == folder)
        return [file._replace(member=member) for member in members if re.fullmatch(NOTES, os.path.basename(member))]
    return [File(os.path.join(folder, name)) for name in os.listdir(folder or ".") if re.fullmatch(NOTES, name)]


def _notes_by_opening(file: File) -> dict[str, list[str]]:
    notes = defaultdict(list)
    for beside in _notes_beside(file):
        with beside.opened() as stream:
            data = streams.whole(streams.as_utf8(stream, beside.name, None, Tally()), beside.name)
        for record in filter(None, unpacked(json_values(data, beside.name))):
            if text := as_text(dict(flattened(record)).get(NOTE_TEXT)):
                notes[_letters(text)[:OPENING_LETTERS]].append(text)
    return notes


def with_whole_texts(frames: Iterable[pl.DataFrame], file: File) -> Iterator[pl.DataFrame]:
    """Replace each cut text by the note that starts with it. Other platforms' frames pass unchanged."""
    notes = None
    for frame in frames:
        if TWEET_TEXT in frame.columns and notes is None:
            notes = _notes_by_opening(file)
        yield frame.with_columns(_completed(frame[TWEET_TEXT], notes)) if notes else frame


def _completed(texts: pl.Series, notes: dict[str, list[str]]) -> pl.Series:
    whole = {}
    for text in texts.filter(texts.str.contains(CUT)):
        start = _letters(text)
        candidates = notes.get(start[:OPENING_LETTERS], [])
        whole[text] = next((note for note in candidates if _letters(note).startswith(start)), text)
    return texts.replace(whole)

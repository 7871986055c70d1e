"""A Twitter archive cuts long posts in tweets.js, and keeps them whole in note-tweet.js, under other ids."""

import html
import os
import re
from collections import defaultdict

import polars as pl

from connote.corpus import streams
from connote.corpus.folders import File
from connote.corpus.records import json_values
from connote.corpus.tally import Tally
from connote.corpus.unpacking import flattened, unpacked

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


def with_whole_texts(frame: pl.DataFrame, file: File) -> pl.DataFrame:
    """Replace each cut text by the note that starts with it."""
    notes = defaultdict(list)
    for beside in _notes_beside(file):
        with beside.opened() as stream:
            data = streams.whole(streams.as_utf8(stream, beside.name, None, Tally()), beside.name)
        for record in filter(None, unpacked(json_values(data, beside.name))):
            if isinstance(text := dict(flattened(record)).get(NOTE_TEXT), str):
                notes[_letters(text)[:OPENING_LETTERS]].append(text.encode("utf-8", "replace").decode())
    whole = {}
    for text in frame[TWEET_TEXT].filter(frame[TWEET_TEXT].str.contains(CUT)) if notes else ():
        start = _letters(text)
        whole[text] = next((note for note in notes[start[:OPENING_LETTERS]] if _letters(note).startswith(start)), text)
    return frame.with_columns(pl.col(TWEET_TEXT).replace(whole))

"""The files of posts that a path stands for: itself, or those in a folder, a glob or an archive."""

import glob
import io
import os
import re
import tarfile
import zipfile
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from connote.errors import ConnoteError
from connote.io.streams import STDIN, extension, opened
from connote.io.workbooks import is_workbook

EXTENSIONS = ("csv", "tsv", "tab", "txt", "json", "jsonl", "ndjson", "js", "parquet", "xlsx")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
ARCHIVE = re.compile(r"(?i)\.(zip|tar|tgz|tar\.(gz|bz2|xz))$")
NOT_DATA = re.compile(r"(?i)~\$|(readme|licen[cs]e)\b|.*\.card\.json$")
HIDDEN = re.compile(r"\.[^.]|__MACOSX")


class Export(NamedTuple):
    """The download that a platform gives of one account. Each field is a pattern of paths inside it."""

    marker: str
    posts: str
    others: str  # its profile, likes, messages and the like


_TWEETS = r"(data/)?(community-)?tweets?(-part\d+)?\.js|data/js/tweets/\w+\.js"
EXPORTS = (
    Export(marker=r"(data/)?tweets?\.js|data/js/tweet_index\.js", posts=_TWEETS, others=r".*\.js|tweets\.csv"),
    Export(marker=r"outbox\.json", posts=r"outbox\.json", others=r"(actor|likes|bookmarks)\.json"),
    Export(marker=r"comment_votes\.csv", posts=r"(comments|posts)\.csv", others=r"[a-z_]+\.csv"),
)


class Archive:
    """A zip or tar file. It is opened once for all its members, and again on another machine."""

    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self.path,)

    @cached_property
    def _opened(self) -> zipfile.ZipFile | tarfile.TarFile:
        return zipfile.ZipFile(self.path) if self.path.lower().endswith(".zip") else tarfile.open(self.path)

    def __del__(self) -> None:
        if "_opened" in vars(self):
            self._opened.close()

    def members(self) -> list[str]:
        """A tar's stay in their own order, since going back in it means unpacking it again."""
        try:
            if isinstance(self._opened, tarfile.TarFile):
                return [member.name for member in self._opened if member.isfile()]
            return [] if is_workbook(self._opened) else sorted(self._opened.namelist())
        except (zipfile.BadZipFile, tarfile.TarError, EOFError, OSError) as error:
            raise ConnoteError(f"{os.path.basename(self.path)} is cut off or is no archive; copy it again") from error

    def open(self, member: str) -> io.BufferedReader:
        archive = self._opened
        try:
            raw: Any = archive.extractfile(member) if isinstance(archive, tarfile.TarFile) else archive.open(member)
            return io.BufferedReader(raw)
        except RuntimeError as error:  # a password, or a rare kind of compression
            raise ConnoteError(f"{os.path.basename(self.path)}: {error}; unpack it first") from error


class File(NamedTuple):
    path: str  # on disk
    archive: Archive | None = None
    member: str = ""

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member}" if self.archive else self.path

    def opened(self) -> AbstractContextManager[io.BufferedReader]:
        return opened(self.name, partial(self.archive.open, self.member) if self.archive else None)


def is_named_as_data(name: str) -> bool:
    return extension(name) in EXTENSIONS or name.endswith(COMPRESSED) or bool(ARCHIVE.search(name))


def _of_posts(paths: list[str]) -> list[str]:
    """The data files among relative paths, less what an account's export holds besides its posts."""
    paths = [
        path
        for path in paths
        if is_named_as_data(path)
        and not NOT_DATA.match(PurePosixPath(path).name)
        and not any(map(HIDDEN.match, PurePosixPath(path).parts))
    ]
    for export in EXPORTS:
        for root in {found[1] for path in paths if (found := re.fullmatch(f"(|.*?/)(?:{export.marker})", path))}:
            others = re.compile(f"{re.escape(root)}(?!(.*/)?(?:{export.posts})$)(?:{export.others})")
            paths = [path for path in paths if not others.fullmatch(path)]
    return paths


def _inside(path: str) -> list[File]:
    if os.path.isdir(path):
        paths = sorted(file.relative_to(path).as_posix() for file in Path(path).rglob("*") if file.is_file())
        return [file for inner in _of_posts(paths) for file in _inside(str(Path(path, inner)))]
    if ARCHIVE.search(path) and os.path.isfile(path):
        archive = Archive(path)
        return [File(path, archive, member) for member in _of_posts(archive.members())]
    return [File(path)]


def files(pattern: str) -> list[File]:
    path = os.path.expanduser(pattern)
    paths = [path] if pattern == STDIN or os.path.exists(path) else sorted(glob.glob(path, recursive=True))
    if not paths:
        raise ConnoteError(f"{pattern[:200]}: no such file")
    found = {file.name: file for path in paths for file in _inside(path)}
    if not found:
        raise ConnoteError(f"{pattern} holds no files of posts ({', '.join(EXTENSIONS)})")
    return list(found.values())

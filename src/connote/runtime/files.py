"""Where bundled data lives, and writes that either finish or leave no trace."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from connote.errors import ConnoteError

BUNDLED = Path(__file__).parent.parent / "data"
PathLike = str | os.PathLike[str]
TEMPORARY = ".connote.tmp"


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that can't be written or would replace an input."""
    output = Path(path)
    if output.is_dir():
        raise ConnoteError(f"{path} is a folder; name a file to write")
    if not output.parent.is_dir():
        raise ConnoteError(f"{path}: the folder {output.parent} does not exist")
    if output.exists() and any(os.path.exists(source) and output.samefile(source) for source in inputs):
        raise ConnoteError(f"{path} is also an input; write to another file")


def _claim(file: IO[bytes]) -> None:
    """Mark an open file as in use until its process ends, or raise OSError. Windows does that for any open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_abandoned(folder: Path) -> None:
    """The temporary files of writers that were killed."""
    with suppress(OSError):  # a folder that can be written to but not listed
        for name in os.listdir(folder):
            if name.startswith(".") and name.endswith(TEMPORARY) and (folder / name).is_file():
                with suppress(OSError):  # still in use, or another user's
                    with (folder / name).open("rb") as file:
                        _claim(file)
                    (folder / name).unlink()


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only if the block succeeds."""
    check_output(path)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device can't be replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    _remove_abandoned(target.parent)
    temporary = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}{TEMPORARY}")
    try:
        with temporary.open("xb") as held:
            with suppress(OSError):  # some file systems have no locks
                _claim(held)
            with suppress(FileNotFoundError, PermissionError):  # and some have no modes
                temporary.chmod(target.stat().st_mode & 0o777)
            yield temporary
            os.fsync(held.fileno())
            if sys.platform == "win32":  # which renames no open file
                held.close()
            temporary.replace(target)
    except OSError as error:
        if error.filename not in (None, str(temporary)):
            raise
        raise ConnoteError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def beside(path: PathLike, part: str) -> Path:
    """
    >>> beside("drift.csv", "new").name
    'drift.new.csv'
    """
    return Path(path).with_suffix(f".{part}{Path(path).suffix}")

"""Where bundled data lives, and writes that either finish or leave no trace."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from connote.errors import ConnoteError

BUNDLED = Path(__file__).parent.parent / "data"
PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that can't be written or would replace an input."""
    output = Path(path)
    if output.is_dir():
        raise ConnoteError(f"{path} is a folder; name a file to write")
    if not output.parent.is_dir():
        raise ConnoteError(f"{path}: the folder {output.parent} does not exist")
    if output.exists() and any(os.path.exists(source) and output.samefile(source) for source in inputs):
        raise ConnoteError(f"{path} is also an input; write to another file")


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only if the block succeeds."""
    check_output(path)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device can't be replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            with suppress(PermissionError):  # some file systems have no modes
                temporary.chmod(target.stat().st_mode & 0o777)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.filename not in (None, str(temporary)):
            raise
        raise ConnoteError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)

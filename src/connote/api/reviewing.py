"""Serve a lexicon's page, to correct it and see what that does."""

import os
import threading
from pathlib import Path
from typing import Any, Self, Unpack

from connote.api.loading import load_one
from connote.errors import ConnoteError
from connote.io.sources import paths_of, sources_of
from connote.io.writing import format_of
from connote.keywords import ReadingKeywords, spelled_out
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.storage import card_path, choice_in
from connote.report.lexicon_page import lexicon_page
from connote.reviewing.opening import opened_for_review
from connote.reviewing.server import PageServer
from connote.reviewing.workbench import Workbench
from connote.runtime.files import PathLike, check_output
from connote.runtime.threads import one_blas_thread
from connote.settings import Reading, checked_whole

HIGHEST_PORT = 65_535
POLL_SECONDS = 0.1  # how soon a server notices that it is to stop


class Review:
    """A page that is being served, until `close` or the end of a `with` block.

    Attributes:
        url: Its address. It holds a secret: whoever has it on this machine can read the page and change corrections.
        corrections: The file in which they are saved.
    """

    def __init__(self, server: PageServer, workbench: Workbench, corrections: Path) -> None:
        self.url, self.corrections = server.url, corrections
        self._server, self._workbench = server, workbench
        self._thread = threading.Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True)
        self._thread.start()

    @property
    def lexicon(self) -> Lexicon:
        """With the corrections as they are now."""
        with self._server.lock:
            return self._workbench.corrected_lexicon()

    def wait(self) -> None:
        """Block until Ctrl-C raises KeyboardInterrupt, or another thread closes it."""
        while self._thread.is_alive():
            self._thread.join(POLL_SECONDS)  # on Windows, an endless wait can't be interrupted

    def close(self) -> None:
        """Stop serving the page."""
        self._server.shutdown()
        with self._server.lock:  # a correction that is being saved gets to the disk
            self._server.server_close()
            self._workbench.update_output()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Review at {self.url}, which saves to {self.corrections}>"


def _check_outputs(corrections: Path, output: Path | None, inputs: list[Any]) -> None:
    check_output(corrections, inputs)
    if output is not None:
        format_of(output, "tsv")
        if output == corrections.absolute():
            raise ConnoteError("two outputs would go to one file; give each its own name")
        for path in (output, card_path(output)):
            check_output(path, inputs)


@spelled_out(Reading)
def review(
    lexicon: Any,
    posts: Any = None,
    *,
    corrections: PathLike | None = None,
    output: PathLike | None = None,
    language: str | None = None,
    excerpts: bool = True,
    port: int = 0,
    **reading: Unpack[ReadingKeywords],
) -> Review:
    """Serve a lexicon's page on 127.0.0.1, in the background.

    Args:
        lexicon: Anything that `load` takes.
        posts: As for `build`. They give the examples and, if they have labels, the figures.
        corrections: The CSV or TSV file in which to keep them; for NAME.tsv, NAME.corrections.csv by default.
        output: Where to write the corrected lexicon, after every change.
        language: Whose rules a bare word list follows.
        excerpts: Whether the page quotes posts.
        port: By default, any free one.
        **reading: How to read the posts.

    Returns:
        An object with the page's `url`, the corrected `lexicon`, and `close()`.

    Example:
        >>> import connote
        >>> with connote.review({"good": "positive"}) as served:
        ...     served.url.startswith("http://127.0.0.1:"), served.corrections.name
        (True, 'lexicon.corrections.csv')
    """
    loaded, sources = load_one(lexicon, language=language), [] if posts is None else sources_of(posts)
    file, chosen = choice_in(lexicon if isinstance(lexicon, str | os.PathLike) else "lexicon")
    named = Path(file)
    saved = Path(corrections or named.with_suffix(".".join(["", *chosen, "corrections.csv"]))).absolute()
    written = None if output is None else Path(output).absolute()
    _check_outputs(saved, written, [*paths_of(sources), named, card_path(named)])

    server = PageServer(checked_whole("port", port, 0, HIGHEST_PORT))
    try:
        with one_blas_thread():
            opened = opened_for_review(
                loaded, f"Review of {':'.join([named.name, *chosen])}", sources, Reading.only(reading), excerpts
            )
            workbench = Workbench(opened, saved, written)
            server.page, server.requests = lexicon_page(opened.subject, is_served=True).encode(), workbench.requests
    except BaseException:
        server.server_close()
        raise
    return Review(server, workbench, saved)

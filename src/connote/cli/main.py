"""Run a command. Whatever stops it becomes one line and an exit status."""

import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence

import connote
from connote.cli.arguments import parser
from connote.errors import ConnoteError
from connote.runtime import memory, progress

INTERRUPTED, BROKEN_PIPE = 130, 141


def _fail(message: object, status: int = 1) -> int:
    print("connote: " + "".join(c if c.isprintable() else " " for c in str(message)), file=sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    if options.pop("version"):
        print(f"connote {connote.__version__}")
        return 0
    if "run" not in options:
        parser().print_help()
        return 0
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console's encoding may lack a post's characters
    try:
        from connote.cli import commands, display

        with display.progress_bar(), display.logged_notes(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _fail(f"warning: {message}")  # type: ignore[assignment]
            getattr(commands, options.pop("run"))(**options)
        sys.stdout.flush()
    except ConnoteError as error:
        return _fail(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains when it exits
        return BROKEN_PIPE
    except OSError as error:
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}")
    except MemoryError:
        return _fail("out of memory; lower --vocabulary-size, or use fewer posts")
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    return 0


def _start_warm_up() -> None:
    from connote.cli import warm_up

    warm_up.start()


def process() -> int:
    """The installed command. Collecting the libraries' objects would take a fifth of a short run, and free nothing."""
    gc.set_threshold(200_000)
    memory.share_freed_memory()
    progress.compilation_listeners.append(_start_warm_up)
    status = main()
    gc.freeze()
    return status

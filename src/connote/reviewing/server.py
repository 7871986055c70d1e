"""Serve one page on this machine, and answer that page alone.

Any web page can make a browser send requests to 127.0.0.1, and so can this machine's other users. So the address
holds a secret, the Host header must be ours (against DNS rebinding), and a change must come from our own origin.
"""

import json
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from connote.errors import ConnoteError
from connote.io.tally import MB

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 16 * MB
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PageServer(ThreadingHTTPServer):
    """It takes its port at once, so that a busy one is refused before any work. `page` and `requests` come later."""

    page: bytes
    requests: Mapping[str, Callable[..., Any]]

    def __init__(self, port: int) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise ConnoteError(f"port {port} can't be used ({error.strerror}); choose another, or none") from error
        self.secret, self.lock = secrets.token_urlsafe(18), threading.Lock()
        self.hosts = [f"{name}:{self.server_port}" for name in (LOOPBACK, "localhost")]
        self.url = f"http://{self.hosts[0]}/{self.secret}/"


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 60  # seconds that a silent connection may hold a thread

    def log_message(self, format: str, *args: Any) -> None:
        """A log would hold the secret."""

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        for name, value in {**HEADERS, "Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):  # the tab was closed
            self.wfile.write(body)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, reason.encode(errors="replace"), "text/plain")

    def _name(self) -> str | None:
        """What follows the secret in the address. None for a request that isn't meant for this server."""
        secret, slash, name = self.path.removeprefix("/").partition("/")
        is_ours = slash and secrets.compare_digest(secret.encode(), self.server.secret.encode())
        return name if is_ours and self.headers["Host"] in self.server.hosts else None

    def do_GET(self) -> None:
        if self._name() == "":
            self._send(HTTPStatus.OK, self.server.page, "text/html")
        else:
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that `connote review` printed.")

    def do_POST(self) -> None:
        answer, size = self.server.requests.get(self._name() or ""), self.headers.get("Content-Length", "")
        if answer is None or self.headers["Origin"] != f"http://{self.headers['Host']}":
            self._refuse(HTTPStatus.FORBIDDEN, "only the page that this run of `connote review` serves may ask")
        elif not size.isdecimal() or int(size) > LARGEST_REQUEST:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"it is over the limit of {LARGEST_REQUEST // MB} MB")
        else:
            self._answer(answer, self.rfile.read(int(size)))

    def _answer(self, answer: Callable[..., Any], body: bytes) -> None:
        try:
            with self.server.lock:
                result = answer(**json.loads(body))
        except (ConnoteError, OSError) as error:
            self._refuse(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"the request can't be read: {error}")
        else:
            self._send(HTTPStatus.OK, json.dumps(result).encode(), "application/json")

"""Fill the templates. Every value is escaped, and a page's own policy forbids any request to another address."""

import base64
import gzip
import json
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from connote.runtime.files import PathLike, atomic


def _json(data: Any) -> str:
    """A frame gives its columns, which polars writes several times as fast as `json` would."""
    if isinstance(data, pl.DataFrame):
        return data.select(pl.all().implode()).write_ndjson()
    if isinstance(data, dict) and all(isinstance(key, str) for key in data):
        return "{" + ",".join(f"{json.dumps(key)}:{_json(value)}" for key, value in data.items()) + "}"
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def packed(data: Any) -> str:
    """JSON, gzipped and in base 64, which also keeps users' text away from the HTML parser."""
    return base64.b64encode(gzip.compress(_json(data).encode(), compresslevel=4, mtime=0)).decode()


def _signed(value: float, decimals: int = 2) -> str:
    return f"{value:{'+' if value else ''}.{decimals}f}".replace("-", "−")


def rendered(template: str, **values: Any) -> str:
    environment = Environment(loader=PackageLoader("connote.report"), autoescape=True, undefined=StrictUndefined)
    environment.filters["number"] = "{:,}".format
    environment.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    environment.filters["signed"] = _signed
    return environment.get_template(template).render(values)


def write_page(path: PathLike, page: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(page, encoding="utf-8")

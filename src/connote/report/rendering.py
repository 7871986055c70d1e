"""Fill the templates. Every value is escaped, and a page's own policy forbids any request to another address."""

import base64
import gzip
import json
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from connote.runtime.files import PathLike, atomic


def packed(data: Any) -> str:
    """JSON, gzipped and in base 64, which also keeps users' text away from the HTML parser. A frame gives columns."""

    def plain(value: Any) -> Any:
        return value.to_dict(as_series=False) if isinstance(value, pl.DataFrame) else value.isoformat()

    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=plain)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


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

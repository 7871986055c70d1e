"""Fill the templates. Every value is escaped, and a page's own policy forbids any request."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from connote.runtime.files import PathLike, atomic


def rendered(template: str, **values: Any) -> str:
    environment = Environment(loader=PackageLoader("connote.report"), autoescape=True, undefined=StrictUndefined)
    environment.filters["number"] = "{:,}".format
    environment.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    environment.filters["signed"] = lambda value: f"{value:+.2f}".replace("-", "−")
    return environment.get_template(template).render(values)


def write_page(path: PathLike, template: str, **values: Any) -> None:
    with atomic(path) as temporary:
        temporary.write_text(rendered(template, **values), encoding="utf-8")

from xml.etree import ElementTree

import polars as pl
import pytest
from playwright.sync_api import expect

import connote

from .browsing import MARKUP, all_that_it_holds, downloaded, fits_a_phone, opened


@pytest.fixture(scope="module")
def study():
    texts = [f"The wifi is awful {MARKUP} @Secret_Name https://secret.example/a", "The wifi is lovely, so lovely"]
    rows = [
        (f"{texts[side]} {k}", ["<b>$x$", "=calm"][side], f"2024-0{k % 3 + 1}-05") for k in range(9) for side in (0, 1)
    ]
    return pl.DataFrame(rows, ["text", "side", "date"], orient="row")


@pytest.mark.parametrize(
    ("call", "options", "name"),
    [
        (connote.measure, {"by": ["side", "month"]}, "<b>$x$, 2024-01-01"),
        (connote.measure, {"by": "side"}, "<b>$x$"),
        (connote.compare, {"by": "side"}, "awful"),
        (connote.targets, {}, "wifi"),
    ],
)
def test_a_findings_points_lead_to_their_posts(launch, study, tmp_path, call, options, name):
    found = call(study, lexicon="en", report=(path := tmp_path / "page.html"), **options)
    assert "secret" not in all_that_it_holds(path.read_text("utf-8")).lower()
    with opened(launch("chromium"), path) as page:
        row = page.get_by_role("button", name=name, exact=True).get_attribute("data-row")
        spot = page.locator(f".spot[data-rows='{row}']").first
        spot.scroll_into_view_if_needed()
        box = spot.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator("dialog h2")).to_have_text(name)
        expect(page.locator("dialog h3").first).to_have_text("<b>$x$" if call is connote.compare else "negative")
        expect(page.locator("blockquote").first).to_contain_text("{{ 7*7 }} {% raw %} ${x} @user [link]")
        page.keyboard.press("Escape")
        assert ElementTree.fromstring(downloaded(page, "text=Save as SVG")).tag.endswith("svg")
        assert fits_a_phone(page)
        expect(page.locator("#paragraph")).to_have_text(found.methods)
    shown = found._repr_html_()
    assert "data:image/svg+xml" in shown and "<b>" not in shown

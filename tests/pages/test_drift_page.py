import polars as pl
import pytest
from playwright.sync_api import expect

import connote

from .browsing import column, fits_a_phone, opened

FLIPS = {"<3": 500, "zorble": 350}  # the id of the post after which each turns negative


@pytest.fixture(scope="module")
def drifted(rail_posts, tmp_path_factory):
    posts, report = pl.read_csv(rail_posts), tmp_path_factory.mktemp("drift") / "r.html"
    for word, last in FLIPS.items():
        has_it = pl.col("label") == pl.when(pl.col("id") <= last).then(pl.lit("positive")).otherwise(pl.lit("negative"))
        posts = posts.with_columns(text=pl.when(has_it).then(pl.col("text") + f" {word}").otherwise("text"))
    return connote.drift(posts, by="month", report=report), report


def test_each_word_has_its_chart_and_its_posts(browser, drifted):
    found, report = drifted
    with opened(browser, report) as page:
        assert column(page, "word", "#moved-table") == found.moved["word"].to_list()
        assert page.locator("#moved-table svg").count() == len(found.moved) == len(FLIPS)
        page.locator("#moved-table th").get_by_text("from").click()
        assert column(page, "word", "#moved-table") == ["<3", "zorble"]
        page.fill("#moved-search", "ZORB")
        page.locator("#moved-table tbody button").click()
        expect(page.locator("#detail-word")).to_have_text("zorble")
        for side, label in zip(page.locator("#detail .sides > div").all(), ("positive", "negative"), strict=True):
            assert set(side.locator("mark").all_text_contents()) == {"zorble"}
            assert max(("positive", "negative"), key=side.locator(".label").all_text_contents().count) == label
        assert fits_a_phone(page)

        expect(dots := page.locator("#mood-chart circle")).to_have_count(len(found.timeline))
        moods = [float(title.split()[1].replace("−", "-")) for title in dots.all_text_contents()]
        assert moods == pytest.approx(found.timeline["mean_label"].to_list(), abs=0.006)


def test_a_page_without_findings(launch, run, rail_posts, tmp_path):
    assert run("drift", rail_posts, "--report", tmp_path / "r.html")[0] == 0
    with opened(launch("chromium"), tmp_path / "r.html") as page:
        expect(page.locator("#moved h2")).to_have_text("0 words moved")
        expect(page.locator("#mood-chart svg")).to_be_visible()

import re

import polars as pl
from playwright.sync_api import expect

import connote

from .browsing import close, correct, downloaded, open_word, opened

SEEDS = {"slow": ["slow", "crawling", "late", "stuck", "speedy"], "fast": ["fast", "quick", "early", "rapid", "swift"]}


def test_the_page_speaks_in_the_poles_names(launch, rail_posts, tmp_path):
    posts = pl.read_csv(rail_posts).drop("label")
    lexicon = connote.build(posts, poles="slow,fast", seeds=SEEDS, report=tmp_path / "r.html")
    with opened(launch("chromium"), tmp_path / "r.html") as page:
        expect(page.locator("#misfits")).to_contain_text("speedy")
        open_word(page, "late")
        assert not re.search("positive|negative", page.inner_text("body") + page.inner_text("#detail"))
        close(page)
        correct(page, "trolley", score="-2")
        (path := tmp_path / "c.csv").write_bytes(downloaded(page, "#download"))
    assert pl.read_csv(path)["label"].to_list() == ["slow"]

    with connote.review(lexicon, corrections=path) as served, opened(launch("chromium"), served.url) as page:
        correct(page, "cake", score="2")
        page.fill("#sentence", "cake")
        expect(page.locator("#explanation .standing")).to_have_text("fast +2.00")
    assert pl.read_csv(path)["label"].to_list() == ["slow", "fast"]

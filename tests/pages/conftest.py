import shutil
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import connote

from .browsing import MARKUP, WAIT_MILLISECONDS, opened

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
ODD_POSTS = [
    f"zorble {MARKUP}",
    "zorble &lt;img src=x onerror=alert(1)&gt; &lt;!-- again",
    "@Secret_Name zorble, says @secret@secret.example at https://secret.example/a",
    "write to jo.secret_name@secret.example or ring 212-555-0147, blorp",
    "so glad =) 👍 " + "long" * 30,
]
EARLIER = {"zorble": "positive", "blorp": "neutral", "=)": "positive", "long" * 30: "neutral", "cake": "remove"}


class Built(NamedTuple):
    posts: Path
    report: Path
    file: Path
    lexicon: Any


@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=WAIT_MILLISECONDS)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def launch(playwright):
    """Each browser starts once, however the tests are ordered."""
    browsers = {}

    def browser_named(name):
        path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
        if path is None:
            pytest.skip(f"{name} is not on PATH")
        if name not in browsers:
            channel = "moz-firefox" if name == "firefox" else None  # the ordinary one, not Playwright's own
            browsers[name] = playwright[name].launch(executable_path=path, channel=channel)
        return browsers[name]

    return browser_named


@pytest.fixture(params=PROGRAMS)
def browser(request, launch):
    return launch(request.param)


@pytest.fixture(scope="session")
def built(rail_posts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    posts, report, file = folder / "{{ 7*7 }} <b>.csv", folder / "r.html", folder / "lexicon.tsv"
    odd = pl.DataFrame({"text": ODD_POSTS, "label": "positive"})
    pl.concat([pl.read_csv(rail_posts), odd], how="diagonal").write_csv(posts)
    lexicon = connote.build(posts, corrections=EARLIER, report=report)
    lexicon.save(file)
    return Built(posts, report, file, lexicon)


@pytest.fixture
def page(browser, built):
    with opened(browser, built.report) as page:
        yield page

import polars as pl
import pytest
from playwright.sync_api import expect

import connote

from .browsing import close, correct, listed, opened, reload
from .conftest import EARLIER


@pytest.fixture(scope="module")
def review(built, tmp_path_factory):
    with connote.review(built.file, built.posts, corrections=tmp_path_factory.mktemp("review") / "c.csv") as served:
        yield served


@pytest.fixture
def page(browser, review):
    review.corrections.write_text("word,label\n")
    with opened(browser, review.url) as page:
        yield page


def test_a_correction_is_saved_explained_and_measured(page, review, built):
    held = built.lexicon.card["quality"]["posts"]["lexicon"]
    expect(page.locator("#measured")).to_contain_text("held-out posts, by a fit that did not see them")
    expect(page.locator("#measured tr").last.locator("td").nth(1)).to_have_text(f"{held['macro_recall']:.4f}")
    expect(page.locator("#needs-command")).to_be_hidden()
    page.fill("#sentence", sentence := "😀 the <train> was rammed")

    correct(page, "train", score="-8")
    page.fill("#search", "Snarfy")
    page.click("#add")
    page.select_option("#new-label", "positive")
    close(page)
    saved = pl.read_csv(review.corrections)["word", "label"].rows()
    assert saved[len(EARLIER) :] == [("train", "negative"), ("snarfy", "positive")]
    expect(page.locator("#explanation .sentence")).to_have_text(sentence)
    score = f"{review.lexicon.explain(sentence).score:.2f}".replace("-", "−")
    expect(page.locator("#explanation .standing")).to_have_text(f"negative {score}")
    expect(page.locator("#measured tr").last.locator("td").last).to_contain_text("−0.")

    review.corrections.write_text("word,label\nstaff,negative\n")  # by hand
    reload(page)
    assert [word for word, state in listed(page).items() if state == "new"] == ["staff"]


def test_an_edit_that_cannot_be_saved_says_so(page, review):
    review.corrections.write_text("word,label\nstaff,grand\n")
    page.locator("#weightiest button").first.click()
    page.select_option("#new-label", "remove")
    page.click("#detail .close")
    expect(page.locator("#correction-status")).to_contain_text("has the label 'grand'")
    assert review.corrections.read_text() == "word,label\nstaff,grand\n"

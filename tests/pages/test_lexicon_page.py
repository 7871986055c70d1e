import re
from urllib.parse import unquote
from xml.etree import ElementTree

import polars as pl
import pytest
from playwright.sync_api import expect

import connote

from .browsing import all_that_it_holds, close, column, downloaded, fits_a_phone, open_word, opened


def test_filters_sorting_and_pages(page, built):
    table, status = built.lexicon.table, page.locator("#table .status")
    page.locator("#table th").get_by_text("posts", exact=True).click()
    commonest = [f"{count:,}" for count in table["count"].sort(descending=True).head(50)]
    assert column(page, "posts") == commonest[:25]
    page.click("#table .next")
    assert column(page, "posts") == commonest[25:]

    seen = int(status.inner_text().split()[-1].replace(",", ""))
    assert len(table.filter(pl.col("count") > 0)) <= seen < len(table) / 4
    page.check("#filter-unseen")
    expect(status).to_have_text(f"1 to 25 of {len(table) + 1:,}")  # with the one that was removed
    page.select_option("#filter-label", "negative")
    page.select_option("#filter-source", "seed")
    expect(status).to_have_text(f"1 to 25 of {len(table.filter(label='negative', source='seed')):,}")

    page.select_option("#filter-source", "")
    page.check("#filter-changed")
    changed = set(column(page, "entry"))
    assert "rammed" in changed and "inherited" not in "".join(column(page, "before the build"))
    page.fill("#search", "(.*")
    expect(status).to_have_text("Nothing matches.")


def test_search_finds_what_scoring_finds(page, built):
    for typed in (" HATE", "👍🏽", "goooood", "#Rammed", "LOVELY"):
        page.fill("#search", typed)
        assert column(page, "entry")[0] == built.lexicon.explain(typed).parts[0].word


def test_search_finds_russian_forms(browser, tmp_path):
    lexicon = connote.load("ru")
    with connote.review(lexicon, corrections=tmp_path / "c.csv") as served, opened(browser, served.url) as page:
        (tmp_path / "r.html").write_text(page.evaluate("async () => (await fetch('')).text()"), "utf-8")
    with opened(browser, tmp_path / "r.html") as page:
        expect(page.locator("#needs-command")).to_contain_text("connote review")
        for typed in ("ужасными", "ХОРОШУЮ", "весёлого"):
            page.fill("#search", typed)
            assert column(page, "entry")[0] == lexicon.explain(typed).parts[0].word != typed


def test_findings_are_borne_out_by_the_posts(page, built):
    held = built.lexicon.card["quality"]["posts"]
    expect(page.locator("#headline")).to_contain_text(f"is {held['verdict']} than the bundled lexicon")
    expect(page.locator("#headline")).to_contain_text(f"{100 * held['gain']['macro_recall']:+.1f} points")
    expect(page.locator("#figures img").first).to_be_hidden()

    posts = pl.read_csv(built.posts)
    for side, label, other in (("first", "negative", "positive"), ("last", "positive", "negative")):
        words = page.locator(f"#findings .card:{side}-child [data-entry]").all_text_contents()
        assert len(words) >= 10
        for word in words:
            holding = posts.filter(pl.col("text").str.contains(rf"(?i)(^|\W){re.escape(word)}(\W|$)"))
            assert len(holding.filter(label=label)) > len(holding.filter(label=other)), word


def test_an_entry_shows_its_evidence(page, built):
    open_word(page, "rammed")
    entry, posts = built.lexicon["rammed"], pl.read_csv(built.posts)
    expect(page.locator("#detail-facts")).to_contain_text(f"in {entry['count']} posts")
    shares = page.locator("#detail .shares").last.locator(".number").all_inner_texts()
    assert list(map(float, shares)) == pytest.approx([entry[c] for c in ("negative", "neutral", "positive")], abs=0.006)
    expect(page.locator("#detail mark")).to_have_text([re.compile("^ra+mmed$", re.IGNORECASE)] * 3)
    for quote in page.locator("blockquote").all():
        ending = quote.locator("p").text_content().split(" ", 1)[1]  # a mention before it is masked
        label = posts.filter(pl.col("text").str.ends_with(ending))["label"].item()
        expect(quote.locator("small")).to_have_text(f"{label} by your label")

    page.get_by_text("Orientation, post by post").click()
    expect(link := page.locator("#detail a")).to_have_attribute("href", re.compile("^data:"))
    assert ElementTree.fromstring(unquote(link.get_attribute("href").partition(",")[2])).tag.endswith("svg")
    word = (similar := page.locator(".chips button").last).inner_text()
    similar.click()
    expect(page.locator("#detail-word")).to_have_text(word)
    close(page)
    open_word(page, "abhorrent")  # in no post
    expect(page.locator("#detail-facts")).to_contain_text("No post holds it, so its score is inherited")


def test_posts_stay_text_and_can_be_left_out(page, built):
    open_word(page, "zorble")
    quotes = sorted(page.locator("blockquote p").all_inner_texts())
    assert quotes[0] == "@user zorble, says @user at [link]"
    assert quotes[1].startswith("zorble </script><script>document.title")
    assert quotes[2].startswith("zorble <img src=x onerror=alert(1)>")
    assert page.locator("blockquote p :not(mark)").count() == 0
    assert page.title() == "Lexicon of {{ 7*7 }} <b>.csv · connote"
    close(page)

    whole = all_that_it_holds(built.report.read_text("utf-8")).lower()
    assert "onerror=alert" in whole
    assert not any(private in whole for private in ("secret_name", "secret.example", "555-0147"))
    copy = downloaded(page, "#without-excerpts").decode()
    assert "onerror=alert" not in all_that_it_holds(copy) and "rammed" in all_that_it_holds(copy)


def test_back_closes_a_dialog_and_the_focus_returns(page):
    opener = page.locator("#weightiest button").first
    for leave in (lambda: page.evaluate("history.back()"), lambda: page.keyboard.press("Escape"), lambda: close(page)):
        opener.click()
        expect(page.locator("#new-label")).to_be_focused()
        leave()
        expect(page.locator("#detail")).to_be_hidden()
        expect(opener).to_be_focused()
    page.wait_for_function("() => history.state === null")  # so the next Back leaves the page


def test_a_phone_drops_no_figure(page):
    page.fill("#search", "long" * 30)
    assert fits_a_phone(page)
    page.click("#figures summary")
    assert all(cell.is_visible() for cell in page.locator("#table td, #quality td.number, #figures img").all())
    assert page.locator("#figures img").first.bounding_box()["width"] > 600  # it scrolls, so its labels can be read
    open_word(page, "long" * 30)
    assert fits_a_phone(page)


def test_the_theme_follows_the_system(launch, built):
    def brightness(page, part):
        return int(page.evaluate(f"getComputedStyle(document.body).{part}").partition("(")[2].partition(",")[0])

    with opened(launch("chromium"), built.report, color_scheme="dark") as page:
        assert brightness(page, "backgroundColor") < 50 < 200 < brightness(page, "color")


@pytest.mark.parametrize(
    ("method", "figures", "section"),
    [
        ("timeseries", {"calibration", "series", "pmi-against-sgd", "box-plots"}, "Orientation"),
        ("two-step", {"neighbours", "word-clouds"}, "Neighbours in the graph"),
    ],
)
def test_each_method_has_its_figures(method, figures, section, launch, run, rail_posts, tmp_path):
    assert run("build", rail_posts, "--method", method, "--report", tmp_path / "r.html", "--no-excerpts")[0] == 0
    with opened(launch("chromium"), tmp_path / "r.html") as page:
        page.click("#figures summary")
        for name in figures:
            assert ElementTree.fromstring(downloaded(page, f"a[download='{name}.svg']")).tag.endswith("svg")
        open_word(page, "rammed")
        expect(page.locator("#detail-evidence")).to_contain_text(section)
        assert page.locator("blockquote").count() == 0


def test_an_update_says_why_examples_are_missing(rail_posts, tmp_path):
    posts = pl.read_csv(rail_posts)
    connote.build(posts[:900], method="two-step", state=tmp_path / "state")
    connote.update(tmp_path / "state", posts[900:], report=tmp_path / "r.html")
    assert "Some entries lack examples" in (tmp_path / "r.html").read_text("utf-8")

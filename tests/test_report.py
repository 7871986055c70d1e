import shutil
from contextlib import contextmanager
from xml.etree import ElementTree

import polars as pl
import pytest

import connote

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

MARKUP = "</script><script>document.title='ran'</script> {{ 7*7 }} {% raw %} ${x}"
ODD_POSTS = [
    f"zorble {MARKUP}",
    "zorble &lt;img src=x onerror=alert(1)&gt; &lt;!-- again",
    "@Secret_Name zorble, says @secret@secret.example at https://secret.example/a",
    "write to jo.secret_name@secret.example, blorp",
    "so glad =) " + "long" * 30,
]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("the report's tests need chromium or google-chrome on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def opened(browser, path):
    """The page, which must ask for nothing and log nothing."""
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(15_000)
        page.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "data:", "blob:")) or faults.append(request.url),
        )
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        if page.locator("#entries").count():
            page.wait_for_selector("[data-ready]")
        yield page
        assert faults == []


@pytest.fixture(scope="module")
def built(browser, rail_posts, tmp_path_factory):
    """The posts' file, the report and the lexicon."""
    folder = tmp_path_factory.mktemp("report")
    odd = pl.DataFrame({"text": ODD_POSTS, "label": "positive"})
    pl.concat([pl.read_csv(rail_posts), odd], how="diagonal").write_csv(posts := folder / "{{ 7*7 }} <b>.csv")
    earlier = {"zorble": "positive", "blorp": "neutral", "=)": "positive", "long" * 30: "neutral", "cake": "remove"}
    return posts, folder / "r.html", connote.build(posts, corrections=earlier, report=folder / "r.html")


@pytest.fixture
def page(browser, built):
    with opened(browser, built[1]) as page:
        yield page


def column(page, number):
    return page.locator(f"#table td:nth-child({number})" + " button" * (number == 1)).all_inner_texts()


def open_word(page, word):
    page.keyboard.press("Escape")
    page.fill("#search", word)
    page.locator("#table tbody button").first.click()


def saved(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value


def fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    return page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('dialog')].every(e => e.scrollWidth <= e.clientWidth)"
    )


def test_search_filter_sort_and_pages(page, built):
    table = built[2].table
    expect(page.locator("#status")).to_have_text(f"1 to 25 of {len(table):,}")
    page.click("[data-sort=count]")
    commonest = [f"{count:,}" for count in table["count"].sort(descending=True).head(50)]
    assert column(page, 4) == commonest[:25]
    page.click("#next")
    assert column(page, 4) == commonest[25:]
    page.select_option("#filter-label", "negative")
    page.select_option("#filter-source", "seed")
    page.dblclick("[data-sort=score]")
    assert column(page, 1) == table.filter(label="negative", source="seed")["word"].head(25).to_list()
    page.fill("#search", " HATE")
    assert column(page, 1)[0] == "hate" and all("hate" in word for word in column(page, 1))
    page.fill("#search", "(.*")
    expect(page.locator("#status")).to_have_text("No entry matches.")


def test_an_entry_shows_its_evidence(page, built):
    open_word(page, "rammed")
    entry = built[2]["rammed"]
    expect(page.locator("#detail-facts")).to_contain_text(f"in {entry['count']} posts")
    shares = map(float, page.locator("#detail-facts .number").all_inner_texts())
    assert list(shares) == pytest.approx([entry["negative"], entry["neutral"], entry["positive"]], abs=0.0051)
    assert [word.lower() for word in page.locator("#detail mark").all_inner_texts()] == ["rammed"] * 3
    assert b"SGD-SO" in saved(page, page.locator("#detail a")).path().read_bytes()
    similar = page.locator(".chips button").first
    word = similar.inner_text()
    similar.click()
    expect(page.locator("#detail-word")).to_have_text(word)
    assert word != "rammed"


def test_posts_stay_text_and_names_are_masked(page):
    open_word(page, "zorble")
    quotes = page.locator("blockquote").all_inner_texts()
    assert quotes[0].startswith("zorble </script><script>document.title")
    assert quotes[1].startswith("zorble <img src=x onerror=alert(1)>")
    assert quotes[2] == "@user zorble, says @user at [link]"
    assert page.locator("blockquote :not(mark)").count() == 0
    assert page.title() == "Lexicon of {{ 7*7 }} <b>.csv · connote"
    unpack = """async () => new Response(new Blob([Uint8Array.from(atob(data.textContent), (c) => c.charCodeAt())])
        .stream().pipeThrough(new DecompressionStream("gzip"))).text()"""
    assert not any(name in page.evaluate(unpack).lower() for name in ("secret_name", "secret.example"))
    open_word(page, "long" * 30)
    assert fits_a_phone(page)


def test_correct_by_keyboard_download_and_rebuild(page, built, run, tmp_path):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.locator("#search").press_sequentially("rammed")
    press(*["Tab"] * 10, "Enter", "p", "Tab", *"2.5", "Enter", "Escape")  # past three filters and six headings
    expect(page.locator("#table tbody button").first).to_be_focused()
    for word, label in (("trolley", "remove"), ("=)", "negative"), ("can't", "neutral"), ("staff", "negative")):
        open_word(page, word)
        page.select_option("#new-label", label)
        page.click("#correct")
    page.click("#undo")
    expect(page.locator("#new-label")).to_be_focused()
    page.select_option("#new-label", "negative")
    page.fill("#new-score", "1")  # of the wrong sign, so it is not taken
    press("Enter", "Escape")
    expect(page.locator("#download")).to_have_text("Download corrections (8)")
    saved(page, page.locator("#download")).save_as(fixes := tmp_path / "corrections.csv")
    assert '"\'=)"' in fixes.read_text("utf-8")  # no formula to a spreadsheet
    assert run("build", built[0], "--method", "two-step", "--corrections", fixes, "-o", tmp_path / "again.tsv")[0] == 0
    again = connote.load(tmp_path / "again.tsv")
    labels = {"rammed": "positive", "=)": "negative", "can't": "neutral", "zorble": "positive", "long" * 30: "neutral"}
    assert dict(again.table.filter(source="corrected").select("word", "label").rows()) == labels | {"blorp": "neutral"}
    assert (again["rammed"]["score"], "trolley" in again, "cake" in again) == (2.5, False, False)


@pytest.mark.parametrize(
    ("method", "figures", "section"),
    [
        ("timeseries", {"calibration", "series", "pmi-against-sgd", "box-plots"}, "Orientation"),
        ("two-step", {"neighbours", "word-clouds"}, "Neighbours in the graph"),
    ],
)
def test_each_method_has_its_figures(method, figures, section, browser, run, rail_posts, tmp_path):
    assert run("build", rail_posts, "--method", method, "--report", tmp_path / "r.html")[0] == 0
    with opened(browser, tmp_path / "r.html") as page:
        files = [saved(page, link) for link in page.get_by_text("Save as SVG").all()]
        assert figures <= {file.suggested_filename.removesuffix(".svg") for file in files}
        assert all(ElementTree.parse(file.path()).getroot().tag.endswith("svg") for file in files)
        open_word(page, "rammed")
        expect(page.locator("#detail-evidence")).to_contain_text(section)
        assert fits_a_phone(page)


def test_an_update_says_why_examples_are_missing(browser, rail_posts, tmp_path):
    posts = pl.read_csv(rail_posts)
    connote.build(posts[:900], method="two-step", state=tmp_path / "state")
    connote.update(tmp_path / "state", posts[900:], report=tmp_path / "r.html")
    with opened(browser, tmp_path / "r.html") as page:
        expect(page.locator("#entries")).to_contain_text("Some entries lack examples")


@pytest.mark.parametrize("planted", [True, False])
def test_drift(planted, browser, run, rail_posts, tmp_path):
    flipped = (pl.col("label") == "positive") == (pl.col("id") <= 500)
    more = pl.when(flipped & (pl.col("label") != "neutral") & planted).then(pl.lit(" <3")).otherwise(pl.lit(""))
    pl.read_csv(rail_posts).with_columns(pl.col("text") + more).write_csv(posts := tmp_path / "posts.csv")
    assert run("drift", posts, "-o", tmp_path / "drift.csv", "--report", tmp_path / "r.html")[0] == 0
    moved = pl.read_csv(tmp_path / "drift.csv")["word"].to_list()
    assert ("<3" in moved) == planted
    with opened(browser, tmp_path / "r.html") as page:
        assert page.locator("#moved td:first-child").all_inner_texts() == moved
        assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * (
            1 + bool(moved)
        )
        assert fits_a_phone(page)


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
def test_a_findings_points_lead_to_their_posts(browser, study, tmp_path, call, options, name):
    found = call(study, lexicon="en", report=(path := tmp_path / "page.html"), **options)
    assert "secret" not in path.read_text().lower()
    with opened(browser, path) as page:
        row = page.get_by_role("button", name=name, exact=True).get_attribute("data-row")
        spot = page.locator(f".spot[data-rows='{row}']").first
        spot.scroll_into_view_if_needed()
        box = spot.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator("dialog h2")).to_have_text(name)
        expect(page.locator("dialog h3").first).to_have_text("<b>$x$" if call is connote.compare else "negative")
        expect(page.locator("blockquote").first).to_contain_text("{{ 7*7 }} {% raw %} ${x} @user [link]")
        page.keyboard.press("Escape")
        with page.expect_download() as download:
            page.get_by_text("Save as SVG").first.click()
        assert ElementTree.parse(download.value.path()).getroot().tag.endswith("svg")
        expect(page.locator("#paragraph")).to_have_text(found.methods)
    shown = found._repr_html_()
    assert "data:image/svg+xml" in shown and "<b>" not in shown

import polars as pl
import pytest

from connote.report.masking import masked_excerpts, with_marks


def excerpt(text, word, letters=200):
    before, marked, after = with_marks(pl.Series([text]))[0].partition(word)
    parts = pl.DataFrame({"before": [before], "marked": [marked], "after": [after]})
    return masked_excerpts(parts, letters, letters).row(0)


@pytest.mark.parametrize(
    ("private", "mask"),
    [
        ("800-433-7300", "[number]"),
        ("(212) 555 0147", "[number]"),
        ("+44 20 7946 0958", "[number]"),
        ("212.555.0147", "[number]"),
        ("+7 (912) 345-67-89", "[number]"),
        ("4111 1111 1111 1111", "[number]"),
        ("K12345Q", "[number]"),
        ("jo.b+x@mail.example.org", "[link]"),
        ("élodie.o'neil@mail.example", "@user"),
        ("@jo@social.example", "@user"),
        ("https://a.example/jo?id=1", "[link]"),
        ("221B Baker Street", "[address]"),
        ("14 O'Connell Street", "[address]"),
        ("12, Elm Close", "[address]"),
        ("12 elm road", "[address]"),
        ("jo.blog/me", "[link]"),
        ("12 main st", "[address]"),
    ],
)
def test_private_details_are_masked(private, mask):
    assert excerpt(f"try {private} rude {private} ok", "rude") == (f"try {mask} ", "rude", f" {mask} ok")


@pytest.mark.parametrize("plain", ["flight 1234", "2 hours at 10:45", "$1,200.50", "in 2015", "a 3 hour drive"])
def test_ordinary_numbers_stay(plain):
    assert excerpt(f"rude {plain}", "rude")[2] == f" {plain}"


def test_a_number_is_masked_before_it_is_cut():
    assert excerpt("rude, ring 212-555-0147 now", "rude", 14)[2] == ", ring [number…"
    assert "".join(excerpt("ring 212-555-0147 now", "555")) == "ring [number] now"


@pytest.mark.parametrize("command", [["build", "--method", "two-step"], ["drift"], ["measure"], ["targets"]])
def test_a_page_can_have_no_excerpts(command, run, rail_posts, tmp_path):
    assert run(*command, rail_posts, "--report", tmp_path / "r.html", "--no-excerpts")[0] == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert 'id="excerpts"' not in page and '<p class="without-excerpts">This page quotes no post.' in page

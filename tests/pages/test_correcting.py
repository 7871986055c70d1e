"""Corrections on a page that is opened as a file."""

import io

import polars as pl
import pytest
from playwright.sync_api import expect

import connote
from connote.lexicon.correction_files import read_corrections
from connote.text.languages import ENGLISH

from .browsing import close, column, correct, downloaded, listed, open_word, reload
from .conftest import EARLIER


def file_of(page):
    """Each correction's label and score, by word."""
    table = pl.read_csv(io.BytesIO(downloaded(page, "#download")), schema_overrides={"score": pl.Float64})
    return {word.removeprefix("'"): (label, score) for word, label, score in table["word", "label", "score"].rows()}


def test_corrections_outlive_reloads_and_downloads(page):
    as_built = dict.fromkeys(EARLIER, "in the lexicon")
    assert listed(page) == as_built
    correct(page, "rammed", "positive")
    correct(page, "trolley", "remove")
    reload(page)
    assert listed(page) == as_built | {"rammed": "new", "trolley": "new"}
    assert file_of(page)["cake"] == ("remove", None)

    reload(page)
    correct(page, "staff", score="-1,5")
    page.get_by_label("Undo trolley").click()
    page.get_by_label("Undo cake").click()
    reload(page)
    assert listed(page)["cake"] == "undone; the lexicon still has it"
    saved = file_of(page)
    assert saved.keys() == EARLIER.keys() | {"rammed", "staff"}
    assert (saved["staff"], saved["cake"]) == (("negative", -1.5), ("unchanged", None))


def test_a_label_and_a_score_never_disagree(page):
    correct(page, "rammed", score="−3")
    assert column(page, "score")[0].endswith(" −3.00")
    correct(page, "rammed", "neutral")
    assert column(page, "label")[0] == "negative neutral"  # the first is struck out
    assert file_of(page)["rammed"] == ("neutral", None)

    open_word(page, "rammed")
    for typed in ("1000000", "1,000,000", "much"):
        page.fill("#new-score", typed)
        page.click("#detail .close")
        expect(page.locator("#correction-status")).to_contain_text("Not saved: the score must be")
    page.fill("#new-score", "2")
    expect(page.locator("#correction-status")).to_have_text("Not saved yet.")
    close(page)
    assert file_of(page)["rammed"] == ("positive", 2)


def test_a_score_that_is_typed_and_deleted_corrects_nothing(page):
    open_word(page, "rammed")
    page.fill("#new-score", "2")
    page.fill("#new-score", "")
    close(page)
    assert "rammed" not in listed(page)


def test_the_page_shows_what_a_correction_removes(page, built):
    correct(page, "best", "neutral")
    gone = set(built.lexicon) - set(built.lexicon.correct({"best": "neutral"}))
    assert "best ever" in gone
    expect(page.locator("#correction-list")).to_contain_text(
        f"also removes {sum('best' in word.split() for word in gone)} entries"
    )
    page.fill("#search", "best ever")
    assert column(page, "label")[0] == "positive removed"


def test_add_by_keyboard_download_and_rebuild(page, built, tmp_path):
    def add(typed, *keys):
        page.fill("#search", typed)
        page.click("#add")
        expect(page.locator("#new-label")).to_be_focused()
        for key in (*keys, "Escape"):
            page.keyboard.press(key)
        expect(page.locator("#detail")).to_be_hidden()

    add("Snarfy", "Tab", *"-2.5", "Enter")
    add("leaves on the  line", "Tab", *"-1")
    page.fill("#search", "nae")
    page.click("#add")
    page.select_option("#new-shifter", "negator")
    close(page)
    correct(page, "=)", "negative")

    (fixes := tmp_path / "corrections.csv").write_bytes(downloaded(page, "#download"))
    assert '"\'=)"' in fixes.read_text("utf-8")  # no formula to a spreadsheet
    again = connote.load(built.file).correct(fixes)
    assert (again["snarfy"]["score"], again["leaves on the line"]["score"]) == (-2.5, -1)
    assert (again["=)"]["label"], again.explain("nae good").label) == ("negative", "negative")


def test_a_file_is_loaded_whole_or_not_at_all(page, file):
    status = page.locator("#load-status")
    page.set_input_files("#load-file", file("word,label\nstaff,negative\ntrolley,grand\n", "bad.csv"))
    expect(status).to_contain_text("Nothing was loaded from bad.csv: “trolley”: its label is “grand”")
    assert listed(page).keys() == EARLIER.keys()

    typed = '\ufeffWord;Label;Score;why\r\nStaff;Negative;-1,5;"rude; late"\r\nzorble;remove;;\r\n\r\n'
    page.set_input_files("#load-file", file(typed, "mine.csv"))
    expect(status).to_have_text("Loaded 2 corrections from mine.csv. They replace what was here for zorble.")
    assert b'"staff","any","negative",-1.5,"rude; late"' in downloaded(page, "#download")


def test_the_page_reads_a_file_as_a_build_does(page, file):
    header, status = "word,pos,label,score,shifter\n", page.locator("#load-status")
    refused = ["rail.com,,negative,,", "www.rail.org,,negative,,", "fine,banana,negative,,", "fine,,,,wibble"]
    for number, line in enumerate([*refused, '"well, it is not very good, is it?",,negative,,']):
        with pytest.raises(connote.ConnoteError):
            read_corrections(path := file(header + line, f"{number}.csv"), ENGLISH)
        page.set_input_files("#load-file", path)
        expect(status).to_contain_text(f"Nothing was loaded from {number}.csv")

    lines = (
        "Staff,,,-2,\nstaff,,,,Intensifier\nfine,Noun,negative,,\nlate,,neutral,,\nlate,,remove,,\nbus,,unchanged,,\n"
    )
    page.set_input_files("#load-file", path := file(header + lines, "good.csv"))
    expect(status).to_contain_text("Loaded 3 corrections")
    saved = read_corrections(file(downloaded(page, "#download"), "saved.csv"), ENGLISH)
    assert saved.filter(~pl.col("word").is_in(list(EARLIER))).equals(read_corrections(path, ENGLISH))

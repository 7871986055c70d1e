"""Small files are scored together, and each still reads as it does alone."""

import polars as pl
import pytest

import connote
from connote import LanguageWarning
from connote.lexicon import batches

ENGLISH = [f"The train is late again, and that is awful {number}" for number in range(60)]
GERMAN = ["Der Zug hat schon wieder Verspätung, das ist furchtbar", "Wir sind sehr zufrieden mit der Fahrt", "super"]


@pytest.fixture
def paths(tmp_path):
    tables = [
        {"text": ENGLISH, "place": "Leeds"},
        {"text": GERMAN, "place": "Bonn"},
        {"text": ["👍", None], "place": "York"},
        {"id": range(300), "text": ENGLISH * 5, "place": "Hull"},
        {"place": "Bath", "id": ["x", "y"], "review": ENGLISH[:2]},
        {"text": ["super", *ENGLISH], "place": "Ely"},
    ]
    for number, table in enumerate(tables):
        pl.DataFrame(table).write_csv(tmp_path / f"{number}.csv")
    return sorted(tmp_path.iterdir())


@pytest.mark.parametrize("at_once", [2, batches.FILES_AT_ONCE])
def test_each_file_keeps_its_language_its_columns_and_its_place(paths, at_once, monkeypatch):
    monkeypatch.setattr(batches, "FILES_AT_ONCE", at_once)
    lexicon = connote.load()
    together = lexicon.score(paths, keep=["place"])
    alone = [lexicon.score(path, keep=["place"]).with_columns(file=pl.lit(str(path))) for path in paths]
    assert together.equals(pl.concat(alone, how="diagonal").select(together.columns))
    assert together.filter(place="Bonn")["language"].to_list() == ["de"] * len(GERMAN)


def test_a_small_file_in_another_language_than_the_lexicon_is_named(paths):
    pl.DataFrame({"text": GERMAN * 20, "place": "Bonn"}).write_csv(paths[1])
    with pytest.warns(LanguageWarning, match=r"1\.csv: the posts seem to be in German"):
        connote.load("en").score(paths)


def test_a_small_file_of_mixed_languages_is_read_as_it_is_alone(file):
    spanish = ["feo", "triste", "asco", "bonito", "muy bien", "que mal día", "no me gusta nada", None]
    english = ["the train was late again and nobody told us why we had to wait so long at the station"] * 2
    mixed = file(pl.DataFrame({"text": english + spanish}).write_csv(), "posts/a.csv")
    file(pl.DataFrame({"text": english * 90}).write_csv(), "posts/b.csv")
    alone, beside = (connote.load().score(path).head(9).select("label", "language") for path in (mixed, mixed.parent))
    assert alone.equals(beside) and alone.row(2) == ("negative", "es")

"""Posts in several languages: scoring each in its own, and building from one of them."""

import subprocess
import sys

import polars as pl
import pytest

import connote
from connote import ConnoteError, LanguageWarning
from connote.text.languages import recognise

POSTS = {
    "ar": "تأخر القطار مرة أخرى وهذا أمر سيء",
    "de": "Der Zug hat schon wieder Verspätung, das ist furchtbar",
    "en": "The train is late again, and that is awful",
    "es": "El tren llega tarde otra vez, es horrible",
    "fr": "Le train est encore en retard, c'est affreux",
    "id": "Keretanya terlambat lagi, ini sangat buruk",
    "it": "Il treno è di nuovo in ritardo, che schifo",
    "ja": "また電車が遅れて最悪です",
    "ko": "기차가 또 늦어서 짜증나요",
    "nl": "De trein is weer te laat, dat is vreselijk",
    "pl": "Pociąg znowu się spóźnia, to okropne",
    "pt": "O trem está atrasado de novo, que horrível",
    "ru": "Поезд опять опоздал, это ужасно",
    "tr": "Tren yine gecikti, bu çok kötü",
    "uk": "Потяг знову запізнився, і це жахливо",
    "zh": "火车又晚点了，太糟糕了",
}
LACKING = {"sv": "Tåget är försenat igen, och det är hemskt", "el": "Το τρένο άργησε πάλι", "und": "รถไฟมาสายอีกแล้ว"}


@pytest.fixture(scope="module")
def default():
    return connote.load()


def test_each_post_is_scored_by_its_own_language(default):
    scores = default.score([*POSTS.values(), *LACKING.values(), None])
    assert scores["language"].to_list() == [*POSTS, *LACKING, None]
    assert scores["label"].to_list() == ["negative"] * len(POSTS) + [None] * 4
    alone = [connote.load(code).score_text(text) for code, text in POSTS.items()]
    assert [row[1:-1] for row in scores.head(len(POSTS)).rows()] == alone
    assert [default.score_text(text) for text in POSTS.values()] == alone


def test_the_command_counts_the_languages_and_those_that_it_lacks(run, file):
    status, out, err = run("score", file("\n".join([POSTS["de"], POSTS["de"] + "!", LACKING["sv"]]), "posts.txt"))
    assert (status, pl.read_csv(out.encode())["language"].to_list()) == (0, ["de", "de", "sv"])
    assert "2 in German, 1 in Swedish with no label" in err
    assert "read as French" in run("explain", POSTS["fr"])[1] and "is in Swedish" in run("explain", LACKING["sv"])[1]


def test_a_named_lexicon_or_language_reads_every_post(run):
    for options in (["--lexicon", "de"], ["--language", "de"]):
        assert "language" not in pl.read_csv(run("score", "--text", "toll", *options)[1].encode()).columns


def test_a_file_in_a_language_that_is_lacking_is_a_warning(default):
    with pytest.warns(LanguageWarning, match="no bundled lexicon"):
        default.score([LACKING["sv"]])


@pytest.mark.parametrize("others", [0, 3, 300])
def test_a_short_post_in_an_english_file_stays_english(default, others):
    short = ["no", "die", "fatal", "ok", "lol", "pain", "no bueno", "per se", "👍", "Tokyo", "meh"]
    assert set(default.score([POSTS["en"]] * others + short)["language"]) == {"en"}


def test_a_short_post_takes_the_language_of_its_file(default):
    scores = default.score([POSTS["de"]] * 20 + ["toll", "Gift", "👍"]).tail(3)
    assert scores.select("language", "label").rows() == [("de", "positive"), ("de", "negative"), ("de", "positive")]


def test_ignored_words_hold_in_every_language_and_corrections_in_english():
    lexicon = connote.load(ignore="furchtbar,Verspätungen").correct({"awful": "positive", "der": "positive"})
    english, german = lexicon.score([POSTS["en"], POSTS["de"]]).rows(named=True)
    assert english["positive"] == 1.5 and german["positive"] == 0
    assert {"furchtbar", "verspätung"}.isdisjoint(part.word for part in lexicon.explain(POSTS["de"]).parts)


def test_a_language_costs_nothing_until_it_is_used():
    script = f"""import connote; from connote.text.languages import LANGUAGES
connote.load().score([{POSTS["en"]!r}, {POSTS["tr"]!r}])
print([code for code, language in LANGUAGES.items() if vars(language).get("morphology")])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['tr']"


def test_a_script_that_we_lack_takes_no_short_post_with_it(default):
    texts = [LACKING["und"]] * 5 + ["ужасно", "muito ruim", "very bad"]
    assert default.score(texts)["language"].to_list() == ["und"] * 5 + ["ru", "pt", "en"]
    assert default.score([POSTS["en"]] * 500 + [LACKING["und"]])["language"][-1] == "und"


def test_a_mixed_file_is_evaluated_as_it_is_scored():
    texts = [POSTS["de"], POSTS["tr"], "Der Zug ist heute wirklich wunderbar", "Bugün tren gerçekten harika"] * 6
    result = connote.evaluate_posts({"text": texts, "label": ["negative", "negative", "positive", "positive"] * 6})
    assert result["lexicons"]["bundled"]["macro_recall"] == result["lexicons"]["bundled"]["polarity"]["precision"] == 1


def test_other_codes_for_a_language():
    assert [connote.load(language=code).language for code in ("cn", "ger", "pt-BR", "Korean")] == [
        "zh",
        "de",
        "pt",
        "ko",
    ]


def test_the_commonest_language_of_some_texts():
    assert recognise(pl.Series([POSTS["uk"], POSTS["ru"], POSTS["uk"]])).code == "uk"
    assert recognise(pl.Series([], dtype=pl.String)).code == "en"


def numbered(code, count):
    opinions = {"de": "gut schlecht schön", "fr": "bon mauvais beau"}[code].split()
    return [f"{POSTS[code]}, {opinions[k % 3]} q{k}" for k in range(count)]


def test_a_build_uses_the_main_language_or_the_named_one_and_says_what_it_found(run, file, tmp_path):
    posts = file("\n".join(numbered("fr", 20) + numbered("de", 30) + [LACKING["sv"] * 2]), "posts.txt")
    err = " ".join(run("build", posts, "-o", tmp_path / "de.tsv")[2].split())
    assert "in German (recognised), and used 30" in err and "20 in French, 1 in Swedish" in err
    french = connote.build(posts, language="fr")
    assert (french.card["posts"]["used"], french["train"]["count"], "zug" in french) == (20, 20, False)


def test_a_short_post_goes_with_the_commoner_language():
    lexicon = connote.build(
        numbered("de", 10) + numbered("fr", 600) + [f"très bon {k}e" for k in range(20)], language="de"
    )
    assert lexicon.card["posts"]["used"] == 10


def test_a_language_that_a_mixed_file_lacks_is_an_error():
    with pytest.raises(ConnoteError, match=r"none of the posts seems to be in Polish \(30 in German, 20 in French"):
        connote.build(numbered("fr", 20) + numbered("de", 30), language="pl")


def test_a_language_that_is_named_for_all_the_posts_is_believed():
    posts = connote.build(numbered("de", 30), language="nl", seeds={"gut": 1, "schlecht": -1}).card["posts"]
    assert (posts["used"], posts["notes"]) == (30, {"that seem to be in German": 30})


def test_the_main_language_need_not_come_first(monkeypatch):
    monkeypatch.setattr("connote.corpus.ingest.SAMPLED_FILES", 1)
    parts = [pl.DataFrame({"text": numbered(code, count)}) for code, count in (("fr", 20), ("de", 30))]
    assert connote.build(parts).language == "de"

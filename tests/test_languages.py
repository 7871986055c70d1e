"""Words as each language has them, and the bundled lexicons that read them. The sentences are model-written."""

import numpy as np
import polars as pl
import pytest

import connote
from connote.text import forms
from connote.text.languages import LANGUAGES, WITH_LEXICONS

# Praise, the same negated, a complaint, and a negated fact.
SENTENCES = {
    "ar": ("الفيلم جميل", "الفيلم ليس جميلاً", "والخدمة سيئة جداً", "المكتب ليس في الطابق الثاني"),
    "de": ("Das Essen war gut", "Das Essen war nicht gut", "Die schlechtesten Züge!", "Wale sind keine Fische"),
    "es": ("La comida es buena", "La comida no es buena", "Unas habitaciones horribles", "No vivo en Madrid"),
    "fr": ("J'aime ce livre", "Je n'aime pas ce livre", "C'est l'horreur", "La gare n'est pas dans cette rue"),
    "id": ("Makanannya enak", "Makanannya tidak enak", "Pelayanannya buruk", "Saya tidak tinggal di kota"),
    "it": ("La cena era buona", "La cena non era buona", "Che schifo, un'esperienza orribile", "Non abito a Roma"),
    "ja": ("この本は面白かったです", "この本は面白くなかったです", "最悪のサービスでした", "私は東京に住んでいません"),
    "ko": ("음식이 좋았어요", "음식이 좋지 않았어요", "서비스가 최악이었다", "저는 서울에 살지 않습니다"),
    "nl": ("Het eten was lekker", "Het eten was niet lekker", "Vreselijke kamers", "Ik woon niet in Utrecht"),
    "pl": ("Obsługa była miła", "Obsługa nie była miła", "Okropne pokoje", "Nie mieszkam w Krakowie"),
    "pt": ("A comida estava boa", "A comida não estava boa", "Quartos horríveis", "Não moro em Lisboa"),
    "tr": ("Filmi beğendim", "Filmi beğenmedim", "ÇOK SIKICIYDI", "Ankara'da oturmuyorum"),
    "uk": ("Їжа була смачна", "Їжа була не смачна", "Жахливі номери", "Я не живу у Львові"),
    "zh": ("我喜欢这本书", "我不喜欢这本书", "服務太糟糕了", "我不住在北京"),
}


def test_sixteen_languages_are_bundled():
    assert sorted([*SENTENCES, "en", "ru"]) == WITH_LEXICONS


@pytest.mark.parametrize("code", SENTENCES)
def test_plain_sentences(code):
    labels = connote.load(code).score(list(SENTENCES[code]))["label"]
    assert labels.to_list() == ["positive", "negative", "negative", "neutral"]


@pytest.mark.parametrize("code", SENTENCES)
def test_no_name_of_a_group_person_or_place_has_a_score(code):
    files = (LANGUAGES[code].bundled(name) for name in ("identities.txt", "names.txt"))
    terms = [line for file in files for line in file.read_text("utf-8").splitlines() if line and line[0] != "#"]
    scores = connote.load(code).scorer.scores_of(pl.Series(terms))
    assert len(terms) > 900 and [term for term, score in zip(terms, scores, strict=True) if score] == []


@pytest.mark.parametrize("code", SENTENCES)
def test_a_bundled_lexicon_is_the_same_once_saved(code, tmp_path):
    (lexicon := connote.load(code)).save(tmp_path / "saved.parquet")
    assert connote.load(tmp_path / "saved.parquet").table.equals(lexicon.table)


@pytest.mark.parametrize(
    ("code", "written", "words"),
    [
        ("fr", "L’échec qu'il aimait", "le échec que il aimer"),
        ("it", "dell'amore belle", "dell amore bello"),
        ("es", "Fantásticas fantasticas malaaaa", "fantástico fantástico malo"),
        ("de", "schönen schoenen Super-Angebote", "schön schön super angebot"),
        ("tr", "SINIR SİNİR Iyi", "sınır sinir iyi"),
        ("tr", "seviyorum sevmiyorum sevemediler", "sevmek sevmek değil sevmek değil"),
        ("ar", "والجَمِيـــل أحمر احمر؟", "و جميل أحمر أحمر ?"),
        ("ko", "재미있었지만 좋았어요", "재미있다 지만 좋다"),
        ("ja", "美味しくありませんでした。", "美味しい ある ない ."),
        ("zh", "這個iPhone很漂亮。12月到", "这个 iphone 很 漂亮 . 12 月 到"),
        ("ru", "Весёлые фильмы", "веселый фильм"),
    ],
)
def test_words_as_a_language_has_them(code, written, words):
    assert LANGUAGES[code].normalised(pl.Series([written]))[0] == words


def test_a_word_list_matches_inflections_compounds_and_hashtags():
    lexicon = connote.load({"chaos": -2, "schlecht": -1, "schienenchaos": 1, "tarnwickig": 3}, language="de")
    texts = ["schlechte", "#schlechtes", "das Buchungschaos", "kein Buchungschaos", "#reineschaos", "Schienenchaos"]
    assert lexicon.score([*texts, "tarnwickigen"])["score"].to_list() == [-1, -1, -2, 0.4, -2, 1, 3]


def test_forms_that_a_list_scores_differently_stay_apart():
    lexicon = connote.load({"gut": 1, "gute": -2, "mies": -1, "miese": -1}, language="de")
    assert lexicon.score(["gut", "gute", "guten", "miesen"])["score"].to_list() == [1, -2, 1, -1]


def test_an_exact_phrase_leaves_its_words_their_lemmas():
    lexicon = connote.load(
        {"word": ["gut", "guten tag", "mies"], "score": [2, 1, -1], "exact": [0, 1, 0]}, language="de"
    )
    assert lexicon.score(["guten Tag", "guter Tag", "einen guten Film"])["score"].to_list() == [1, 2, 2]


def test_a_word_list_shows_its_language_by_its_script():
    lists = [
        ("чудовий", "жахливість"),
        ("хороший", "ужасный"),
        ("جميل", "سيء"),
        ("楽しい", "つらい"),
        ("bueno", "malo"),
    ]
    assert [connote.load({good: 1, bad: -1}).language for good, bad in lists] == ["uk", "ru", "ar", "ja", "en"]


@pytest.mark.parametrize("code", [*SENTENCES, "ru"])
def test_a_table_of_forms_fits_the_room_that_kernels_have(code):
    rows = pl.read_parquet(LANGUAGES[code].bundled("forms.parquet"))
    size, words = rows["form"].str.len_chars(), rows["words"].str.count_matches(" ") + 1
    assert (rows["words"].str.len_chars() <= forms.MOST_LETTERS * size).all() and (
        words <= forms.MOST_WORDS * size
    ).all()
    assert words.max() < 1 << forms.COUNT_BITS and words.sum() < 1 << (31 - forms.COUNT_BITS - forms.COST_BITS)


def test_a_word_list_follows_a_negator_that_comes_last():
    assert connote.load({"sevmek": 2}, language="tr").score(["sevdim", "sevmedim"])["score"].to_list() == [2, -1]
    assert connote.load({"良い": 2}, language="ja").score_text("良くなかった").score == -1


@pytest.mark.parametrize(("code", "word", "form"), [("ja", "キモい", "キモかった"), ("ko", "꿀잼", "꿀잼이네요")])
def test_slang_inflects_too(code, word, form):
    assert connote.load({word: -2}, language=code).score_text(form).score == -2


def test_a_correction_holds_for_every_form():
    lexicon = connote.load("pl").correct({"okropne": "positive"})
    assert lexicon.score(["okropny", "okropnej"])["label"].to_list() == ["positive"] * 2


def test_an_explanation_points_into_text_without_blanks():
    explanation = connote.load({"漂亮": 2, "巨上头": 1, "差": -1}).explain(
        "#新机#屏幕不漂亮哈哈哈哈，@ann哈哈哈哈颜色巨上头"
    )
    assert [explanation.text[part.start : part.end] for part in explanation.parts] == ["漂亮", "巨上头"]
    assert (explanation.score, explanation.parts[0].shifts[0].word, explanation.language) == (0, "不", "zh")


def test_a_build_and_its_report_need_no_blanks_and_no_seed(tmp_path):
    things, random = ["屏幕", "电池", "包装", "快递", "客服", "外观", "声音", "系统"], np.random.default_rng(0)
    endings = {"positive": ["很好，紫色", "漂亮，是紫色的"], "negative": ["太差，灰色", "糟糕，是灰色的"]}
    rows = [
        ("和".join(random.choice(things, 3)) + random.choice(endings[label]), label) for label in list(endings) * 150
    ]
    lexicon = connote.build(pl.DataFrame(rows, ["text", "label"], orient="row"), report=tmp_path / "report.html")
    assert lexicon.language == "zh" and lexicon.score_text("紫色").score > 0 > lexicon.score_text("灰色").score
    assert "紫色" in (tmp_path / "report.html").read_text("utf-8")


def test_a_build_keeps_what_the_seeds_negated_phrases_score():
    posts = [
        f"Der Zug {k} war {word} und tel5551234567 ist da"
        for k in range(20)
        for word in ("gut", "schlecht", "nicht schlecht")
    ]
    lexicon = connote.build(posts, language="de", keep_duplicates=True)
    assert lexicon.score_text("nicht schlecht").score > 0.5 and lexicon.score_text("keine Empfehlung").score < -0.5
    assert "tel5551234567" not in lexicon

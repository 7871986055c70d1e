"""Sentiment toward a target, and finding targets."""

import json

import polars as pl
import pytest

import connote
from connote.errors import ConnoteError
from connote.lexicon.toward import passages


@pytest.fixture(scope="module")
def english():
    return connote.load("en")


@pytest.mark.parametrize(
    "text",
    [
        "The soup was delicious but the waiter was rude",
        "Rude waiter, delicious soup",
        "The waiter ignored us and was rude. The soup was wonderful though.",
        "Wonderful soup; dreadful waiter.",
    ],
)
def test_one_post_has_two_targets(english, text):
    assert [english.score_text(text, target=name).label for name in ("soup", "waiter")] == ["positive", "negative"]


def test_a_post_without_its_target_has_no_label(english):
    scores = english.score(["a great screen", "a great day", None, "great screening"], target="screen")
    assert scores["label"].to_list() == ["positive", None, None, None]
    assert scores["valence"].null_count() == 3


@pytest.mark.parametrize("name", ["Best Buy", "Horrible Bosses", "No Man's Sky", "Never Mind"])
def test_the_targets_own_words_neither_score_nor_shift(english, name):
    for frame in ("I saw {} on Monday", "{} is great"):
        assert english.score_text(frame.format(name), target=name) == english.score_text(
            frame.format("Zed"), target="zed"
        )


@pytest.mark.parametrize(
    ("target", "written", "is_found"),
    [
        ("battery", "BATTERIES", True),
        ("battery", "battery's", True),
        ("ads", "ad", True),
        ("battery life", "#BatteryLife", True),
        ("aapl", "$AAPL", True),
        ("united", "@United", True),
        ("@united", "@UNITED", True),
        ("@united", "@delta", False),
        ("@united", "united", False),
        ("r/apple", "r/android", False),
        ("news", "new", False),
        ("UPS", "up", False),
        ("US", "us", False),
        ("US", "US", True),
        ("NASA", "nasa", True),
        ("woman", "women", True),
        ("children", "child", True),
        ("user", "@user", False),
        ("#", "tea", False),
        ("battery life", "battery", False),
    ],
)
def test_a_name_is_found_in_its_forms(english, target, written, is_found):
    label = english.score([f"caf&eacute; {written} is awful"], target=target)["label"].item()
    assert label == ("negative" if is_found else None)


def test_targets_in_other_languages():
    texts = [
        "Die Akkus sind schrecklich, aber das Display ist toll",
        "这个手机的屏幕很漂亮，但是电池太差了",
        "The screen is great",
    ]
    assert connote.load().score(texts, target=["Akku", "电池"])["label"].to_list() == ["negative", "negative", None]


def test_a_column_gives_each_post_its_target(run, file):
    text = "great soup but awful bread"
    path = file(f'text,about\n{text},soup\n{text}, Bread\n{text},\n{text},"tea, bread"\n{text},tea\n')
    status, out, err = run("score", path, "--target-column", "about")
    assert status == 0 and "2 with no label, as they don't name the target" in err
    scores = pl.read_csv(out.encode())
    assert scores["label"].to_list() == ["positive", "negative", None, "negative", None]
    assert "about" not in scores.columns


def test_a_column_without_any_target(english):
    assert english.score({"text": ["good"], "about": [None]}, target_column="about")["label"].to_list() == [None]


def test_a_sample_of_the_posts_that_name_a_target(rail_posts):
    assert connote.sample(rail_posts, 9, target="seat")["text"].str.contains("(?i)seat").all()


def test_an_explanation_adds_up_and_points_into_the_text(english, run):
    text = "table " * 60 + "I do not love the keyboard, " + "table " * 100 + "the keyboard is awful"
    explanation = english.explain(text, target="keyboard")
    assert [text[part.start : part.end] for part in explanation.parts if part.contribution] == ["love", "awful"]
    assert sum(part.contribution for part in explanation.parts) == pytest.approx(explanation.score)
    assert explanation.score == english.score([text], target="keyboard")["score"].item()
    love = next(part for part in explanation.parts if part.word == "love")
    assert love.rules == ("negated", "weighted by distance")
    assert love.contribution == pytest.approx(
        love.entry_score * love.shifts[0].multiplier * love.shifts[1].multiplier, abs=1e-4
    )
    assert json.loads(run("explain", "fine tea", "--target", "tea", "--json")[1])["target"] == ["tea"]
    assert "doesn't name soup" in run("explain", "fine tea", "--target", "soup")[1]


def test_passages_are_the_same_in_any_runs(english, rail_posts, monkeypatch):
    whole = english.score(rail_posts, target="train,staff")
    monkeypatch.setattr(passages, "MOST_TOKENS", 7)
    assert english.score(rail_posts, target="train,staff").equals(whole)


@pytest.mark.parametrize("target", ["", " , ", [], 5, [None]])
def test_a_target_needs_a_name(english, target):
    with pytest.raises(ConnoteError, match="give its names"):
        english.score(["a"], target=target)


def test_a_second_target_is_refused(run):
    status, _, err = run("score", "--text", "a", "--target", "a", "--target", "b")
    assert status == 2 and "only once" in err


REVIEWS = [
    frame.format(number)
    for number in range(12)
    for frame in (
        "The update is the worst thing, {} times now",
        "I hate the ads, and this ad {} is so annoying",
        "The login does not work {}",
        "Battery life is terrible {}. The graphics are beautiful.",
    )
]


def test_things_are_found_with_the_words_said_of_them():
    table = connote.targets(REVIEWS, rank="negative").table
    assert set(table["target"][:-1]) == {"update", "ad", "login", "battery life"}
    assert table["target"][-1] == "graphics"
    said = dict(table.select("target", "negative_words").rows())
    assert "annoying" in said["ad"] and "not work" in said["login"]


def test_a_targets_row_is_what_measure_gives(rail_posts):
    columns = ["posts", "valence", "low", "high", "negative"]
    for row in connote.targets(rail_posts, top=2).table.iter_slices(1):
        alone = connote.measure(rail_posts, target=row["target"].item(), lexicon="en").table
        assert alone.select(columns).row(0) == pytest.approx(row.select(columns).row(0))


def test_posts_that_mention_others_are_no_duplicates():
    posts = [*REVIEWS, *(f"@{name} is {word}" for name in ("login", "update", "update") for word in ("bad", "awful"))]
    counts = dict(connote.targets(posts, drop_duplicates=True).table.select("target", "posts").rows())
    assert (counts["login"], counts["update"]) == (3, 3)


def test_a_lexicon_that_scores_a_thing_still_finds_it():
    assert "update" in connote.targets(REVIEWS, lexicon={"update": -2, "worst": -2})["target"]


def test_things_in_a_language_without_a_tagger():
    frames = ("Der Akku ist leider schrecklich {}", "Wir haben gestern die tolle Kamera gekauft {}")
    table = connote.targets([frame.format(number) for frame in frames for number in range(9)], rank="negative").table
    assert table["target"].to_list() == ["akku", "kamera"]


def test_posts_without_things():
    with pytest.raises(ConnoteError, match="no thing or name"):
        connote.targets(["so good", "very bad", None])

"""The bundled emotions, dictionaries' categories, and several lexicons at once."""

import io
import pickle

import polars as pl
import pytest

import connote
from connote.lexicon.batches import _sent
from connote.text.languages import ENGLISH

EMOTIONS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
PLAIN = [
    "I am furious with them",
    "That smell is revolting",
    "We were terrified all night",
    "I am so happy for you",
    "She is heartbroken",
    "I was astonished to see it",
]
LIWC = "%\n1\tposemo\n2\tnegemo\n3\tanger (Anger)\n4\twork\n%\ngood\t1\nhate\t2\t3\nrag*\t2\t3\nragtime\t4\njob\t4\n"
NRC_CATEGORIES = ("anger", "anticipation", "fear", "negative", "positive")
NRC_WORDS = {"furious": ("anger", "negative"), "terrified": ("fear",), "happy": ("positive",)}
NRC = "".join(f"{word}\t{name}\t{int(name in has)}\n" for word, has in NRC_WORDS.items() for name in NRC_CATEGORIES)


@pytest.fixture(scope="module")
def emotions():
    return connote.load("emotions")


def test_each_emotion_has_its_probability(run):
    status, out, _ = run(
        "score", "--lexicon", "emotions", *(f"--text={text}" for text in [*PLAIN, "The bus is at six"])
    )
    scores = pl.read_csv(io.StringIO(out))
    assert status == 0 and scores.columns == ["row", *EMOTIONS]
    assert scores[:6].select(EMOTIONS).to_numpy().argmax(1).tolist() == list(range(6))
    assert scores.select(EMOTIONS).to_numpy().diagonal().min() > 0.5 > 0.2 > max(scores.row(6)[1:])


def test_a_denied_emotion_is_none(emotions):
    for name, word in zip(EMOTIONS, ("angry", "disgusted", "afraid", "happy", "sad", "surprised"), strict=True):
        assert emotions.score_text(f"I am not {word}")[name] < 0.3 < 0.5 < emotions.score_text(f"I am {word}")[name]


def test_a_long_plain_text_has_no_emotion(emotions, rail_posts):
    text = ". ".join(
        pl.read_csv(rail_posts).filter(label="neutral", text=pl.col("text").str.replace("?", "", literal=True))["text"][
            :40
        ]
    )
    assert max(emotions.score_text(text).values()) < 0.5


def test_one_pass_gives_what_each_gives_alone(emotions, rail_posts):
    assert len({id(member.scorer.matcher) for member in emotions.panel.members}) == 1
    scores = emotions.score(rail_posts)
    for name, lexicon in emotions.items():
        assert scores[name].equals(lexicon.score(rail_posts)[name])
    with pytest.warns(connote.LanguageWarning):
        assert emotions.score(["", "это по-русски"]).drop("row").null_count().row(0) == (2,) * 6


def test_no_groups_name_has_an_emotion(emotions):
    terms = pl.Series([term for term in ENGLISH.identity_terms if not term.endswith("*")])
    for lexicon in emotions.values():
        scores = lexicon.score("they are " + terms)["score"]
        assert (scores - lexicon.score_text("they are zorble").score).abs().max() == 0


def test_several_lexicons_in_one_run(run, file, rail_posts):
    liwc = file(LIWC, "liwc.dic")
    scores = pl.read_csv(io.StringIO(run("score", rail_posts, "--lexicon", "en", "--lexicon", "emotions:fear,joy")[1]))
    assert scores.drop("id", "fear", "joy").equals(connote.load("en").score(rail_posts).drop("id"))
    columns = connote.load(["en", "emotions:anger", liwc]).score(["hate"]).columns
    assert {"en_label", "liwc_label", "emotions_anger", "liwc_anger"} <= set(columns)
    assert connote.load([connote.load(), "emotions:joy"]).score(["so happy"]).columns[-2:] == ["language", "joy"]


def test_a_dictionarys_categories(file):
    liwc = connote.load(path := file(LIWC, "liwc.dic"))
    scores = liwc.score(["raging", "ragtime", "my job I don't hate"])
    assert scores["label"].to_list()[:2] == ["negative", "neutral"]
    assert scores.select(pl.col("anger", "work") > 0.5).rows() == [(True, False), (False, True), (False, True)]
    assert pickle.loads(pickle.dumps(connote.load(liwc, ignore="job"))).score(["job"])["work"][0] < 0.1
    assert connote.load(f"{path}:sentiment").score(["hate"]).columns[-1] == "valence"
    liwc.export(again := path.with_name("again.dic"), "liwc")
    assert connote.load(again).score(["raging"])["label", "anger"].equals(scores[:1]["label", "anger"])
    assert connote.load(f"{path}:Anger").score_text("hate").label == "anger"
    assert list(connote.load(file(LIWC.replace("emo", "it"), "other.dic"))) == ["posit", "negit", "anger", "work"]
    assert list(connote.load(file(NRC, "nrc.txt")).categories) == ["anger", "anticipation", "fear"]


@pytest.mark.parametrize("in_one_column", [False, True])
def test_evaluate_compares_sets(in_one_column, run, file, tmp_path):
    posts = pl.DataFrame({"text": PLAIN, "emotion": EMOTIONS})
    posts = posts if in_one_column else posts.select("text", **{name: pl.col("emotion") == name for name in EMOTIONS})
    posts.write_csv(path := tmp_path / "posts.csv")
    nrc = file(NRC.replace("terrified", "smell"), "nrc.txt")
    result = connote.evaluate_posts(path, {"ours": "emotions", "theirs": nrc})
    ours, theirs = result["lexicons"].values()
    assert ours["auc"] == 1 and list(ours["categories"]) == EMOTIONS
    assert {name: each["f1"] for name, each in theirs["categories"].items()} == {"anger": 1, "fear": 0}
    labelled = posts.rename({"emotion": "label"}, strict=False)
    assert list(connote.evaluate_posts(labelled, nrc)["categories"]) == ["anger", "fear"]
    status, out, err = run("evaluate", "posts", path, "--lexicon", "emotions", "--lexicon", nrc)
    assert status == 0 and "surprise" in out and "lacks disgust, joy, sadness, surprise" in err


def test_a_category_seeds_its_pole_and_no_other(file, rail_posts):
    lexicon = connote.build(rail_posts, poles="anger", seeds=(nrc := file(NRC, "nrc.txt")))
    assert lexicon.score(["furious", "happy"])["label"].to_list() == ["anger", "not anger"]
    with pytest.raises(connote.ConnoteError, match="has no category urgent; it has anger"):
        connote.build(rail_posts, poles="urgent", seeds=nrc)


def test_a_column_that_names_no_category_judges_no_set():
    with pytest.raises(connote.ConnoteError, match="doesn't say which category"):
        connote.evaluate_posts({"text": PLAIN, "y": [1, 0] * 3}, "emotions", label_column="y")


def test_each_lexicon_of_a_saved_set_keeps_its_card_and_its_columns(tmp_path):
    def lexicon(poles):
        return connote.Lexicon(
            connote.load({"word": ["a"], "label": ["positive"], "poles": [poles]}).entries, {"of": poles}
        )

    connote.load([lexicon("slow,fast"), lexicon("cold,hot")]).save(path := tmp_path / "two.tsv")
    assert connote.load(f"{path}:cold_hot").card == {"of": "cold,hot"}
    assert {"slow_fast_two_label", "cold_hot_two_label", "en_label"} <= set(
        connote.load([path, "en"]).score(["a"]).columns
    )


def test_a_cluster_gets_one_matcher_for_a_set(emotions):
    received = pickle.loads(pickle.dumps(_sent(emotions.panel, scheduler="any")))
    assert len({id(member.scorer.matcher) for member in received.members}) == 1
    assert received.results(pl.Series(PLAIN), None).frame.equals(emotions.score(PLAIN).drop("row"))


def test_a_set_is_saved_corrected_and_chosen_from(emotions, run, rail_posts, tmp_path):
    two = connote.load([emotions["fear"].correct({"zorble": "fear"}), emotions["joy"]])
    two.save(path := tmp_path / "two.tsv")
    assert connote.load(path).score(rail_posts).equals(two.score(rail_posts))
    assert connote.load(f"{path}:fear").score_text("zorble").label == "fear"
    assert run("score", rail_posts, "--lexicon", f"{path}:fear", "-o", path)[2].count("input") == 1

    status, _, err = run("measure", rail_posts, "--lexicon", "emotions")
    assert status != 0 and "choose one, as in emotions:anger" in err
    with pytest.raises(connote.ConnoteError, match="has no lexicon 'love'; it has anger"):
        connote.load("emotions:love")

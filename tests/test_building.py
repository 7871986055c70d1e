import builtins
import io
import json
import random

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import connote
from connote import pipeline
from connote.analysis.held_out import SEED_LEAK
from connote.corpus import arrange, exchange, spill, vocabulary
from connote.corpus.state import locked
from connote.corpus.stored_posts import keep_posts, load_posts
from connote.io.sources import sources_of
from connote.learn import knowledge, methods, split
from connote.learn.blend.classifier import _trained
from connote.learn.blend.reconcile import reconciled
from connote.learn.config import Config
from connote.lexicon.entries import completed
from connote.text.languages import ENGLISH

METHODS = [method.name for method in methods.METHODS]
GOOD, BAD = (
    ["good", "great", "lovely", "happy", "nice", "excellent"],
    ["bad", "awful", "terrible", "sad", "horrible", "poor"],
)
SEED = dict.fromkeys(GOOD, "positive") | dict.fromkeys(BAD, "negative")
PLAIN = [
    "we",
    "took",
    "the",
    "train",
    "to",
    "town",
    "on",
    "monday",
    "with",
    "a",
    "bag",
    "and",
    "then",
    "walked",
    "by",
    "river",
    "for",
    "an",
    "hour",
    "or",
    "two",
]


def invented(count=1500, good=GOOD, bad=BAD, plain=PLAIN, new=("zorpy", "blargh")):
    """Posts in which two made-up words go with the two labels."""
    chance, rows = random.Random(0), []
    for k in range(count):
        words = chance.sample(plain, 7) + [chance.choice(bad if k % 2 else good)] * (k % 9 != 0)
        rows.append((" ".join(words + [new[k % 2]] * (k % 3 == 0)), "negative" if k % 2 else "positive"))
    return pl.DataFrame(rows, schema=["text", "label"], orient="row")


def lean(lexicon, word):
    return lexicon[word]["positive"] - lexicon[word]["negative"]


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_the_table_is_well_formed_and_survives_saving(self, method, rail_posts, tmp_path):
        lexicon = connote.build(rail_posts, method=method)
        table = lexicon.table
        assert table.columns[:10] == [
            "word",
            "pos",
            "label",
            "negative",
            "neutral",
            "positive",
            "score",
            "count",
            "source",
            "language",
        ]
        np.testing.assert_allclose(table.select(pl.sum_horizontal("negative", "neutral", "positive")), 1, atol=1e-3)
        assert table.filter(
            pl.col("score") * pl.col("label").replace_strict({"positive": 1, "neutral": 0, "negative": -1}) < 0
        ).is_empty()
        assert not table.select("word", "pos").is_duplicated().any()
        assert lean(lexicon, "rammed") < 0 < lean(lexicon, "lovely")
        assert len(table.filter(pl.col("count") > 0, source="learned")) > 20
        lexicon.save(tmp_path / "lexicon.tsv")
        loaded = connote.load(tmp_path / "lexicon.tsv")
        assert_frame_equal(loaded.table, table)
        assert loaded.card == json.loads(json.dumps(lexicon.card))

    def test_neither_order_nor_threads_nor_spilling_change_it(self, method, monkeypatch):
        posts = invented()
        monkeypatch.setattr(arrange, "BLOCK_TOKENS", 4000)
        first = connote.build(posts, method=method, seeds=SEED)
        monkeypatch.setenv("CONNOTE_THREADS", "1")
        monkeypatch.setattr(spill, "BUDGET", 0)
        monkeypatch.setattr(arrange, "PARTITION_POSTS", 100)
        monkeypatch.setattr(arrange, "MOST_UNTHINNED_RUNS", 0)
        monkeypatch.setattr(vocabulary, "PARTITION_WORDS", 100)
        monkeypatch.setattr(exchange, "FAN_OUT", 2)
        monkeypatch.setattr(arrange, "RUN_TOKENS", 3000)
        second = connote.build(list(posts.reverse().iter_slices(400)), method=method, seeds=SEED)
        assert_frame_equal(first.table, second.table, check_exact=True)
        assert lean(first, "blargh") < 0 < lean(first, "zorpy")

    def test_corrections_are_final_and_ignored_words_get_nothing(self, method):
        posts = invented(new=("muslim", "acme"))
        fixes = pl.DataFrame(
            {
                "word": ["great", "awful", "train"],
                "label": ["negative", "remove", "positive"],
                "score": [None, None, 2.5],
            }
        )
        lexicon = connote.build(posts, method=method, seeds=SEED, corrections=fixes, ignore="ACME")
        assert [lexicon.score_text(word).score for word in ("great", "awful", "train", "muslim", "#acme")] == [
            -1.5,
            0,
            2.5,
            0,
            0,
        ]
        assert lexicon["great"]["source"] == "corrected"
        assert lean(connote.build(posts, method=method, seeds=SEED, score_identities=True), "muslim") > 0

    def test_it_sees_no_held_out_label_until_it_has_been_measured(self, method, prepare, monkeypatch):
        posts = invented()
        held_out = split.split_labels(prepare(posts, seeds=SEED).labels, may_cross_validate=False).folds[0].tested.block
        is_held = pl.int_range(pl.len()).is_in(held_out.posts["row"].tolist())
        flipped = pl.when(is_held).then(pl.col("label").replace({"positive": "neutral", "negative": "positive"}))
        monkeypatch.setattr(split, "MOST_TO_CROSS_VALIDATE", 0)
        config = Config.of({"method": method, "seeds": SEED})
        first, second = (
            pipeline.build(pipeline.read(sources_of(posts.with_columns(label=labels)), config), config)
            for labels in (pl.col("label"), flipped.otherwise("label"))
        )
        assert_frame_equal(first.trials[0].entries, second.trials[0].entries, check_exact=True)
        assert first.lexicon.card["quality"]["posts"] != second.lexicon.card["quality"]["posts"]
        assert not first.lexicon.table.equals(second.lexicon.table)

    @pytest.mark.parametrize("labels", ["column", "emoticons"])
    def test_one_origin_of_labels_is_enough(self, method, labels):
        posts = invented(600).with_columns(
            pl.col("text") + pl.col("label").replace({"positive": " :)", "negative": " :("})
        )
        lexicon = connote.build(posts, labels, method=method, seeds=SEED)
        assert list(lexicon.card["labels"]) == [labels]
        assert (
            (lexicon["blargh"]["score"] or lean(lexicon, "blargh"))
            < 0
            < (lexicon["zorpy"]["score"] or lean(lexicon, "zorpy"))
        )

    def test_it_reads_no_file(self, method, rail_posts, monkeypatch):
        config = Config.of({"method": method})
        given = pipeline.read_and_prepare(rail_posts, config)
        config.method.fit(given.corpus, given.labels, given.prior)  # which imports and compiles what it needs
        opened = []
        for module, name in [
            (builtins, "open"),
            (io, "open"),
            *((pl, name) for name in dir(pl) if name.startswith(("read_", "scan_"))),
        ]:
            monkeypatch.setattr(module, name, lambda *arguments, **_: opened.append(arguments))
        for reader in (knowledge.read_vectors, knowledge._read_opinion_model):
            reader.cache_clear()
        model = config.method.fit(given.corpus, given.labels, given.prior)
        monkeypatch.undo()
        assert not opened and len(model.entries) > 100

    def test_russian(self, method):
        good, bad = ["хороший", "отличные", "прекрасная", "радостно"], ["плохой", "ужасные", "мерзкая", "грустно"]
        plain = [
            "мы",
            "ехали",
            "в",
            "город",
            "на",
            "поезде",
            "и",
            "потом",
            "шли",
            "у",
            "реки",
            "час",
            "или",
            "два",
            "с",
            "сумкой",
        ]
        lexicon = connote.build(invented(600, good, bad, plain, ("плацкарты", "пересадками")), method=method)
        assert lexicon.card["language"] == {"code": "ru", "name": "Russian", "recognised": True}
        # A neutral word can lean by its score alone, or in the papers' methods by its probabilities alone.
        change, berth = (lexicon[word]["score"] or lean(lexicon, word) for word in ("пересадка", "плацкарт"))
        assert change < 0 < berth


@pytest.mark.parametrize("method", METHODS[:2])
def test_another_language_takes_seeds(method):
    good, bad = ["bueno", "genial", "feliz", "bonito"], ["malo", "horrible", "triste", "feo"]
    posts = invented(
        900,
        good,
        bad,
        [
            "el",
            "tren",
            "de",
            "la",
            "mañana",
            "y",
            "que",
            "por",
            "una",
            "vez",
            "es",
            "muy",
            "largo",
            "con",
            "los",
            "amigos",
        ],
    )
    lexicon = connote.build(posts, method=method, seeds=dict.fromkeys(good, 1) | dict.fromkeys(bad, -1))
    assert (lexicon.language, lexicon["zorpy"]["label"], lexicon["blargh"]["label"]) == ("es", "positive", "negative")


def test_the_domain_wins_and_the_card_says_it_helped(rail_lexicon):
    assert rail_lexicon["on time"]["score"] > 0.75 > -0.75 > rail_lexicon["replacement bus"]["score"]
    assert (rail_lexicon["on time"]["label"], rail_lexicon["replacement bus"]["source"]) == ("positive", "learned")
    assert rail_lexicon.table.filter(pl.col("label") != "neutral", source="learned", score=0).is_empty()
    assert rail_lexicon["atrocity"]["source"] == "bundled"
    held_out = rail_lexicon.card["quality"]["posts"]
    assert held_out["lexicon"]["auc"] > held_out["bundled"]["auc"]


def test_corrections_change_their_own_entries_and_what_holds_them(rail_lexicon, rail_posts, run, file, tmp_path):
    fixes = file(
        "word,label\nreplacement,neutral\nrammed,remove\non time,negative\nto the coast,positive\n", "fixes.csv"
    )
    said = run("build", rail_posts, "--corrections", fixes, "-o", tmp_path / "l.tsv")[2]
    lexicon = connote.load(tmp_path / "l.tsv")
    changed = pl.concat([rail_lexicon.table, lexicon.table]).unique(keep="none")["word"].unique().sort()
    assert changed.str.contains("replacement|rammed|on time|to the coast").all() and "replacement bus" in changed
    assert [each["word"] for each in lexicon.card["corrected"]] == changed.to_list()
    assert all(word in said for word in changed)
    assert lexicon["to the coast"]["count"] == pl.read_csv(rail_posts)["text"].str.contains("to the coast").sum() > 0


def test_without_labels_a_word_moves_as_far_as_its_posts_warrant():
    few, many = (connote.build(invented(count)["text"]) for count in (30, 1500))
    assert 0 < few["zorpy"]["score"] < 0.3 < 0.5 < many["zorpy"]["score"]
    assert many["blargh"]["score"] < -0.5 and abs(many["river"]["score"]) < 0.3
    assert many.score_text("we and the with by").score == 0


def test_labels_without_one_sign_do_not_erase_it(rail_posts):
    posts = pl.read_csv(rail_posts)
    lexicon, negative = connote.build(posts.filter(pl.col("label") != "negative")), posts.filter(label="negative")
    found, by_bundled = ((each.score(negative)["label"] == "negative").sum() for each in (lexicon, connote.load()))
    assert found > 0.9 * by_bundled
    assert "not fitted" in lexicon.card["notes"][0]


@pytest.mark.parametrize("options", [{"method": "timeseries"}, {}, {"seeds": SEED}])
def test_labels_from_a_lexicon_are_no_test_of_words(options, rail_posts):
    card = connote.build(rail_posts, labels="transfer", **options).card
    assert card["quality"] == {
        "posts": {"unmeasured": "with --labels transfer, no label of your own is read"},
        "words_unmeasured": SEED_LEAK,
    }


def test_seeds_of_emoji_and_phrases_and_settings_from_arrays(tmp_path):
    posts = invented(good=["😀", "on time"], bad=["😡", "fed up"])
    seeds = {"😀": 1, "on time": 1, "😡": -1, "fed up": -1}
    lexicon = connote.build(posts, seeds=seeds, min_count=np.int64(2), ignore=pl.Series(["zorpy"]), state=tmp_path)
    assert lexicon["fed up"]["count"] == posts["text"].str.contains("fed up").sum()
    assert lexicon["blargh"]["score"] < 0 and "zorpy" not in lexicon


def test_a_seed_word_can_change_sides():
    entry = connote.build(invented(new=("sick", "blargh")), seeds=SEED | {"sick": "negative"})["sick"]
    assert (entry["general_label"], entry["label"], entry["source"]) == ("negative", "positive", "learned")


def test_own_seeds_replace_all_bundled_sentiment():
    lexicon = connote.build(invented().drop("label"), seeds=SEED)
    assert set(lexicon.table.filter(pl.col("score") != 0)["source"]) == {"seed", "learned"}
    assert "atrocity" not in lexicon
    assert "unmeasured" in lexicon.card["quality"]["posts"]


@pytest.mark.parametrize(("method", "labels"), [("blend", "auto"), ("blend", "transfer"), ("two-step", "transfer")])
def test_with_own_seeds_the_bundled_lexicon_has_no_say(method, labels, monkeypatch):
    posts = invented(good=[*GOOD, "superb"], bad=[*BAD, "dreadful"]).drop("label")
    options = {"method": method, "labels": labels, "seeds": SEED}
    expected, bundled = connote.build(posts, **options), connote.load().table
    monkeypatch.setattr(knowledge, "read_lexicon", lambda *_: (bundled.with_columns(-pl.col("score")), {}))
    assert_frame_equal(connote.build(posts, **options).table, expected.table, check_exact=True)
    assert not expected.card["notes"]


def test_timeseries_says_that_the_bundled_lexicon_labels_despite_own_seeds():
    (note,) = connote.build(invented().drop("label"), method="timeseries", seeds=SEED).card["notes"]
    assert note.startswith("the bundled lexicon labelled posts")


def test_a_post_keeps_its_id_time_and_columns_through_a_state(tmp_path):
    first = invented(60).with_columns(
        id=pl.int_range(60), date=pl.date(2024, 1, pl.int_range(60) % 28 + 1), who=pl.lit("a")
    )
    second = pl.DataFrame({"text": ["good", "a b c d e f g h i j k l"], "id": ["x", None], "who": ["b", "c"]})
    config = Config.of({"seeds": SEED, "keep_duplicates": True})
    third = second.with_columns(id=pl.Series(["y", "z"]))
    raw = pipeline.read(sources_of([first, second, third]), config, keep=["who"])
    with locked(tmp_path, create=True) as state:
        state.commit(keep_posts(state, raw, with_texts=False))
        raw = load_posts(state)
    (block,) = pipeline.prepare(raw, config).corpus.blocks()
    found = raw.columns_of(block.posts).select(
        "id", "kept:who", day=pl.from_epoch("time").dt.day(), length=block.lengths
    )
    words = pl.col("text").str.split(" ").list.len()
    expected = first.select(pl.col("id").cast(pl.String), "who", pl.col("date").dt.day(), words).rows()
    assert set(found.rows()) == {
        *expected,
        ("x", "b", None, 1),
        (None, "c", None, 12),
        ("y", "b", None, 1),
        ("z", "c", None, 12),
    }


def test_a_negated_hashtag_starts_from_its_word():
    posts = [*invented(200)["text"], "a #nothappy b", "c #nothappy d"]
    assert connote.build(posts)["#nothappy"]["score"] < 0


def test_each_post_gets_its_best_label_and_duplicates_count_once(prepare):
    texts = ["good day :(", "a day :)", "sad 😭", "both :) :(", "RT @a: a day :) http://x.com", "@a"]
    posts = pl.DataFrame({"text": texts, "label": ["positive", *[None] * 5]})
    prepared = prepare(posts)
    assert {origin: sum(classes.values()) for origin, classes in prepared.labels.described().items()} == {
        "column": 1,
        "emoticons": 1,
        "transfer": 2,
    }
    assert prepared.corpus.tally.dropped == {"duplicate or retweet": 1, "no words": 1}
    (part,) = prepared.labels.blocks()
    assert prepared.corpus.vocabulary.words.gather(part.block.ids[part.is_hidden()]).to_list() == [":)"]
    assert prepare(posts, keep_duplicates=True).corpus.size == 5


def test_labelling_emoticons_end_up_in_the_lexicon():
    posts = invented().select(pl.col("text") + pl.col("label").replace({"positive": " :)", "negative": " 😞"}))
    lexicon = connote.build(posts, method="timeseries", seeds=SEED, labels="emoticons")
    assert [lexicon[word]["label"] for word in (":)", "😞", "zorpy")] == ["positive", "negative", "positive"]


@pytest.mark.parametrize("threshold", [None, 0.7])
def test_transfer_from_another_corpus(threshold, prepare):
    source = invented(new=("bad", "good")).with_columns(
        pl.col("label").replace({"positive": "negative", "negative": "positive"})
    )
    options = {"method": "timeseries", "seeds": SEED, "transfer_from": source, "threshold": threshold}
    options["label_values"] = "positive=positive,negative=negative"
    (part,) = prepare(["lovely nice", "awful sad train"], **options).labels.blocks()
    shorter, longer = part.labels[np.argsort(part.block.posts["length"])]
    assert shorter < 0 < longer
    assert (np.abs(part.labels) == 1).all() == bool(threshold)


def test_a_faint_score_does_not_overturn_a_class_that_blend_was_sure_of():
    guesses = {"negative": [0.9, 0.9, 0.5], "neutral": [0.09, 0.09, 0.4], "positive": [0.01, 0.01, 0.1]}
    words = pl.DataFrame({"word": ["sure", "overruled", "unsure"], "label": "negative", **guesses})
    draft = completed(words, ENGLISH, "learned").with_columns(
        start=pl.Series([-0.4, -0.4, 0]), score=pl.Series([0.3, 0.8, 0.05])
    )
    entries = reconciled(draft)
    assert entries.select("label", "score").rows() == [("negative", -0.1), ("positive", 0.8), ("neutral", 0.05)]
    assert entries["negative"][2] == pytest.approx(5 * entries["positive"][2])


def test_two_step_takes_collections_as_texts_and_keeps_them_off_the_card():
    contrast = [" ".join(PLAIN[k:]) for k in range(10)]
    lexicon = connote.build(
        invented(), method="two-step", seeds=SEED | {"splendid": "positive"}, contrast=contrast, combined=True
    )
    assert lexicon["zorpy"]["neutral"] < lexicon["river"]["neutral"]
    assert lexicon["splendid"]["source"] == "seed"
    assert "river" not in json.dumps(lexicon.card["settings"])


@pytest.mark.parametrize(
    ("posts", "options", "message"),
    [
        ([], {}, "no posts"),
        (["I like good trains", "bad and awful like hell"], {"method": "timeseries"}, "no word recurs"),
        (
            ["muy bueno", "muy bueno hoy"],
            {"seeds": {"bueno": 1, "malo": -1}, "language": "es", "ignore": "bueno"},
            "both positive and",
        ),
        (invented(), {"combined": True}, "--combined has no effect without --method two-step"),
        (invented(), {"threshold": 0.7, "labels": "column"}, "--threshold has no effect"),
        (["😀😀", "😡", "👍 ❤"] * 30, {}, "only emoji"),
        (["What a lovely day it is"] * 90, {}, "89 of the posts are duplicates"),
        ([f"@a The {k}:15 has left" for k in range(90)], {}, "89 of the posts are duplicates"),
        (["The train has left"], {}, "1 post is too few"),
        (["a"] * 3, {"labels": ["positive"] * 3000}, "^there are 3 texts and 3,000 labels"),
        (["a"], {"labels": np.ones((1, 2))}, "one column of labels"),
        ("posts.csv", {"labels": ["positive"]}, "a list or column of texts, not str"),
        (invented(), {"labels": ["positive"] * 1500}, "one column of texts, not 2"),
        (["a"], {"min_count": "few"}, "'few'; it must be a number"),
        (["...", "@a"], {}, "none of the posts has any words"),
        (invented().filter(label="positive"), {}, "every labelled post is positive"),
        (invented(), {"seeds": {"zig": 1, "zag": -1}}, "none of the seed's"),
        (invented(), {"seeds": {"good": "positive"}}, "both positive and negative"),
        (invented().drop("label"), {"labels": "column"}, "--label-column"),
        (invented(), {"method": "magic"}, "choose from blend"),
        (invented(), {"labels": "label"}, "choose from auto"),
        (invented(), {"windw": 3}, "unknown setting 'windw'"),
    ],
)
def test_a_corpus_that_can_teach_nothing_says_why(posts, options, message):
    with pytest.raises(connote.ConnoteError, match=message):
        connote.build(posts, **options)


def test_the_classifier_survives_many_words_that_are_all_alike():
    random, size = np.random.default_rng(0), 20_000
    features = np.where(random.random((size, 1)) < 0.3, random.normal(size=(size, 8)), 0).astype(np.float32) + 9
    words, classes = pl.Series([f"w{k}" for k in range(size)]), random.integers(3, size=size)
    classifier = _trained(words, features, classes, np.arange(size), np.ones(size), np.ones(size, bool))
    assert classifier.out_of_fold.mean(0) == pytest.approx([1 / 3] * 3, abs=0.02)

import zipfile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import ndtr

import connote
from connote.analysis import intervals
from connote.analysis.comparison import verdict_on
from connote.learn.blend import stages
from connote.learn.labels.origins import Origin
from connote.learn.split import split_labels


@pytest.fixture(scope="module")
def posts(rail_posts):
    return pl.read_csv(rail_posts)


def filled(drawn, posts):
    return drawn.drop("label").join(posts.select(pl.col("id").cast(pl.String), "label"), on="id")


class TestSample:
    def test_it_is_the_same_in_any_order_and_grows_by_adding(self, posts):
        drawn = connote.sample(posts, 100)
        assert drawn.columns == ["id", "text", "label"] and drawn["label"].count() == 0
        assert_frame_equal(drawn, connote.sample(list(posts.reverse().iter_slices(300)), 100))
        assert_frame_equal(drawn, connote.sample(posts, 300).head(100))
        assert len(set(drawn["id"]) & set(connote.sample(posts, 100, seed=1)["id"])) < 25

    def test_every_post_is_as_likely(self, posts):
        draws = pl.concat(connote.sample(posts.head(200), 50, seed=seed, language="en") for seed in range(40))
        times = draws["id"].value_counts()["count"]
        assert len(times) > 195 and times.std() == pytest.approx(np.sqrt(40 * 0.25 * 0.75), rel=0.2)

    def test_near_duplicates_and_empty_posts_stay_out(self, posts):
        some = posts["text"].head(60)
        texts = pl.concat([some, "RT @a: " + some + " #so", some + " indeed", pl.Series(["", None, "..."])])
        with pytest.warns(UserWarning, match="only 60 posts"):
            drawn = connote.sample(texts, 100)
        rows = drawn["id"].cast(pl.Int64) - 1
        assert drawn["text"].equals(texts.gather(rows)) and (rows % 60).n_unique() == 60

    def test_a_workbook_offers_the_labels_and_keeps_text_as_text(self, run, file, tmp_path):
        path = file("tweet_id,body,who\n1234567890123456789,=SUM(A1) is so awful,ann\n2,What a day we had,bob\n")
        assert run("sample", path, "-n", 2, "--keep", "who", "-o", tmp_path / "s.xlsx")[0] == 0
        sheet = zipfile.ZipFile(tmp_path / "s.xlsx").read("xl/worksheets/sheet1.xml").decode()
        assert 'sqref="C2:C3"' in sheet and '"negative,neutral,positive"' in sheet and "<f>" not in sheet
        assert ("1234567890123456789", "=SUM(A1) is so awful", None, "ann") in pl.read_excel(tmp_path / "s.xlsx").rows()

    @pytest.mark.parametrize("label", ["positive", "sarcastic"])
    def test_it_never_replaces_labels(self, label, posts, tmp_path):
        connote.sample(posts, 5, output=(path := tmp_path / "s.csv"))
        connote.sample(posts, 6, output=path).with_columns(label=pl.lit(label)).write_csv(path)
        with pytest.raises(connote.ConnoteError, match="may hold labels"):
            connote.sample(posts, 6, output=path)

    @pytest.mark.parametrize("options", [{"n": 0}, {"n": 2.5}, {"n": 10**6}, {"seed": -1}])
    def test_bad_numbers(self, options):
        with pytest.raises(connote.ConnoteError, match="whole number"):
            connote.sample(["a day"], **options)


@pytest.mark.parametrize("keep_duplicates", [False, True])
def test_a_filled_sample_counts_once(keep_duplicates, posts, prepare):
    corpus = posts.select("id", said="text", day="created_at")
    options = {"text_column": "said", "time_column": "day", "keep_duplicates": keep_duplicates}
    alone, beside = prepare(corpus, **options), prepare([corpus, filled(connote.sample(corpus), posts)], **options)
    assert beside.corpus.size == alone.corpus.size and beside.labels.posts(Origin.COLUMN) == 200
    assert np.array_equal(*(next(each.corpus.posts())["time"] for each in (alone, beside)))


def test_a_label_column_may_be_in_one_file_only_and_disagreements_are_counted(posts, prepare):
    drawn = filled(connote.sample(posts), posts)
    by_ann = prepare([posts, drawn.rename({"label": "ann"})], label_column="ann")
    assert by_ann.labels.posts(Origin.COLUMN) == 200
    assert by_ann.corpus.tally.notes["without labels, in a file that has no 'ann'"] == 1000
    with pytest.raises(connote.ConnoteError, match="none of the inputs has a column 'bob'"):
        prepare([posts, posts], label_column="bob")
    with pytest.raises(connote.ConnoteError, match="none of the inputs has a column 'bob'"):
        prepare([posts, drawn], label_column="bob")
    changed = drawn.with_columns(pl.col("label").replace("neutral", "positive"))
    notes = prepare([drawn, changed]).corpus.tally.notes
    assert notes["with labels that disagree, which all count"] == (drawn["label"] == "neutral").sum()


@pytest.mark.usefixtures("real_builds")
def test_every_label_is_tested_once_by_a_fit_that_saw_neither_it_nor_a_copy(posts, prepare):
    some = posts.head(150).select("text", "label")
    split = split_labels(prepare([some, some.with_columns(pl.col("text") + " #x")]).labels, may_cross_validate=True)
    assert split.training.posts(Origin.COLUMN) == 0
    tested = [set(fold.tested.block.posts["row"]) for fold in split.folds]
    assert sum(map(len, tested)) == len(set.union(*tested)) == 150
    for fold, rows in zip(split.folds, tested, strict=True):
        learned = set(fold.more_labels.sample([Origin.COLUMN], 10**9).block.posts["row"])
        assert len(learned) > 110 and learned.isdisjoint(rows)


@pytest.mark.usefixtures("real_builds")
def test_the_summary_gives_the_gain_and_a_verdict(posts, run, tmp_path):
    posts.drop("label").write_csv(tmp_path / "posts.csv")
    filled(connote.sample(posts, 400), posts).write_excel(tmp_path / "s.xlsx")
    status, _, said = run("build", tmp_path / "posts.csv", tmp_path / "s.xlsx", "-o", tmp_path / "l.tsv")
    held = connote.load(tmp_path / "l.tsv").card["quality"]["posts"]
    assert (status, held["folds"], held["verdict"]) == (0, 5, "better") and 395 <= held["posts"] <= 400
    assert held["gain"]["auc"] == pytest.approx(held["lexicon"]["auc"] - held["bundled"]["auc"], abs=2e-4)
    assert "Gain over the bundled lexicon: AUC +" in said and "is better than the bundled lexicon" in said


def test_a_fit_that_does_harm_is_not_kept(posts, monkeypatch):
    def upside_down(self, draft, labels):
        return stages.Draft(draft.entries, -draft.values) if labels.posts(Origin.COLUMN) else draft

    monkeypatch.setattr(stages.ScoreStages, "from_own_labels", upside_down)
    lexicon = connote.build(posts.head(200))
    assert lexicon["lovely"]["score"] == connote.load()["lovely"]["score"]
    assert "keeps the scores of the bundled lexicon" in lexicon.card["quality"]["posts"]["summary"]


@pytest.mark.parametrize(
    ("auc", "recall", "outcome"),
    [
        ([0.01, 0.03], [-0.01, 0.1], "better"),
        ([-0.01, 0.03], [-0.2, -0.1], "worse"),
        (None, [0.1, 0.2], "undecided"),
        ([-0.01, 0.03], [-0.01, 0.1], "undecided"),
        ([0.01, 0.03], [-0.2, -0.1], "undecided"),
    ],
)
def test_verdicts(auc, recall, outcome):
    verdict, sentence = verdict_on({"auc_interval": auc, "macro_recall_interval": recall}, "the seed")
    assert verdict == outcome and outcome in sentence


@pytest.mark.parametrize(("sizes", "gap"), [((70, 60, 70), 0.7), ((16, 9, 175), 1.3)])
def test_intervals_hold_the_truth_and_are_no_wider_than_that_needs(sizes, gap):
    """Scores are normal around -gap, 0 and gap, and the other lexicon's have more noise."""
    random, truth, noise = np.random.default_rng(0), np.repeat([0, 1, 2], sizes), 0.6

    def true_figures(deviation):
        middle = 2 * ndtr(0.5 / deviation) - 1
        return np.array([ndtr(np.sqrt(2) * gap / deviation), (2 * ndtr((gap - 0.5) / deviation) + middle) / 3])

    expected = [*true_figures(1), *(true_figures(1) - true_figures(np.hypot(1, noise)))]
    estimates = []
    for _ in range(400):
        scores = gap * (truth - 1) + random.normal(size=len(truth))
        others = scores + noise * random.normal(size=len(truth))
        labels, other_labels = (np.digitize(each, [-0.5, 0.5]) for each in (scores, others))
        own = intervals.auc_estimate(truth, scores), intervals.recall_estimate(truth, labels)
        gains = intervals.auc_gain(truth, scores, others), intervals.recall_gain(truth, labels, other_labels)
        estimates.append([*own, *gains])
    values, lows, highs = np.moveaxis(np.array(estimates), -1, 0)
    assert (((lows <= expected) & (expected <= highs)).mean(0) >= 0.92).all()
    assert ((highs - lows).mean(0) < 2 * 3.92 * values.std(0)).all()

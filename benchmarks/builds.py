"""What a build gains over the bundled lexicon in a new domain: with no labels, a teacher, 200 labels, or all."""

from functools import cache

import numpy as np
import polars as pl
from common import figures, held_out_set, quality, run, seconds, table, train_set, true_classes

import connote
from connote.analysis.comparison import figures_of
from connote.schema import NEGATIVE, POSITIVE

DOMAINS = ("airlines", "alexa", "debate", "finance")
FEW, DRAWS = 200, 20
MEASURES = ("auc", "macro_recall")
HEADER = ["", *DOMAINS, "mean", "gain"]


@cache
def _posts(domain: str) -> pl.DataFrame:
    return pl.read_csv(train_set(domain)).select("text", "label")


@cache
def _bundled() -> np.ndarray:
    return np.array([quality("en", domain) for domain in DOMAINS])


def _row(title: str, by_domain) -> list[str]:
    mean = np.mean(by_domain, 0)
    gain = "{:+.3f} / {:+.3f}".format(*(mean - _bundled().mean(0)))
    return [title, *(figures(*each) for each in by_domain), figures(*mean), gain]


def _built(make) -> list[tuple[float, float]]:
    return [quality(make(_posts(domain)), domain) for domain in DOMAINS]


@cache
def _draws(domain: str) -> list[tuple[tuple[float, float], dict]]:
    """As a user would: each draw's test figures, and what its card said."""
    posts, results = _posts(domain), []
    for seed in range(DRAWS):
        drawn = connote.sample(posts["text"], FEW, seed=seed)
        filled = drawn.with_columns(label=posts["label"].gather(drawn["id"].cast(pl.Int64) - 1))
        lexicon = connote.build([posts.select("text"), filled])
        results.append((quality(lexicon, domain), lexicon.card["quality"]["posts"]))
    return results


def gains() -> None:
    few = np.array([[tested for tested, _ in _draws(domain)] for domain in DOMAINS])
    rows = [
        _row("bundled", _bundled()),
        _row("no labels", _built(lambda posts: connote.build(posts["text"]))),
        _row(f"{FEW} labels, mean of {DRAWS} draws", few.mean(1)),
        _row(f"{FEW} labels, worst of them", few.min(1)),
        _row("all labels", _built(connote.build)),
    ]
    table("Builds in four domains (AUC / macro-recall)", HEADER, rows)


def intervals() -> None:
    def held(domain: str, key: str) -> list[float]:
        """The share of draws whose interval holds the test figure, for each measure."""
        start, hits = _bundled()[DOMAINS.index(domain)] * (key == "gain"), []
        for tested, card in _draws(domain):
            ends = np.array([card[key][f"{measure}_interval"] for measure in MEASURES])
            hits.append((ends[:, 0] <= tested - start) & (tested - start <= ends[:, 1]))
        return np.mean(hits, 0)

    def rows():
        for title, key in (("the lexicon's figure", "lexicon"), ("its gain", "gain")):
            shares = [held(domain, key) for domain in DOMAINS]
            yield title, *("{:.0%} / {:.0%}".format(*each) for each in [*shares, np.mean(shares, 0)])

    title = f"Draws of {FEW} labels whose 95% interval holds the test figure (AUC / macro-recall)"
    table(title, ["", *DOMAINS, "mean"], rows())


def teacher() -> None:
    """It needs `connote[teacher]`."""
    from connote.learn.teacher.transformer import DefaultTeacher

    model, answers = DefaultTeacher(), {}

    def own_quality(domain: str) -> list[float]:
        shares = answers[domain]
        totals = {"score": shares[:, POSITIVE] - shares[:, NEGATIVE], "label": shares.argmax(1)}
        return [figures_of(true_classes(domain), totals)[measure] for measure in MEASURES]

    tests = {domain: pl.read_csv(held_out_set(domain))["text"].fill_null("") for domain in DOMAINS}
    slow = seconds(lambda: answers.update({domain: model(texts.to_list()) for domain, texts in tests.items()}))
    lexicons = {domain: connote.build(_posts(domain)["text"], teacher="default") for domain in DOMAINS}
    fast = seconds(lambda: [lexicons[domain].score(texts) for domain, texts in tests.items()], repeats=3)
    rows = [
        _row("the teacher itself", [own_quality(domain) for domain in DOMAINS]),
        _row("a build from it", [quality(lexicons[each], each) for each in DOMAINS]),
    ]
    table("`--teacher default` (AUC / macro-recall)", HEADER, rows)
    posts = sum(map(len, tests.values()))
    print(f"\nThe teacher labels {posts / slow:.0f} posts a second, and its lexicons {slow / fast:,.0f} times as many.")


if __name__ == "__main__":
    run(gains, intervals, teacher)

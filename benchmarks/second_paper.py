"""Tables 1 to 4 and Figure 1 of Chetviorkin and Loukachevitch 2014. Published figures are in brackets."""

import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from common import DATA, LARGE, PAPER_SEED, ROOT, corpus, figures, held_out_set, prepared, run, table, texts, train_set

import connote
from connote.learn.features import cooccurrence
from connote.learn.features.cooccurrence import is_connected, literal_graph
from connote.learn.two_step import TwoStep
from connote.learn.two_step.extraction import FEATURES, candidate_features, opinion_words
from connote.learn.two_step.field import adjusted_field, literal_field
from connote.learn.two_step.ising import SOLVERS
from connote.learn.two_step.polarity import BETA, adjusted_graph, balanced_spins, literal_spins
from connote.lexicon.seeds import bundled_seed, load_seeds
from connote.schema import LEAN, SIGN
from connote.text.language import Language
from connote.text.languages import ENGLISH, RUSSIAN

LINIS, RUSENTILEX = DATA / "words" / "linis_crowd_2015.tsv", DATA / "seeds" / "rusentilex_2017.txt"
PRODUCT_WORDS, MPQA = DATA / "words" / "productsentirus.tsv", DATA / "seeds" / "subjclueslen1-HLTEMNLP05.tff"
RUSSIAN_TWEETS = [corpus("ru_tweets"), corpus("ru_political_tweets")]
PAPER_NETWORK = 3000  # of the best words, among which the paper measures polarity on reviews


class Case(NamedTuple):
    posts: Path | list[Path]
    language: Language
    lexicon: Path  # by people, to judge signs
    options: dict


CORPORA = {
    "Russian reviews": Case(corpus("ru_movie_reviews"), RUSSIAN, RUSENTILEX, {"contrast": corpus("ru_movie_plots")}),
    "English reviews": Case(corpus("movie_reviews"), ENGLISH, PAPER_SEED, {"contrast": corpus("movie_plots")}),
    "Russian tweets": Case(RUSSIAN_TWEETS, RUSSIAN, RUSENTILEX, {}),
    "the same, split by ProductSentiRus": Case(
        RUSSIAN_TWEETS, RUSSIAN, RUSENTILEX, {"subjective_words": PRODUCT_WORDS}
    ),
}
REVIEWS = ("Russian reviews", "English reviews")


def is_judged(words: pl.Series) -> np.ndarray:
    """Half of all words, by their first letters. No seed here holds them, and nothing was trained or tuned on them."""
    return np.array([zlib.crc32(word[:4].encode()) % 2 == 1 for word in words])


def unjudged_seed(language: Language) -> pl.DataFrame:
    seed = bundled_seed(language).words
    return seed.filter(~is_judged(seed["word"]))


def _looked_up(words: pl.Series, listed: pl.Series, values: pl.Series) -> np.ndarray:
    """NaN where the list lacks a word."""
    return words.replace_strict(listed, values.cast(pl.Float64), default=None).to_numpy()


def by_people(words: pl.Series, lexicon: Path, language: Language) -> np.ndarray:
    """1, 0 or -1."""
    rated = load_seeds([lexicon], language).words
    return _looked_up(words, rated["word"], rated.select(SIGN).to_series())


def by_model(words: pl.Series, language: Language) -> np.ndarray:
    """1, 0 or -1, or a half for a sentiment word of either sign."""
    judge = pl.read_csv(Path(__file__).parent / "judges" / f"{language.code}.tsv", separator="\t", quote_char=None)
    values = judge["sentiment"].replace_strict({"positive": 1.0, "negative": -1.0, "either": 0.5, "none": 0.0})
    return _looked_up(words, judge["word"], values)


def given_from(posts, name: str):
    case = CORPORA[name]
    return prepared(posts, method="two-step", seeds=unjudged_seed(case.language), **case.options)[1]


@cache
def given(name: str):
    return given_from(CORPORA[name].posts, name)


@cache
def _blend(name: str) -> pl.DataFrame:
    return connote.build(CORPORA[name].posts, seeds=unjudged_seed(CORPORA[name].language)).entries


def by_blend(name: str, words: pl.Series, value: pl.Expr) -> np.ndarray:
    return np.nan_to_num(_looked_up(words, _blend(name)["word"], _blend(name).select(value).to_series()))


def _precision(ranking: np.ndarray, verdicts: np.ndarray, best: int) -> float:
    """Among the best of the words that have a verdict."""
    ranked = verdicts[np.argsort(-ranking, kind="stable")]
    return float(np.mean(ranked[~np.isnan(ranked)][:best] != 0))


def table_1() -> None:
    def rows():
        for name in (name for name, case in CORPORA.items() if case.language is RUSSIAN):
            ids, features = candidate_features(TwoStep(), given(name).corpus, given(name).prior)
            words = given(name).corpus.vocabulary.words.gather(ids)
            model = by_model(words, RUSSIAN)
            linis = np.where(is_judged(words), by_people(words, LINIS, RUSSIAN), np.nan)
            rankings = {"two-step": given(name).prior.opinion_model.probabilities(features)}
            for other in ("contrast", "general"):
                rankings[f"weirdness against {other} texts"] = features[:, FEATURES.index(f"weirdness rich/{other}")]
            if "subjective_words" not in CORPORA[name].options:
                rankings["blend"] = by_blend(name, words, 1 - pl.col("neutral"))

            for system, ranking in rankings.items():
                # Half of the words are judged, so their best 50 and 500 stand for the best 100 and 1,000.
                cells = [f"{_precision(ranking, model, 50):.2f}", f"{_precision(ranking, model, 500):.3f}"]
                if system == "two-step":
                    cells = [f"{cells[0]} (0.95)", f"{cells[1]} ({0.783 if name in REVIEWS else 0.799})"]
                yield name if system == "two-step" else "", system, *cells, _precision(ranking, linis, 1000)
            yield "", "by chance", "", *(_precision(model, each, len(each)) for each in (model, linis))

    table("Table 1: extraction", ["corpus", "system", "P@100", "P@1000", "by LINIS Crowd"], rows())


def extraction_curve() -> None:
    name, tweets = "Russian tweets", texts(*RUSSIAN_TWEETS).shuffle(seed=0)

    def rows():
        for parts in (8, 4, 2, 1):
            inputs = given_from(posts := tweets.head(len(tweets) // parts), name)
            ids, features = candidate_features(TwoStep(), inputs.corpus, inputs.prior)
            model = by_model(inputs.corpus.vocabulary.words.gather(ids), RUSSIAN)
            precision = _precision(inputs.prior.opinion_model.probabilities(features), model, 500)
            yield f"{len(posts):,}", f"{np.count_nonzero(np.nan_to_num(model)) * 2:,}", precision

    table("Extraction, by the number of Russian tweets", ["tweets", "sentiment words to be found", "P@1000"], rows())


class Network(NamedTuple):
    ids: np.ndarray
    words: pl.Series
    opinion: np.ndarray
    pairs: cooccurrence.Pairs
    language: Language

    @property
    def graph(self):
        return adjusted_graph(self.pairs, self.opinion, self.words, self.language)

    @property
    def paper_graph(self):
        return literal_graph(self.pairs, len(self.ids))


def network_of(inputs, ids: np.ndarray, opinion: np.ndarray) -> Network:
    words = inputs.corpus.vocabulary.words.gather(ids)
    return Network(ids, words, opinion, cooccurrence.cooccurrences(inputs.corpus, ids), inputs.corpus.language)


@cache
def network(name: str) -> Network:
    return network_of(given(name), *opinion_words(TwoStep(), given(name).corpus, given(name).prior))


def _strict(signs: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
    return np.where(is_chosen & (np.abs(signs) == 1), signs, 0)


def gold_signs(name: str) -> dict[str, np.ndarray]:
    """By each judge: 1 or -1 for a connected word of strict polarity, as in the paper, and 0 for the others."""
    words, case = network(name).words, CORPORA[name]
    is_chosen = is_judged(words) & is_connected(network(name).paper_graph)
    if name in REVIEWS:
        is_chosen[PAPER_NETWORK:] = False
    signs = {"model": by_model(words, case.language), "people": by_people(words, case.lexicon, case.language)}
    return {judge: _strict(each, is_chosen) for judge, each in signs.items()}


def accuracy(values: np.ndarray, gold: np.ndarray) -> str:
    return f"{100 * np.mean(np.sign(values[gold != 0]) == gold[gold != 0]):.1f}"


def _steps(inputs, words: Network) -> dict[str, np.ndarray]:
    field = adjusted_field(inputs.labels, words.ids)
    return {"our field": field.strengths, "two-step": balanced_spins(words.graph, field, "mean-field", BETA)}


def table_2() -> None:
    def rows():
        for name in (*REVIEWS, "Russian tweets"):
            words, field = network(name), literal_field(given(name).labels, network(name).ids)
            literal = field.strengths, literal_spins(words.paper_graph, field, "mean-field", BETA)
            systems = *literal, *_steps(given(name), words).values(), by_blend(name, words.words, LEAN)
            published = 85.2 if name in REVIEWS else 72
            for judge, gold in gold_signs(name).items():
                yield f"{name} ({published})", judge, np.count_nonzero(gold), *(accuracy(s, gold) for s in systems)
            if name in REVIEWS:
                signs = by_people(words.words, CORPORA[name].lexicon, CORPORA[name].language)
                gold = _strict(signs, is_judged(words.words) & is_connected(words.graph))
                yield "the same, all 5,000", "people", np.count_nonzero(gold), *(accuracy(s, gold) for s in systems)

    systems = ["the paper's field", "`--paper-weights`", "our field", "two-step", "blend"]
    table("Table 2: accuracy of polarity, in percent", ["corpus", "judge", "words", *systems], rows())


def solvers() -> None:
    published = {0.4: (85.2, 83.8, 83.7), 0.5: (84.5, 83.6, 82.0), 0.6: (83.1, 85.0, 79.4)}
    name = "Russian reviews"
    field, gold = adjusted_field(given(name).labels, network(name).ids), gold_signs(name)["model"]

    def rows():
        for beta, theirs in published.items():
            solved = (balanced_spins(network(name).graph, field, solver, beta) for solver in SOLVERS)
            yield str(beta), *(f"{accuracy(s, gold)} ({figure})" for s, figure in zip(solved, theirs, strict=True))

    table("Table 2 by solver, on the Russian reviews", ["beta", *SOLVERS], rows())


def _other_corpora(name: str) -> dict[str, pl.DataFrame]:
    posts = pl.read_parquet(CORPORA[name].posts).sample(fraction=1, shuffle=True, seed=0)
    variants = {title: posts.head(len(posts) // parts) for title, parts in (("1/8", 8), ("1/4", 4), ("1/2", 2))}
    variants["all"] = posts
    if "rating" in posts.columns:
        sign = pl.when(pl.col("rating") > 5).then(pl.lit("positive")).otherwise(pl.lit("negative"))
        return variants | {"all, with signs for ratings": posts.select("text", label=sign)}
    even = posts.filter(pl.col("label") != "neutral", pl.int_range(pl.len()).over("label") < len(posts) // 4)
    return variants | {"1/2, with even classes": even}


def learning_curve() -> None:
    """The same words throughout, as far as they occur."""

    def rows():
        for name in REVIEWS:
            full, gold = network(name), gold_signs(name)["model"]
            for title, posts in _other_corpora(name).items():
                inputs = given_from(posts, name)
                ids = inputs.corpus.vocabulary.ids_of(full.words)
                occurs = inputs.corpus.posts_with(full.words) > 0
                steps = _steps(inputs, network_of(inputs, ids[occurs], full.opinion[occurs]))
                yield f"{name}, {title}", f"{len(posts):,}", *(accuracy(s, gold[occurs]) for s in steps.values())

    table("Accuracy of polarity, by the corpus", ["corpus", "reviews", "our field", "two-step"], rows())


def departures() -> None:
    cases = {
        "Russian tweets": (RUSSIAN_TWEETS, "ru_tweets"),
        "English reviews": (corpus("movie_reviews"), "sst"),
        "English tweets": ([corpus("general_2019"), corpus("emoji_2023")], "semeval2016"),
    }

    def rows():
        for title, (posts, name) in cases.items():
            ours, literal = (connote.build(posts, method="two-step", paper_weights=flag) for flag in (False, True))
            fewer = connote.Lexicon(ours.table.join(literal.table, on="word", how="semi"), ours.card)
            result = connote.evaluate_posts(train_set(name), {"ours": ours, "fewer": fewer, "literal": literal})
            yield title, name, *(figures(each["auc"], each["macro_recall"]) for each in result["lexicons"].values())

    header = ["built from", "training set", "two-step", "only the words of pairs seen twice", "`--paper-weights`"]
    table("Two-step's lexicons on posts (AUC / macro-recall)", header, rows())


def figure_1() -> None:
    from matplotlib.figure import Figure

    figure = Figure((5.5, 3), layout="constrained")
    panel, distances, rows = figure.subplots(), np.arange(1, cooccurrence.WINDOW + 1), []
    for name, style in zip(REVIEWS, ("o-", "s--"), strict=True):
        words, pairs = network(name).words, network(name).pairs
        signs = by_people(words, CORPORA[name].lexicon, CORPORA[name].language)
        products = signs[pairs.first] * signs[pairs.second]
        usable = (np.abs(products) == 1) & (pairs.counts > 1) & (pairs.negated <= 0.5)
        rows.append([name, *(np.mean(products[usable & (pairs.distances.round() == d)] > 0) for d in distances)])
        panel.plot(distances, rows[-1][1:], style, label=name)
    panel.set(xlabel="mean distance in tokens", ylabel="share of pairs with one sign")
    panel.legend()
    figure.savefig(ROOT / "docs" / "distance.svg", metadata={"Date": None, "Creator": None})
    table("Figure 1: share of pairs with one sign, by mean distance", ["corpus", *map(str, distances)], rows)


def tables_3_and_4() -> None:
    cases = {
        "Russian": (RUSSIAN_TWEETS, {"subjective_words": PRODUCT_WORDS}, "ru_tweets"),
        "English": (LARGE, {"seeds": MPQA}, "semeval2013"),
    }
    published = {  # subjectivity, then polarity
        "Russian": {
            "Volkova et al.": "- - 61.0 - - 73.0",
            "two-step": "60.2 79.3 68.5 65.5 82.0 72.8",
            "combined": "- - - 65.8 85.5 74.3",
        },
        "English": {
            "Volkova et al.": "- - 75.0 - - 78.0",
            "two-step": "58.8 95.5 73.0 72.1 88.1 79.3",
            "combined": "- - - 73.2 89.3 80.4",
        },
    }

    def rows():
        for language, (paths, options, name) in cases.items():
            posts = [pl.read_parquet(path, columns=["text"]) for path in paths]
            lexicons = {
                title: connote.build(posts, method="two-step", combined=title == "combined", **options)
                for title in ("two-step", "combined")
            }
            lexicons["blend"] = connote.build(posts)
            result = connote.evaluate_posts(held_out_set(name), lexicons)
            for title, values in {"Volkova et al.": None, **result["lexicons"], "trivial": result["trivial"]}.items():
                ours = (
                    [f"{100 * v:.1f}" for k in ("subjectivity", "polarity") for v in values[k].values()]
                    if values
                    else [""] * 6
                )
                theirs = published[language].get(title, "- " * 6).split()
                yield (
                    f"{language}, {title}",
                    *(a if b == "-" else f"{a} ({b})".strip() for a, b in zip(ours, theirs, strict=True)),
                )

    header = ["lexicon", "subjective: P", "R", "F", "positive: P", "R", "F"]
    table("Tables 3 and 4: subjectivity and polarity of tweets, in percent", header, rows())


if __name__ == "__main__":
    run(table_1, extraction_curve, table_2, solvers, learning_curve, departures, figure_1, tables_3_and_4)

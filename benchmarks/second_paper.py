"""Tables 1 to 4 and Figure 1 of Chetviorkin and Loukachevitch 2014. Published figures are in brackets."""

import zlib
from functools import cache

import numpy as np
import polars as pl
from common import DATA, LARGE, PAPER_SEED, ROOT, corpus, held_out_set, prepared, run, table

import connote
from connote.learn.features import cooccurrence
from connote.learn.features.contrast import CONTRAST_FEATURES
from connote.learn.two_step import TwoStep
from connote.learn.two_step.extraction import candidate_features, opinion_words
from connote.learn.two_step.ising import SOLVERS
from connote.learn.two_step.polarity import balanced_spins, external_field
from connote.lexicon.seeds import load_seeds
from connote.schema import POLES, SIGN

LINIS, RUSENTILEX = DATA / "words" / "linis_crowd_2015.tsv", DATA / "seeds" / "rusentilex_2017.txt"
PRODUCT_WORDS, MPQA = DATA / "words" / "productsentirus.tsv", DATA / "seeds" / "subjclueslen1-HLTEMNLP05.tff"
RUSSIAN_TWEETS = [corpus("ru_tweets"), corpus("ru_political_tweets")]
CORPORA = {
    "Russian reviews": (
        corpus("ru_movie_reviews"),
        {"contrast": corpus("ru_movie_plots"), "general": corpus("ru_news")},
    ),
    "English reviews": (corpus("movie_reviews"), {"contrast": corpus("movie_plots"), "general": corpus("news")}),
    "Russian tweets": (RUSSIAN_TWEETS, {}),
    "Russian tweets, split by ProductSentiRus": (RUSSIAN_TWEETS, {"subjective_words": PRODUCT_WORDS}),
}
JUDGES = {"Russian reviews": RUSENTILEX, "English reviews": PAPER_SEED}


@cache
def given(name: str):
    posts, options = CORPORA[name]
    return prepared(posts, method="two-step", **options)[1]


def signs_by(judge, name: str, ids: np.ndarray) -> np.ndarray:
    """1, 0 or -1 for each word, and NaN where the judge lacks it."""
    rated = load_seeds([judge], given(name).prior.language).words.with_columns(sign=SIGN)
    words = given(name).corpus.vocabulary.words.gather(ids)
    return words.replace_strict(rated["word"], rated["sign"], default=None).cast(pl.Float64).to_numpy()


def table_1() -> None:
    def rows():
        for name in (name for name in CORPORA if name.startswith("Russian")):
            ids, features = candidate_features(TwoStep(), given(name).corpus, given(name).prior)
            # The half of the words that training/opinion_words.py leaves out.
            unseen = [
                zlib.crc32(word[:4].encode()) % 2 == 1 for word in given(name).corpus.vocabulary.words.gather(ids)
            ]
            signs = signs_by(LINIS, name, ids)
            judged = ~np.isnan(signs) & unseen
            weirdness = features[:, [CONTRAST_FEATURES.index(f"weirdness rich/{k}") for k in ("contrast", "general")]]
            rankings = (given(name).prior.opinion_model.probabilities(features), *weirdness.T)
            ranked = [signs[judged][np.argsort(-values[judged], kind="stable")] != 0 for values in rankings]
            at_1000 = f"{ranked[0][:1000].mean():.3f} ({0.783 if 'reviews' in name else 0.799})"
            baseline = max(polar[:1000].mean() for polar in ranked[1:])
            in_seed = np.isin(given(name).prior.seed_classes(given(name).corpus.vocabulary.words.gather(ids)), POLES)
            others = baseline, ranked[0].mean(), np.mean(signs[judged & in_seed] != 0)
            yield name, judged.sum(), f"{ranked[0][:100].mean():.2f} (0.95)", at_1000, *others

    header = [
        "corpus",
        "words judged",
        "P@100",
        "P@1000",
        "weirdness alone, P@1000",
        "by chance",
        "the seed's polar words",
    ]
    table("Table 1: extraction, judged by LINIS Crowd", header, rows())


@cache
def network(name: str):
    ids, opinion = opinion_words(TwoStep(), given(name).corpus, given(name).prior)
    pairs = cooccurrence.cooccurrences(given(name).corpus, ids, given(name).prior.language.shifters)
    return ids, pairs, cooccurrence.normalised_graph(pairs, opinion), external_field(given(name).labels, ids)


def table_2() -> None:
    published = {0.4: (85.2, 83.8, 83.7), 0.5: (84.5, 83.6, 82.0), 0.6: (83.1, 85.0, 79.4)}

    def rows():
        for name, judge in JUDGES.items():
            ids, pairs, graph, field = network(name)
            signs = signs_by(judge, name, ids)
            gold = (np.abs(signs) == 1) & (np.diff(graph.indptr) > 0)

            def accuracy(spins, signs=signs, gold=gold) -> str:
                return f"{100 * np.mean(np.sign(spins[gold]) == signs[gold]):.1f}"

            for beta, theirs in published.items():
                solved = (balanced_spins(graph, field, solver, beta) for solver in SOLVERS)
                cells = (f"{accuracy(spins)} ({figure})" for spins, figure in zip(solved, theirs, strict=True))
                literal = SOLVERS["mean-field"](
                    beta * cooccurrence.literal_graph(pairs, len(ids)), beta * field.strengths
                )
                yield name, gold.sum(), str(beta), accuracy(field.strengths), *cells, accuracy(literal)

    header = ["corpus", "words", "beta", "field alone", *SOLVERS, "mean-field, literal weights"]
    table("Table 2: accuracy of polarity, in percent", header, rows())


def figure_1() -> None:
    from matplotlib.figure import Figure

    figure = Figure((5.5, 3), layout="constrained")
    panel, distances, rows = figure.subplots(), np.arange(1, cooccurrence.WINDOW + 1), []
    for (name, judge), style in zip(JUDGES.items(), ("o-", "s--"), strict=True):
        ids, pairs, *_ = network(name)
        signs = signs_by(judge, name, ids)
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
    run(table_1, table_2, figure_1, tables_3_and_4)

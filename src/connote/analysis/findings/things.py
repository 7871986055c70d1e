"""Find the things and names that some posts speak of."""

from functools import cache

import numpy as np
import polars as pl

from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array
from connote.runtime.runs import owners
from connote.schema import IS_SHIFTER
from connote.text import tokenizer as tok
from connote.text.language import Language
from connote.text.tags import TAGS
from connote.text.words import types_of

MOST_TARGETS = 600
FEWEST_NAMING = 3  # posts
OPINION_SCORE = 0.6  # a word with such a score is said of things, and is none itself
NOUN_SHARE = 0.4  # of a word's uses, since "update" and "login" are often verbs
NAME_SHARE = 0.6  # of a word of praise that is a name, as "Spirit" is
MOST_WORDS = 3  # in a target
BOND = 0.2  # several words are one target if they have this share of the posts of the rarest
ABSORBED = 0.7  # a target with this share of its posts inside a longer one is left out
ENDING_SHARE = 0.2  # of the listed words with an ending; rarer words are more often nouns than those are
LONGEST_ENDING, FEWEST_ALIKE = 3, 6  # letters; listed words
SHORTEST_UNKNOWN = 4  # letters, in a language of which nothing is known: most function words have fewer
WORD, POSTS = pl.col("word"), pl.col("posts")


@cache
def _listed(language: Language) -> pl.DataFrame:
    """Common words, and whether each `is_thing`. Where there is a tagger, only the nouns that are too vague."""
    schema = {"word": pl.String, "is_thing": pl.Int8}
    path = language.bundled("things.tsv")
    table = (
        pl.read_csv(path.read_bytes(), separator="\t", quote_char=None, schema=schema)
        if path
        else pl.DataFrame(schema=schema)
    )
    forms = (table.with_columns(word=each) for each in language.other_forms(table["word"]))
    return pl.concat([table, *forms]).drop_nulls().unique("word", keep="first").cast({"is_thing": pl.Boolean})


def _by_ending(words: pl.Series, listed: pl.DataFrame) -> pl.Series:
    """A word goes by the listed ones that have its longest known ending."""
    guesses = []
    for letters in range(LONGEST_ENDING, 0, -1):
        alike = listed.group_by(WORD.str.tail(letters)).agg(pl.len(), pl.col("is_thing").mean() >= ENDING_SHARE)
        alike = alike.filter(pl.col("len") >= FEWEST_ALIKE)
        guesses.append(words.str.tail(letters).replace_strict(alike["word"], alike["is_thing"], default=None))
    return pl.select(pl.coalesce(*guesses, True)).to_series()


def _are_things(words: pl.Series, noun_shares: Array, language: Language) -> Array:
    listed = _listed(language)
    if language.has_tags:
        guesses = pl.Series(noun_shares >= NOUN_SHARE)
    else:
        guesses = _by_ending(words, listed) if len(listed) else words.str.len_chars() >= SHORTEST_UNKNOWN
    verdicts = words.replace_strict(listed["word"], listed["is_thing"], default=None, return_dtype=pl.Boolean)
    is_long_enough = (words.str.len_chars() > 1) | (verdicts & ~words.str.contains("[a-z]")).fill_null(False)
    return (verdicts.fill_null(guesses) & is_long_enough).to_numpy()


def _ids_of_forms(words: pl.Series, language: Language) -> list[Array]:
    """For each kind of other form, each word's; or -1."""
    own = np.arange(len(words))
    found = (
        forms.replace_strict(words, own, default=-1, return_dtype=pl.Int64) for forms in language.other_forms(words)
    )
    return [np.where(ids.to_numpy() == own, -1, ids.to_numpy()) for ids in found]


def _runs(ids: Array, posts: Array, may_be_part: Array, goes_on: Array, words: int) -> pl.DataFrame:
    """The `ids` of each run of so many words, and its number of `posts`."""
    starts = np.flatnonzero(may_be_part[: len(ids) - words + 1])
    for step in range(1, words):
        starts = starts[may_be_part[starts + step] & goes_on[starts + step]]
    parts = [f"part_{step}" for step in range(words)]
    runs = pl.DataFrame({"post": posts[starts]} | {part: ids[starts + step] for step, part in enumerate(parts)})
    counted = runs.group_by(parts).agg(posts=pl.col("post").n_unique()).filter(POSTS >= FEWEST_NAMING)
    return counted.select(POSTS, ids=pl.concat_list(parts))


def _candidates(texts: pl.Series, general: Scorer) -> pl.DataFrame:
    """Each `word` or run of words, with its `posts`."""
    language = general.language
    text = language.analyse(language.tokenize(texts))
    types, flags, tags = types_of(text.words), text.words.flags, language.word_tags(text)
    is_name = tags == TAGS.index("^")
    is_noun = is_name | (tags == TAGS.index("N"))
    counts = np.bincount(types.ids)
    noun_shares, name_shares = (np.bincount(types.ids, mask) / counts for mask in (is_noun, is_name))

    scores, shifters = general.scores_of(types.words), general.entries.filter(IS_SHIFTER)["word"]
    is_plain = (np.abs(scores) < OPINION_SCORE) | ((scores > 0) & (name_shares >= NAME_SHARE))
    is_plain &= np.isin(flags[types.firsts] >> tok.KIND_SHIFT, (tok.WORD, tok.CASHTAG))
    is_plain &= ~types.words.str.ends_with("'s").to_numpy()
    is_thing = is_plain & _are_things(types.words, noun_shares, language)
    is_thing &= ~types.words.is_in(shifters.implode()).to_numpy()
    # "Tries" may be a noun, but would be found in every "try".
    for ids in _ids_of_forms(types.words, language):
        is_thing &= (ids < 0) | is_thing[ids] | (counts[ids] <= counts)

    # With a tagger, a vague noun may be a part, as in "battery life", and so may any word of a name.
    may_be_part = (is_noun & is_plain[types.ids]) | is_name if language.has_tags else is_thing[types.ids]
    may_be_part &= flags >> tok.KIND_SHIFT == tok.WORD
    posts, goes_on = owners(text.words.offsets), flags & tok.CLAUSE == 0
    uses = pl.Series(np.bincount(np.unique(posts.astype(np.int64) * len(is_thing) + types.ids) % len(is_thing)))

    found = [types.words.to_frame("word").with_columns(posts=uses).filter(is_thing, POSTS >= FEWEST_NAMING)]
    for words in range(2, MOST_WORDS + 1):
        parts = _runs(types.ids, posts, may_be_part, goes_on, words).with_row_index("run").explode("ids")
        ids = parts["ids"].to_numpy()
        parts = parts.with_columns(word=types.words.gather(ids), uses=uses.gather(ids), is_thing=is_thing[ids])
        is_target = pl.col("is_thing").any() & (BOND * pl.col("uses").min() <= POSTS) & (WORD.n_unique() == words)
        runs = parts.filter(is_target.over("run")).group_by("run").agg(WORD.str.join(" "), POSTS.first())
        found.append(runs.drop("run"))
    return pl.concat(found, how="vertical_relaxed").sort(-POSTS.cast(pl.Int64), "word")


def _distinct(candidates: pl.DataFrame, language: Language) -> list[str]:
    """Without the rarer forms of a word, and the parts that seldom stand alone."""
    posts, absorbed = dict(candidates.rows()), set[str]()
    for name, count in posts.items():
        words = name.split(" ")
        parts = {*words, " ".join(words[1:]), " ".join(words[:-1])} - {name}
        absorbed |= {part for part in parts if count >= ABSORBED * posts.get(part, np.inf)}
    kept: dict[str, None] = {}
    forms_of_kept = set[str]()
    for name, *forms in zip(candidates["word"], *language.other_forms(candidates["word"]), strict=True):
        if name not in absorbed and name not in forms_of_kept and kept.keys().isdisjoint(forms):
            kept[name] = None
            forms_of_kept.update(forms)
    return list(kept)


def things_in(texts: pl.Series, general: Scorer) -> list[str]:
    """The commonest first. `general` says which words are opinions: one that was built from complaints scores "ads"."""
    candidates = _candidates(texts, general).head(2 * MOST_TARGETS)
    return _distinct(candidates, general.language)[:MOST_TARGETS]

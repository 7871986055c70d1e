"""Several lexicons that score together: the emotions, a dictionary's categories, or any that a user lists."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from connote.errors import ConnoteError
from connote.io.lexicons.categories import Categories
from connote.io.lexicons.exports import export_tables
from connote.io.lexicons.pole_names import with_pole_labels
from connote.lexicon.entries import IS_EXACT, completed, matchable, respelled
from connote.lexicon.explanation import Explanation
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.matcher import as_matched
from connote.lexicon.panel import Member, Panel
from connote.lexicon.scorer import Scorer
from connote.lexicon.scoring_calls import ScoresPosts
from connote.lexicon.shifters import with_any_shifters
from connote.lexicon.storage import CARDS, write_lexicon
from connote.lexicon.toward.scoring import TargetNames
from connote.poles import plain_name
from connote.runtime.files import PathLike
from connote.runtime.forks import fork_safe
from connote.schema import DIMENSION
from connote.text.language import Language
from connote.text.languages import language_of


def _name_of(lexicon: Lexicon, of_sentiment: str) -> str:
    """Without a comma, which parts the names that are chosen from a set."""
    return (lexicon.classes.poles or of_sentiment).replace(",", "_")


def _sharing_matchers(lexicons: Sequence[Lexicon]) -> Iterator[Any]:
    """Each one's scorer. Those that differ only in their scores get one matcher, so that posts are matched once."""
    firsts: list[tuple[pl.DataFrame, Scorer]] = []
    for lexicon in lexicons:
        if not lexicon.classes.is_one_sided:
            yield lexicon.batch_scorer
            continue
        language = language_of(lexicon.language)
        entries = with_any_shifters(lexicon.entries, language).sort("word", "pos")
        matched = as_matched(entries)
        matcher = next((scorer.matcher for other, scorer in firsts if other.equals(matched)), None)
        scorer = Scorer(entries, language, matcher)
        if matcher is None:
            firsts.append((matched, scorer))
        yield scorer


class LexiconSet(ScoresPosts, Mapping[str, Lexicon]):
    """Lexicons by name, which score posts in one pass. `connote.load` makes one.

    A one-sided lexicon gives its probability under its name, and any other its usual columns.

    Example:
        >>> import connote
        >>> emotions = connote.load("emotions")
        >>> emotions.score(["I am terrified"]).columns
        ['row', 'anger', 'disgust', 'fear', 'joy', 'sadness', 'surprise']
        >>> emotions["fear"].score_text("I am terrified").label
        'fear'
    """

    def __init__(self, lexicons: Mapping[str, Lexicon], origins: Mapping[str, str] | None = None) -> None:
        """`origins` has the name of each one's file or set."""
        self._lexicons, self._origins = dict(lexicons), dict(origins or {name: name for name in lexicons})

    @classmethod
    def of_one_source(cls, lexicons: Sequence[Lexicon]) -> "LexiconSet":
        return cls({_name_of(lexicon, "sentiment"): lexicon for lexicon in lexicons})

    @classmethod
    def joined(cls, parts: Mapping[str, "Lexicon | LexiconSet"]) -> "LexiconSet":
        """A lexicon keeps the name that it has in its set, unless another has that too."""
        members = [(origin, *pair) for origin, part in parts.items() for pair in members_of(part, origin).items()]
        names = [name for _, name, _ in members]
        keys = [name if names.count(name) == 1 else f"{origin}_{name}" for origin, name, _ in members]
        lexicons = {key: lexicon for key, (_, _, lexicon) in zip(keys, members, strict=True)}
        return cls(lexicons, {key: origin for key, (origin, _, _) in zip(keys, members, strict=True)})

    @cached_property
    def panel(self) -> Panel:
        pairs = zip(self, _sharing_matchers(list(self.values())), strict=True)
        return Panel(tuple(Member(each, name, self._origins[name], each.classes.is_one_sided) for name, each in pairs))

    def chosen(self, names: Sequence[str]) -> "Lexicon | LexiconSet":
        """One name gives that lexicon itself."""
        known = {plain_name(name): name for name in self}
        if unknown := [name for name in names if plain_name(name) not in known]:
            raise ConnoteError(f"the set has no lexicon {unknown[0]!r}; it has {', '.join(self)}")
        picked = {known[plain_name(name)]: self[known[plain_name(name)]] for name in names}
        return LexiconSet(picked) if len(picked) > 1 else next(iter(picked.values()))

    def without(self, words: list[str]) -> "LexiconSet":
        """A set in which these words, as someone typed them, get no score."""
        return LexiconSet({name: each.without(words) for name, each in self.items()}, self._origins) if words else self

    def score_text(self, text: str | None, *, target: TargetNames = None) -> dict[str, float | None]:
        """Score one text.

        Args:
            text: A post. A missing value counts as an empty one.
            target: Count only what is said of this: its names, in a list or with commas between them.

        Returns:
            Each lexicon's valence, which for a one-sided one is its probability.

        Example:
            >>> import connote
            >>> scores = connote.load("emotions").score_text("that is revolting")
            >>> max(scores, key=scores.get)
            'disgust'
        """
        return {name: lexicon.score_text(text, target=target).valence for name, lexicon in self.items()}

    def explain(self, text: str, *, target: TargetNames = None) -> dict[str, Explanation]:
        """Show the entries and shifters behind each lexicon's score.

        Args:
            text: A post.
            target: Count only what is said of this: its names, in a list or with commas between them.

        Returns:
            Each one's explanation.

        Example:
            >>> import connote
            >>> connote.load("emotions").explain("not angry")["anger"].label
            'not anger'
        """
        return {name: lexicon.explain(text, target=target) for name, lexicon in self.items()}

    def _tables(self) -> list[pl.DataFrame]:
        poles = [lexicon.classes.poles for lexicon in self.values()]
        if None in poles or len(set(poles)) < len(poles):
            raise ConnoteError("one file can hold only lexicons with poles of their own; save or export each by itself")
        return [lexicon.entries for lexicon in self.values()]

    @fork_safe
    def save(self, path: PathLike) -> None:
        """Write all their entries as one table, whose column `poles` tells them apart, and their cards as one.

        Args:
            path: A file, whose extension picks the format.

        Example:
            >>> import connote
            >>> connote.load("emotions:anger,fear").save("two.tsv")
            >>> list(connote.load("two.tsv"))
            ['anger', 'fear']
        """
        table = pl.concat(map(with_pole_labels, self._tables()), how="diagonal")
        write_lexicon(table, {CARDS: {each.classes.poles: each.card for each in self.values()}}, path)

    @fork_safe
    def export(self, path: PathLike, format: str) -> dict[str, int]:
        """Write the entries as one LIWC dictionary, with a category for each pole.

        Args:
            path: The file to write.
            format: "liwc".

        Returns:
            How many entries the format has no place for, by reason.

        Example:
            >>> import connote
            >>> _ = connote.load("emotions").export("emotions.dic", "liwc")
            >>> list(connote.load("emotions.dic"))[:2]
            ['anger', 'disgust']
        """
        return export_tables(self._tables(), path, format)

    def __getitem__(self, name: str) -> Lexicon:
        return self._lexicons[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._lexicons)

    def __len__(self) -> int:
        return len(self._lexicons)

    def __reduce__(self) -> tuple[Any, ...]:
        return LexiconSet, (self._lexicons, self._origins)

    def __repr__(self) -> str:
        return f"<LexiconSet of {', '.join(self)}>"


def set_of(categories: Categories, language: Language, name: str) -> LexiconSet:
    """Each has all the dictionary's words, since a word that is listed for any category hides the others' wildcards."""
    listed = {"word": list(categories.words), "found": list(map(sorted, categories.words.values()))}
    table = respelled(pl.DataFrame(listed, {"word": pl.String, "found": pl.List(pl.String)}), language)
    table = matchable(table, name).sort(IS_EXACT, maintain_order=True).unique("word", keep="last", maintain_order=True)

    def lexicon_of(category: str) -> Lexicon:
        label = pl.when(pl.col("found").list.contains(category)).then(pl.lit("positive")).otherwise(pl.lit("neutral"))
        return Lexicon(completed(table.select("word", label=label, **{DIMENSION: pl.lit(category)}), language))

    return LexiconSet.of_one_source(list(map(lexicon_of, categories.names)))


class WithCategories(Lexicon):
    """A dictionary's positive and negative words. `score` also gives the probability of each of its `categories`.

    All else but a LIWC export, such as `correct` and `save`, is of the positive and negative words alone.
    """

    def __init__(self, table: pl.DataFrame, card: dict[str, Any], categories: LexiconSet) -> None:
        super().__init__(table, card)
        self.categories = categories

    def with_table(self, table: pl.DataFrame) -> "WithCategories":
        return WithCategories(table, self.card, self.categories)

    @fork_safe
    def without(self, words: list[str]) -> "WithCategories":
        return WithCategories(super().without(words).entries, self.card, self.categories.without(words))

    @cached_property
    def panel(self) -> Panel:
        return Panel((Member(self.batch_scorer, "sentiment", "sentiment"), *self.categories.panel.members))

    @fork_safe
    def export(self, path: PathLike, format: str) -> dict[str, int]:
        if format != "liwc":
            return super().export(path, format)
        return export_tables([self.entries, *(each.entries for each in self.categories.values())], path, format)

    def __reduce__(self) -> tuple[Any, ...]:
        return WithCategories, (self.entries, self.card, self.categories)


def members_of(loaded: Lexicon | LexiconSet, name: str) -> Mapping[str, Lexicon]:
    """All that it scores with. `name` is for a lexicon of sentiment."""
    if isinstance(loaded, LexiconSet):
        return loaded
    if isinstance(loaded, WithCategories):
        return {name: Lexicon(loaded.entries, loaded.card), **loaded.categories}
    return {_name_of(loaded, name): loaded}


def only_one(loaded: Lexicon | LexiconSet, source: Any) -> Lexicon:
    """For the calls that work on one dimension."""
    if isinstance(loaded, Lexicon):
        return loaded
    first = next(iter(loaded))
    example = f"{os.fspath(source)}:{first}" if isinstance(source, str | os.PathLike) else f"lexicons[{first!r}]"
    raise ConnoteError(f"this takes one lexicon, not the set of {', '.join(loaded)}; choose one, as in {example}")

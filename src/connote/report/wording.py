"""A finding in sentences: its summary, and a methods paragraph for a paper."""

import hashlib
from importlib.metadata import version
from typing import Any, NamedTuple

import polars as pl

from connote.analysis.findings.checked import ENOUGH_LABELS, FEWEST_LABELS
from connote.analysis.findings.comparing import Compared
from connote.analysis.findings.estimates import FEWEST_CLUSTERS, FEWEST_POSTS
from connote.analysis.findings.measuring import Measured
from connote.analysis.findings.plan import Plan
from connote.analysis.findings.stream import Account
from connote.analysis.findings.targeting import Ranked
from connote.io.dates import PERIODS
from connote.lexicon.by_language import ScorerByLanguage
from connote.lexicon.lexicon import Lexicon
from connote.lexicon.toward.scoring import Toward
from connote.poles import Classes
from connote.text.languages import WITH_LEXICONS, language_of

SHOWN = 8  # words or targets in a line
DIGEST_LETTERS = 12
AnyFound = Measured | Compared | Ranked


class Study(NamedTuple):
    """What was done, without the lexicon itself."""

    by: tuple[str, ...]
    toward: Toward | None
    drop_duplicates: bool
    is_default_cluster: bool
    lexicon: str  # in words
    classes: Classes
    account: Account


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _lexicon_in_words(lexicon: Lexicon, account: Account) -> str:
    """Its digest tells it from a corrected copy, and doesn't depend on the format of its file."""
    digest = hashlib.sha256(lexicon.entries.select("word", "pos", "score").write_csv().encode()).hexdigest()
    facts = f"{len(lexicon):,} entries, digest {digest[:DIGEST_LETTERS]}"
    language = language_of(lexicon.language).name
    codes = [code for code, _ in account.coverage.by_language.most_common() if code in WITH_LEXICONS]
    if isinstance(lexicon.batch_scorer, ScorerByLanguage) and codes != [lexicon.language]:
        names = [language_of(code).name for code in codes]
        return f"the bundled lexicon of each post's language, as it was recognised ({_listed(names)})"
    if "training/" in lexicon.card.get("made_with", ""):
        is_corrected = (lexicon.entries["source"] == "corrected").any()
        of = "" if lexicon.classes.is_sentiment else f" of {lexicon.classes.title}"
        return f"the bundled {language} lexicon{of}{', with corrections' * is_corrected} ({facts})"
    if "posts" in lexicon.card:
        return f"a lexicon learned from {lexicon.card['posts']['used']:,} posts in {language} ({facts})"
    return f"a word list in {language} ({facts})"


def study_of(plan: Plan, lexicon: Lexicon, account: Account) -> Study:
    described = _lexicon_in_words(lexicon, account)
    return Study(plan.by, plan.toward, plan.drop_duplicates, plan.cluster is None, described, lexicon.classes, account)


def with_interval(row: dict[str, Any], name: str, prefix: str = "", form: str = "+.3f") -> str:
    """
    >>> with_interval({"valence": 0.25, "low": -0.1, "high": 0.6}, "valence")
    '+0.250 (-0.100 to +0.600)'
    """
    value, low, high = row[name], row[f"{prefix}low"], row[f"{prefix}high"]
    if value is None:
        return "unknown"
    return f"{value:{form}} " + ("(no interval)" if low is None else f"({low:{form}} to {high:{form}})")


def _shares(row: dict[str, Any], classes: Classes, form: str) -> str:
    return ", ".join(f"{name} {with_interval(row, name, f'{name}_', form)}" for name in classes.shown.values())


def _measured(found: Measured, study: Study) -> list[str]:
    table, difference, lines = found.table, found.difference, []
    if not found.groups:
        row = table.row(0, named=True)
        mean = "Valence, or mean probability" if study.classes.is_one_sided else "Valence"
        lines += [f"{mean}: {with_interval(row, 'valence')}. Shares: {_shares(row, study.classes, '.1%')}."]
    if difference is not None:
        row = difference.row(0, named=True)
        pair = f"{row['second']} less {row['first']}"
        if len(difference) == 1:
            points = _shares(row, study.classes, "+.1%").replace("%", "")
            lines += [f"Difference, {pair}: valence {with_interval(row, 'valence')}; in percentage points, {points}."]
        else:
            clear = ((difference["low"] > 0) | (difference["high"] < 0)).sum()
            lines += [
                f"Difference, {pair}: in {clear:,} of {len(difference):,} rows, that of valence is beyond chance."
            ]
    if found.labels:
        lines += [f"The shares are corrected by {found.labels:,} checked labels; the valence is the lexicon's own."]
        if few := table["too_few_checked"].sum():
            lines += [
                f"Groups with under {ENOUGH_LABELS} labels: {few:,} of {len(table):,}. Under {FEWEST_LABELS} "
                "give no shares; label more, or use fewer groups."
            ]
    return lines


def _change(row: dict[str, Any], is_commoner: bool) -> str:
    if abs(row["used_differently"]) > abs(row["used_more"]):
        return f'"{row["word"]}" used differently'
    return f'{"more" if is_commoner else "less"} "{row["word"]}"'


def _compared(found: Compared) -> list[str]:
    first, second = found.groups.rows(named=True)
    means = "; ".join(f"{row['group']} {row['score']:+.3f} in {row['posts']:,} posts" for row in (first, second))
    lines = [f"Mean score: {means}."]
    lines += [f"Difference, {second['group']} less {first['group']}: {with_interval(found.difference, 'score')}."]
    for verb, sign in (("raise", 1), ("lower", -1)):
        rows = found.table.filter(pl.col("contribution") * sign > 0).head(SHOWN).rows(named=True)
        words = [_change(row, row[f"rate_{second['group']}"] > row[f"rate_{first['group']}"]) for row in rows]
        lines += [f"What {verb}s {second['group']}: {', '.join(words)}."] * bool(words)
    return lines


def _ranked(found: Ranked, study: Study) -> list[str]:
    lines = []
    for name, sign in ((study.classes.negative, -1), (study.classes.positive, 1)):
        targets = found.table.filter(pl.col("feeling") * sign > 0).sort(-sign * pl.col("feeling"))["target"].head(SHOWN)
        lines += [f"Most {name}: ".replace("Most not ", "Least ") + f"{', '.join(targets)}"] * bool(len(targets))
    if not (language := language_of(found.language)).has_tags:
        lines += [f"Note: {language.name} has no tagger, so some of the targets may be no nouns."]
    return lines


def _clustering(study: Study) -> str:
    if not (column := study.account.cluster):
        advice = "; if a few people wrote many of them, name their column with --cluster" * study.is_default_cluster
        return f"The 95% intervals take the posts as independent{advice}."
    default = " (the default for an author column; --cluster none turns it off)" * study.is_default_cluster
    return f"The 95% intervals are clustered by {column!r}{default}."


def summary(found: AnyFound, study: Study) -> list[str]:
    account, toward = study.account, f" toward {study.toward}" if study.toward else ""
    copies = "once in each group" if study.drop_duplicates else "each time"
    lines = [f"Posts measured{toward}: {account.counted:,}; retweets and copies count {copies}.", _clustering(study)]
    if isinstance(found, Measured):
        lines += _measured(found, study)
    else:
        lines += _compared(found) if isinstance(found, Compared) else _ranked(found, study)

    rows = found.groups if isinstance(found, Compared) else found.table
    if small := rows["too_small"].sum():
        limits = f"{FEWEST_POSTS} posts" + f" or {FEWEST_CLUSTERS} authors" * bool(account.cluster)
        kind = "targets" if isinstance(found, Ranked) else "groups"
        lines += [f"Too small to say much, with under {limits}: {small:,} of {len(rows):,} {kind}."]
    return lines + [f"Note: {note}." for note in account.notes]


SCORE = (
    "A post's score is the sum of the lexicon's entries in it, each times the shifters, such as negators, that act on "
    "it."
)
VALENCE = "Its valence, from −1 to 1, is its probability of being {positive} less that of being {negative}."
ONE_SIDED_VALENCE = 'Its valence, from 0 to 1, is its probability of the label "{positive}".'
TOWARD = (
    "Only posts that name the target count. Each entry is weighted by its distance, clause and side relative to the "
    "nearest mention, and the target's own words are not scored."
)
CHECKED = (
    "Class shares were corrected for the lexicon's errors by prediction-powered inference (Angelopoulos et al. 2023), "
    "with a random sample of {labels:,} labelled posts; each group was corrected by its own labels, and the intervals "
    "include their sampling error. Valence was not corrected."
)
UNCHECKED = "The intervals cover sampling error, and not the lexicon's own errors."
WORD_SHIFT = (
    "The difference in mean score was split exactly among the entries, and each entry's contribution into a change in "
    "its rate and a change in its mean score in context, as in a word shift (Gallagher et al. 2021). Their intervals, "
    "by the delta method, are not adjusted for the number of words."
)
TARGETS = (
    "Targets are the commonest nouns and names in {language} that are no opinion words, ranked by the size or the sign "
    "of their summed valence."
)
CLUSTERED = (
    "The 95% intervals are clustered by {column}: they use the leave-one-cluster-out jackknife, scaled to be unbiased "
    "for independent posts, with Satterthwaite degrees of freedom (Bell and McCaffrey 2002)."
)


def methods(found: AnyFound, study: Study) -> str:
    account, read = study.account, study.account.tally.read
    among = f" of {read:,}" * (account.counted < read)
    copies = "once in each group" if study.drop_duplicates else "as posts"
    parts = [
        f"We scored {account.counted:,}{among} posts with connote {version('connote')}, using {study.lexicon}.",
        f"Retweets and other duplicates were counted {copies}.",
        SCORE,
        (ONE_SIDED_VALENCE if study.classes.is_one_sided else VALENCE).format(**study.classes.names),
    ]
    parts += [f"{study.classes.title.capitalize()} was measured toward {study.toward}.", TOWARD] if study.toward else []
    if study.by:
        in_utc = " (in UTC)" * ("time" in account.tally.read_as and any(name in PERIODS for name in study.by))
        parts += [f"Posts were grouped by {_listed(list(study.by))}{in_utc}."]
    parts += [WORD_SHIFT] * isinstance(found, Compared)
    parts += [TARGETS.format(language=language_of(found.language).name), TOWARD] if isinstance(found, Ranked) else []
    parts += [
        CLUSTERED.format(column=account.cluster)
        if account.cluster
        else "The 95% intervals take the posts as independent, and use the t distribution."
    ]
    if isinstance(found, Measured):
        parts += ["Those of a group's shares are Wilson's, at the effective sample size."]
    parts += [CHECKED.format(labels=found.labels) if isinstance(found, Measured) and found.labels else UNCHECKED]
    return " ".join(parts)

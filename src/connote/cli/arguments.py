"""The commands and their options. Nothing heavy is imported here, so that help is instant."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from connote.keywords import LabellingKeywords
from connote.learn.config import OPTION_GROUPS
from connote.learn.methods import METHODS, MethodChoice, users_of
from connote.settings import Reading, Setting, Settings, default_settings

POSTS_HELP = "files, folders, archives or globs of posts; - for standard input"
LEXICON_HELP = "a lexicon file, a code such as en or de for a bundled one, or emotions; SET:NAME chooses from a set"
BY_HELP = "a column or JSON path; or day, week, month, quarter, year, file or language"
Parser = argparse.ArgumentParser


class _OneLineParser(Parser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _details(setting: Setting) -> dict[str, Any]:
    """For `add_argument`."""
    option = setting.option
    if setting.default is False:
        return {"help": option.help, "action": "store_true"}
    if option.choices:
        return {"help": option.help, "choices": option.choices}
    metavar = option.metavar or ("FILE" if option.holds else "N" if option.number else "TEXT")
    if option.repeatable:
        return {"help": f"{option.help}; repeatable", "metavar": metavar, "action": "append"}
    return {"help": option.help, "metavar": metavar, "type": option.number}


def _add_options(command: Parser, title: str, settings: Iterable[Setting]) -> None:
    group = command.add_argument_group(title)
    for setting in settings:
        group.add_argument(setting.flag, default=argparse.SUPPRESS, **_details(setting))


def _named(*names: str) -> list[Setting]:
    settings = default_settings(*OPTION_GROUPS)
    return [settings[name] for name in names]


def _add_learning(command: Parser) -> None:
    """The options that all methods share, and then each of the others under the methods that have it."""
    groups = defaultdict(list)
    for setting in default_settings(MethodChoice, Settings, *METHODS).values():
        users = users_of(setting.name)
        groups[f"--method {' or '.join(users)}" if 0 < len(users) < len(METHODS) else "learning"].append(setting)
    for title, settings in groups.items():
        _add_options(command, title, settings)


def _add_posts(command: Parser, nargs: str = "+") -> None:
    command.add_argument("posts", nargs=nargs, metavar="POSTS", help=POSTS_HELP)
    _add_options(command, "reading posts", Reading().items())


def _add_output(command: Parser) -> None:
    command.add_argument("-o", "--output", metavar="FILE", help="its extension picks the format (default: stdout)")


def _add_excerpts(command: Parser) -> None:
    command.add_argument("--no-excerpts", dest="excerpts", action="store_false", help="quote no post on the page")


def _add_report(command: Parser) -> None:
    command.add_argument("--report", metavar="FILE", help="also write a page to read in a browser")
    _add_excerpts(command)


def _add_scheduler(command: Parser) -> None:
    command.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _add_keep(command: Parser) -> None:
    command.add_argument("--keep", action="append", default=[], metavar="COLUMN", help="copy this column; repeatable")


def _add_json(command: Parser) -> None:
    command.add_argument("--json", action="store_true", help="print JSON")


def _add_loading(command: Parser) -> None:
    command.add_argument(
        "--language", metavar="CODE", help="the posts' language, whose lexicon or rules for a word list apply"
    )
    _add_options(command, "words to leave out", _named("ignore"))


class _Once(argparse.Action):
    """For an option that a user may well repeat, and whose first value would then be lost."""

    def __call__(self, parser: Parser, options: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        if getattr(options, self.dest) is not None:
            parser.error(f"{flag} can be given only once")
        setattr(options, self.dest, value)


def _add_target(command: Parser, *, with_column: bool = True) -> None:
    names = "count only what is said of one target: its names, with commas between them"
    command.add_argument("--target", action=_Once, metavar="WORDS", help=names)
    if with_column:
        command.add_argument("--target-column", metavar="NAME", help="the column that has each post's target")


def _add_groups(command: Parser) -> None:
    groups = "only these two groups, from A to B; a period, or a range such as 2024-01..2024-06, is one too"
    command.add_argument("--groups", action=_Once, metavar="A,B", help=groups)


def _add_finding(command: Parser) -> None:
    _add_output(command)
    _add_report(command)
    _add_scheduler(command)
    cluster = "posts that share this column may be alike; or none (default: the author column, if there is one)"
    command.add_argument("--cluster", action=_Once, metavar="COLUMN", help=cluster)
    command.add_argument("--drop-duplicates", action="store_true", help="count retweets and copies once in each group")
    _add_lexicon(command)
    _add_posts(command)


def _add_lexicon(command: Parser, *, is_repeatable: bool = False) -> None:
    about = f"{LEXICON_HELP}{'; repeatable' * is_repeatable} (default: each post's own language's)"
    command.add_argument("--lexicon", action="append" if is_repeatable else _Once, metavar="FILE", help=about)
    _add_loading(command)


def _build(command: Parser) -> None:
    _add_output(command)
    _add_report(command)
    _add_scheduler(command)
    command.add_argument("--state", metavar="DIR", help="keep what `connote update` needs in this folder")
    _add_learning(command)
    _add_posts(command)


def _sample(command: Parser) -> None:
    _add_output(command)
    command.add_argument("-n", type=int, default=200, metavar="N", help="how many posts (default: 200)")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="another one gives another sample")
    command.add_argument("--target", action=_Once, metavar="WORDS", help="draw only posts that name this target")
    _add_keep(command)
    _add_options(command, "language and labels", _named("language", "poles"))
    _add_posts(command)


def _score(command: Parser) -> None:
    _add_output(command)
    _add_scheduler(command)
    _add_lexicon(command, is_repeatable=True)
    command.add_argument("--text", action="append", metavar="TEXT", help="score this text in place of files")
    _add_keep(command)
    _add_target(command)
    _add_posts(command, nargs="*")


def _measure(command: Parser) -> None:
    command.add_argument("--by", action="append", default=[], metavar="COLUMN", help=f"{BY_HELP}; repeatable")
    _add_groups(command)
    checked = "a labelled random sample, by which the shares are corrected for the lexicon's mistakes"
    command.add_argument("--checked", action=_Once, metavar="FILE", help=checked)
    _add_target(command)
    _add_finding(command)


def _compare(command: Parser) -> None:
    command.add_argument("--by", action=_Once, required=True, metavar="COLUMN", help=BY_HELP)
    _add_groups(command)
    _add_finding(command)


def _targets(command: Parser) -> None:
    rank = "put the targets of one pole first, such as negative or positive (default: feeling, of either sign)"
    command.add_argument("--rank", metavar="POLE", default="feeling", help=rank)
    command.add_argument("--top", type=int, default=100, metavar="N", help="how many targets (default: 100)")
    _add_finding(command)


def _explain(command: Parser) -> None:
    command.add_argument("text", metavar="TEXT")
    _add_target(command, with_column=False)
    _add_lexicon(command, is_repeatable=True)
    _add_json(command)


def _evaluate_words(command: Parser) -> None:
    _add_json(command)
    command.add_argument("--rated", metavar="FILE", help="also compare the lexicon with these rated words")
    command.add_argument("--repeats", type=int, default=1, metavar="N", help="of the cross-validation (default: 1)")
    command.add_argument("--folds", type=int, default=10, metavar="N", help="(default: 10)")
    command.add_argument("--thorough", action="store_true", help="the paper's 10 x 10 folds with a full grid search")
    _add_learning(command)
    _add_posts(command)


def _evaluate_posts(command: Parser) -> None:
    _add_json(command)
    command.add_argument(
        "--lexicon", dest="lexicons", action="append", metavar="FILE", help=f"{LEXICON_HELP}; repeatable"
    )
    _add_loading(command)
    command.add_argument(
        "--protocol", choices=("as-used", "paper"), default="as-used", help="paper: fit a classifier too"
    )
    _add_options(command, "the paper's protocol", _named("seeds"))
    _add_posts(command)


def _export(command: Parser) -> None:
    command.add_argument("lexicon", metavar="LEXICON", help=LEXICON_HELP)
    command.add_argument("-o", "--output", metavar="FILE", required=True)
    command.add_argument("--format", choices=("vader", "afinn", "liwc", "sentiwordnet"), required=True)
    _add_loading(command)


def _review(command: Parser) -> None:
    command.add_argument("lexicon", metavar="LEXICON", help=LEXICON_HELP)
    kept = "the file in which to keep them (default: NAME.corrections.csv, beside the lexicon)"
    command.add_argument("--corrections", action=_Once, metavar="FILE", help=kept)
    command.add_argument("-o", "--output", metavar="FILE", help="also write the corrected lexicon, after every change")
    command.add_argument("--language", metavar="CODE", help="whose rules a bare word list follows")
    command.add_argument("--port", type=int, default=0, metavar="N", help="(default: any free one)")
    command.add_argument("--open", dest="opens", action="store_true", help="open the page in a browser")
    _add_excerpts(command)
    _add_posts(command, nargs="*")


def _update(command: Parser) -> None:
    command.add_argument("state", metavar="DIR", help="the folder that `build --state` made")
    command.add_argument("--refit", action="store_true", help="fit all the posts again, however few are new")
    _add_output(command)
    _add_report(command)
    _add_scheduler(command)
    _add_options(command, "learning", _named("corrections", "teacher", "teacher_labels"))
    _add_posts(command, nargs="*")


def _drift(command: Parser) -> None:
    _add_output(command)
    _add_report(command)
    command.add_argument("--by", choices=("day", "week", "month"), help="(default: as suits the dates)")
    command.add_argument("--false-discovery-rate", type=float, default=0.05, metavar="N", help="(default: 0.05)")
    _add_options(command, "labelling", _named("labels", *LabellingKeywords.__annotations__, "min_count"))
    _add_posts(command)


def _tag(command: Parser) -> None:
    _add_output(command)
    _add_options(command, "language", _named("language"))
    _add_posts(command)


def _command(parent: Any, name: str, summary: str, add_arguments: Callable[[Parser], None]) -> None:
    """It runs the function in commands.py that is named like `add_arguments`."""
    command = parent.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(run=add_arguments.__name__.removeprefix("_"))
    add_arguments(command)


def parser() -> Parser:
    top = _OneLineParser(
        "connote", description="Learn a sentiment lexicon from your own posts, and score text with it."
    )
    top.add_argument("--version", action="store_true", help="show the version")
    commands = top.add_subparsers(metavar="COMMAND")
    _command(commands, "build", "learn a lexicon from posts", _build)
    _command(commands, "review", "serve a lexicon's page, to correct it and see what that does", _review)
    _command(commands, "sample", "draw posts for you to label", _sample)
    _command(commands, "score", "score posts with a lexicon", _score)
    _command(commands, "explain", "show the entries and shifters behind a score", _explain)
    _command(commands, "measure", "give the mean valence and shares by group and period, with intervals", _measure)
    _command(commands, "compare", "show the words behind the difference between two groups or periods", _compare)
    _command(commands, "targets", "find the things that posts have feelings about", _targets)
    evaluate = commands.add_parser("evaluate", help="measure a method on words, or lexicons on posts")
    kinds = evaluate.add_subparsers(metavar="KIND", required=True)
    _command(kinds, "words", "cross-validate a method on the seed's words", _evaluate_words)
    _command(kinds, "posts", "measure lexicons on labelled posts", _evaluate_posts)
    _command(commands, "export", "write a lexicon in another tool's format", _export)
    _command(commands, "update", "add posts to an earlier build", _update)
    _command(commands, "drift", "find the words that are new, and those whose orientation moved", _drift)
    _command(commands, "tag", "tokenize posts and tag their parts of speech", _tag)
    return top

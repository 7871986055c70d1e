"""The commands and their options. Nothing heavy is imported here, so that help is instant."""

import argparse
from collections.abc import Collection
from dataclasses import fields
from typing import Any, NoReturn

from connote.settings import Options, Reading, Settings

POSTS_HELP = "files, folders, archives or globs of posts; - for standard input"
LEXICON_HELP = "a lexicon file, or en or ru for a bundled one"
LABELLING = ("labels", "language", "seeds", "transfer_from", "threshold", "ignore", "score_identities")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _add_options(
    parser: argparse.ArgumentParser, title: str, options: type[Options], only: Collection[str] = ()
) -> None:
    group = parser.add_argument_group(title)
    for spec in fields(options):
        if only and spec.name not in only:
            continue
        details: dict[str, Any] = {
            k: v for k, v in spec.metadata.items() if k in ("help", "choices", "type", "metavar")
        }
        if spec.default is False:
            details["action"] = "store_true"
        elif spec.metadata.get("many"):
            details |= {"action": "append", "help": details["help"] + "; repeatable"}
        elif "choices" not in details:
            details.setdefault("metavar", "N" if "type" in details else "TEXT")
        group.add_argument("--" + spec.name.replace("_", "-"), default=argparse.SUPPRESS, **details)


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="connote", description="Learn a sentiment lexicon from your own posts, and score text with it.")
    top.add_argument("--version", action="store_true", help="show the version")
    commands = top.add_subparsers(metavar="COMMAND")

    def command(parent: Any, name: str, summary: str, run: str = "") -> argparse.ArgumentParser:
        added: argparse.ArgumentParser = parent.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(run=run or name)
        return added

    build = command(commands, "build", "learn a lexicon from posts")
    score = command(commands, "score", "score posts with a lexicon")
    explain = command(commands, "explain", "show the entries and rules behind a score")
    evaluate = commands.add_parser("evaluate", help="measure a method on words, or lexicons on posts")
    kinds = evaluate.add_subparsers(metavar="KIND", required=True)
    words = command(kinds, "words", "cross-validate a method on the seed's words", "evaluate_words")
    posts = command(kinds, "posts", "measure lexicons on labelled posts", "evaluate_posts")
    export = command(commands, "export", "write a lexicon in another tool's format")
    update = command(commands, "update", "add posts to an earlier build")
    drift = command(commands, "drift", "find the words that are new, and those whose orientation moved")
    tag = command(commands, "tag", "tokenize posts and tag their parts of speech")

    update.add_argument("state", metavar="DIR", help="the folder that `build --state` made")
    for reader in (build, score, words, posts, update, drift, tag):
        reader.add_argument("posts", nargs="*" if reader is score else "+", metavar="POSTS", help=POSTS_HELP)
    for writer in (build, score, update, drift, tag):
        writer.add_argument("-o", "--output", metavar="FILE", help="its extension picks the format (default: stdout)")
    for reporter in (build, update, drift):
        reporter.add_argument("--report", metavar="FILE", help="also write a page to read in a browser")
    for spreader in (build, score, update):
        spreader.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    for scorer in (score, explain):
        scorer.add_argument("--lexicon", metavar="FILE", help=f"{LEXICON_HELP} (default: en)")
    for loader in (score, explain, posts, export):
        loader.add_argument(
            "--language", metavar="CODE", help="whose negators and other rules a bare word list follows"
        )
        _add_options(loader, "words to leave out", Settings, ["ignore"])
    for printer in (words, posts, explain):
        printer.add_argument("--json", action="store_true", help="print JSON")

    build.add_argument("--state", metavar="DIR", help="keep what `connote update` needs in this folder")
    score.add_argument("--text", action="append", metavar="TEXT", help="score this text in place of files")
    score.add_argument("--keep", action="append", default=[], metavar="COLUMN", help="copy this column; repeatable")
    explain.add_argument("text", metavar="TEXT")
    words.add_argument("--rated", metavar="FILE", help="also compare the lexicon with these rated words")
    words.add_argument("--repeats", type=int, default=1, metavar="N", help="of the cross-validation (default: 1)")
    words.add_argument("--folds", type=int, default=10, metavar="N", help="(default: 10)")
    words.add_argument("--thorough", action="store_true", help="the paper's 10 x 10 folds with a full grid search")
    posts.add_argument(
        "--lexicon", dest="lexicons", action="append", metavar="FILE", help=f"{LEXICON_HELP}; repeatable"
    )
    posts.add_argument(
        "--protocol", choices=("as-used", "paper"), default="as-used", help="paper: fit a classifier too"
    )
    export.add_argument("lexicon", metavar="LEXICON", help=LEXICON_HELP)
    export.add_argument("-o", "--output", metavar="FILE", required=True)
    export.add_argument("--format", choices=("vader", "afinn", "liwc", "sentiwordnet"), required=True)
    drift.add_argument("--by", choices=("day", "week", "month"), help="(default: as suits the dates)")
    drift.add_argument("--false-discovery-rate", type=float, default=0.05, metavar="N", help="(default: 0.05)")

    for learner in (build, words):
        _add_options(learner, "learning", Settings)
    _add_options(posts, "the paper's protocol", Settings, ["seeds"])
    _add_options(update, "learning", Settings, ["corrections"])
    _add_options(drift, "labelling", Settings, [*LABELLING, "keep_duplicates", "min_count"])
    _add_options(tag, "language", Settings, ["language"])
    for reader in (build, score, words, posts, update, drift, tag):
        _add_options(reader, "reading posts", Reading)
    return top

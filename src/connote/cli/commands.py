"""One function for each command: check the outputs, call the API, and show the result."""

import json as json_module
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import connote
from connote.cli import display
from connote.errors import ConnoteError
from connote.io.sources import Source, paths_of, sources_in, sources_of
from connote.io.tally import Tally, listed_counts
from connote.io.writing import format_of, write_frames
from connote.learn.config import OPTION_GROUPS
from connote.lexicon.sets import members_of
from connote.lexicon.storage import card_path, file_of
from connote.runtime.files import check_output
from connote.settings import Reading, Settings


def _sources(paths: list[str]) -> list[Source]:
    return list({source.name: source for source in sources_in(paths)}.values())


def _check_outputs(output: str | None, others: list[Any], sources: list[Source], inputs: Sequence[Any] = ()) -> None:
    """Before any work: each output can be written, and is neither an input nor another output."""
    if output not in (None, "-"):
        format_of(output, "csv")
    outputs = [path for path in (output, *others) if path not in (None, "-")]
    for path in outputs:
        check_output(path, [*paths_of(sources), *filter(None, inputs)])
    if len({os.path.realpath(path) for path in outputs}) < len(outputs):
        raise ConnoteError("two outputs would go to one file; give each its own name")


def _named_files(options: dict[str, Any]) -> list[Any]:
    return [path for group in OPTION_GROUPS for setting in group.among(options).items() for path in setting.paths()]


def _check_lexicon_outputs(output: str | None, sources: list[Source], options: dict[str, Any]) -> None:
    card = card_path(output) if output not in (None, "-") and not os.path.isdir(output) else None
    _check_outputs(output, [card, options["report"]], sources, _named_files(options))


def _print_json(result: Any) -> None:
    print(json_module.dumps(json_module.loads(json_module.dumps(result), parse_constant=lambda _: None), indent=2))


def build(posts: list[str], output: str | None, **options: Any) -> None:
    sources = _sources(posts)
    _check_lexicon_outputs(output, sources, options)
    lexicon = connote.build(sources, **options)
    lexicon.save(output or "-")
    display.built(lexicon, output, options["report"])


def update(state: str, posts: list[str], output: str | None, **options: Any) -> None:
    sources = _sources(posts)
    _check_lexicon_outputs(output, sources, options)
    lexicon = connote.update(state, sources or None, **options)
    lexicon.save(output or "-")
    display.built(lexicon, output, options["report"])
    display.changes(lexicon)


def review(lexicon: str, posts: list[str], opens: bool, **options: Any) -> None:
    with connote.review(lexicon, _sources(posts) if posts else None, **options) as served:
        display.say(f"Corrections are saved in {served.corrections} as you make them. Ctrl-C stops. The page is at")
        print(served.url, flush=True)
        if opens:
            import webbrowser

            webbrowser.open(served.url)
        with suppress(KeyboardInterrupt):
            served.wait()


def sample(posts: list[str], output: str | None, **options: Any) -> None:
    sources, to_file = _sources(posts), output not in (None, "-")
    _check_outputs(output, [], sources)
    drawn = connote.sample(sources, output=output if to_file else None, **options)
    if not to_file:
        write_frames([drawn], None)
    display.say(f"Drew {len(drawn):,} posts" + f" into {output}" * to_file + ".")
    classes = Settings(poles=options.get("poles")).classes
    display.say(
        f"Give each a label ({', '.join(classes.post_labels)}), and pass the file to `build` "
        "beside the posts, or to `measure` as --checked."
    )


def _one_or_all(lexicons: list[str] | None) -> Any:
    distinct = list(dict.fromkeys(lexicons or ()))
    return distinct if distinct[1:] else next(iter(distinct), None)


def score(
    posts: list[str],
    text: list[str] | None,
    output: str | None,
    lexicon: list[str] | None,
    language: str | None,
    ignore: Sequence[str] = (),
    **options: Any,
) -> None:
    if bool(posts) == bool(text):
        raise ConnoteError("give either files of posts or --text")
    sources = _sources(posts) if posts else sources_of(iter(text or ()))
    _check_outputs(output, [], sources, [*map(file_of, lexicon or ()), *ignore])
    tally = connote.load(_one_or_all(lexicon), language=language, ignore=ignore).score_to(sources, output, **options)
    if posts:
        display.tallied("scored", tally)


def explain(text: str, json: bool, target: str | None, lexicon: list[str] | None, **loading: Any) -> None:
    found = connote.load(_one_or_all(lexicon), **loading).explain(text, target=target)
    is_set = isinstance(found, dict)
    if json:
        _print_json({name: each.as_dict() for name, each in found.items()} if is_set else found.as_dict())
    elif is_set:
        display.explained_by_each(found)
    else:
        display.explained(found)


def _find(call: Callable[..., Any], posts: list[str], output: str | None, options: dict[str, Any]) -> None:
    from connote.api.results import difference_path

    sources, to_file = _sources(posts), output not in (None, "-")
    beside = difference_path(output) if output and to_file and options.get("by") and call is connote.measure else None
    inputs = [file_of(options["lexicon"]), options.get("checked"), *options.get("ignore", ())]
    _check_outputs(output, [options["report"], beside], sources, inputs)
    found = call(sources, **options)
    written = found.save(output) if to_file else []
    if not to_file:
        write_frames([found.table], None)
    display.found(found, [*written, *filter(None, [options["report"]])])


def measure(posts: list[str], output: str | None, **options: Any) -> None:
    _find(connote.measure, posts, output, options)


def compare(posts: list[str], output: str | None, **options: Any) -> None:
    _find(connote.compare, posts, output, options)


def targets(posts: list[str], output: str | None, **options: Any) -> None:
    _find(connote.targets, posts, output, options)


def _show_evaluation(result: dict[str, Any], kind: str, json: bool) -> None:
    from connote.cli import tables

    (_print_json if json else getattr(tables, kind))(result)
    display.read_as(result["read_as"])
    display.notes(result["notes"])


def evaluate_words(posts: list[str], json: bool, **options: Any) -> None:
    _show_evaluation(connote.evaluate_words(_sources(posts), **options), "words", json)


def evaluate_posts(posts: list[str], json: bool, **options: Any) -> None:
    result = connote.evaluate_posts(_sources(posts), **options)
    _show_evaluation(result, "categories" if "categories" in result else "posts", json)


def export(lexicon: str, output: str, format: str, **loading: Any) -> None:
    check_output(output, [file_of(lexicon), card_path(file_of(lexicon))])
    loaded = connote.load(lexicon, **loading)
    left_out = loaded.export(output, format)
    size = sum(map(len, members_of(loaded, "").values())) if format == "liwc" else len(loaded)
    display.say(f"Exported {size - sum(left_out.values()):,} of {size:,} entries to {output}.")
    if left_out:
        display.say(f"Left out: {listed_counts(left_out)}.")
    display.say("The format has no place for shifters, so the other tool applies its own rules.")


def drift(posts: list[str], output: str | None, **options: Any) -> None:
    from connote.analysis.drift import new_words_path

    sources, to_file = _sources(posts), output not in (None, "-")
    others = [options["report"], new_words_path(output) if output and to_file else None]
    _check_outputs(output, others, sources, _named_files(options))
    found = connote.drift(sources, **options)
    if output and to_file:
        display.drifted(found, found.save(output))
    else:
        write_frames([found.moved], None)
        display.drifted(found, None)


def tag(posts: list[str], output: str | None, language: str | None = None, **reading: Any) -> None:
    from connote.api.loading import tag_frames

    sources, tally = _sources(posts), Tally()
    _check_outputs(output, [], sources)
    write_frames(tag_frames(sources, language, Reading(**reading), tally), output, default="jsonl")
    display.tallied("tagged", tally)

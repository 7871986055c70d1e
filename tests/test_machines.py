"""Forks, containers, odd paths and old consoles."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import connote
from connote.runtime import compiler
from connote.runtime.threads import thread_count

FORKING = """
import multiprocessing, sys, warnings
import pandas, connote
from connote.sklearn import LexiconFeatures

english, russian = connote.load(), connote.load("ru")
english.score(["polars has started its threads"] * 9)

def work(path):
    posts = pandas.DataFrame({"text": ["good", "bad"]}, index=[5, 3])
    with warnings.catch_warnings(record=True) as caught:
        english.score(["el tren llega tarde y no es la primera vez, pero voy con mi hermano"])
    try:
        english.score("absent.csv")
    except connote.ConnoteError as error:
        refusal = str(error)
    return (
        english.score_text("I like it, cafe\\u0301"),
        russian.score_text("отличнейшие плацкартики"),
        connote.load({"good*": 2}).score_text("goodness"),
        english.explain("not bad"),
        english.score(iter(["good", "bad"])).rows(),
        english.score(posts)["score"].to_dict(),
        english.score(path).rows(),
        english.score(path).select("score").to_pandas().to_dict(),
        LexiconFeatures(english).fit_transform(["good"]).tolist(),
        ("Good" in english, repr(english), [warning.category for warning in caught], refusal),
    )

with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(work, sys.argv[1:]) == work(sys.argv[1])
    assert pool.map(english.score_text, ["good", "bad"]) == list(map(english.score_text, ["good", "bad"]))
    returned, local = pool.apply(english.score, [["good"]]), english.score(["good"])
    assert type(returned) is type(local) and returned.equals(local)
"""
IMPORTING_LATE = """
import multiprocessing, polars

def work():
    import connote
    english = connote.load("en")
    assert {english.score_text("I like it").label for _ in range(200)} == {"positive"}  # which needs the tagger
    return connote.load({"good": 2}).score(["good"])["score"].to_list()

polars.DataFrame({"a": [2, 1]}).sort("a")
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(work) == [2]
"""


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=os.environ | environment, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("code", [FORKING, IMPORTING_LATE], ids=["loaded before", "imported after"])
def test_a_forked_worker_gets_the_same_results(code, rail_posts):
    python(code, rail_posts)


def test_the_number_of_threads(monkeypatch):
    monkeypatch.delenv("CONNOTE_THREADS", raising=False)
    default = thread_count()
    for value, expected in (("auto", default), ("", default), (" 3", 3)):
        monkeypatch.setenv("CONNOTE_THREADS", value)
        assert thread_count() == expected
    monkeypatch.setenv("CONNOTE_THREADS", "many")
    with pytest.raises(connote.ConnoteError, match="CONNOTE_THREADS is 'many'"):
        connote.load().score(["good"])


def test_a_path_with_brackets_and_nowhere_to_keep_compiled_code(tmp_path):
    package = tmp_path / "env [1]" / "connote"
    shutil.copytree(Path(connote.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file where a folder is wanted stops root too, unlike a mode.
    for folder in [*package.glob("**/"), tmp_path]:
        (folder / "__pycache__").touch()
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "__pycache__"))
    code = """
import connote, polars
from connote.text.languages import RUSSIAN
print(connote.__file__, len(connote.load("ru")) > 0, RUSSIAN.normalised(polars.Series(["дни"]))[0] == "день")
from connote.runtime.hashing import Index
Index(polars.int_range(1, 100_000, eager=True).to_numpy())  # too much to interpret
"""
    done = python(code, PYTHONPATH=str(package.parent), NUMBA_OPT="0", **nowhere)
    assert done.stdout.decode().strip() == f"{package / '__init__.py'} True True"
    assert b"until NUMBA_CACHE_DIR names a writable folder" in done.stderr


def test_code_that_another_install_compiled_is_not_opened(tmp_path, monkeypatch):
    (source := tmp_path / "small.py").write_text("def one():\n    return 1\n")
    for installed_at in (1, 2):
        monkeypatch.setattr(compiler, "INSTALLED_AT", installed_at)
        monkeypatch.delitem(sys.modules, "small", raising=False)
        monkeypatch.syspath_prepend(source.parent)
        assert compiler.dispatcher_of(importlib.import_module("small").one, is_entry=True)() == 1
        indexes = list(tmp_path.rglob("*.nbi"))
        assert len(indexes) == installed_at
        for index in indexes:
            index.write_bytes(b"of a version whose types are gone")


def test_a_console_that_lacks_a_posts_characters():
    code = "import sys; from connote.cli.main import main; sys.exit(main(['explain', 'love \\U0001f600']))"
    assert b"love \\U0001f600" in python(code, PYTHONIOENCODING="cp1252").stdout

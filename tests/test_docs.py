import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PLACES = ("*.md", "docs/**/*.md", "benchmarks/*.md", "examples/*.md", "training/*.md", "src/connote/data/*.md")
PAGES = [page for place in PLACES for page in sorted(ROOT.glob(place))]
PLAIN_COMMAND = r"connote [^|<>$*#;&]*"


def examples(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def in_a_process(*command):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_run(page, run, tmp_path, monkeypatch):
    """Starting Python takes longer than most of them, so only the README's and those that need a shell do."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    for kind, code in examples(page):
        if kind == "python" and page.name == "README.md":
            in_a_process(sys.executable, "-c", code)
        elif kind == "python":
            exec(code, {"__name__": __name__})
        for line in code.splitlines() if kind == "sh" else ():
            if re.fullmatch(PLAIN_COMMAND, line):
                status, _, err = run(*shlex.split(line)[1:])
                assert status == 0, err
            else:
                in_a_process("bash", "-ec", line)


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, folder, page=None):
    path, _, anchor = link.partition("#")
    target = folder / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)\s]+)", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not resolves(link, page.parent, page)] == []


def test_the_pages_that_the_code_names_exist():
    files = [file for kind in ("py", "html", "js", "toml") for file in (ROOT / "src").rglob(f"*.{kind}")]
    named = r"\b(?:docs|benchmarks|training)/[\w/]+\.md(?:#[\w-]+)?"
    links = [(file.name, link) for file in files for link in re.findall(named, file.read_text("utf-8"))]
    assert links
    assert [(name, link) for name, link in links if not resolves(link, ROOT)] == []


def test_the_api_reference_is_what_the_docstrings_give():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run `python docs/make_reference.py`"

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "training" / "README.md"]
PLAIN_COMMAND = r"connote [^|<>$*#;&]*"


def examples(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def in_a_process(*command):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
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


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([\w./-]+)", page.read_text("utf-8"))]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []

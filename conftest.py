"""The docstrings' examples write files and name the example posts, so each runs in a folder of its own."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def folder_for_examples(request):
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        (folder / "examples").symlink_to(Path(__file__).parent / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)


# It needs PyTorch, which `make teacher-check` installs.
collect_ignore = ["src/connote/learn/teacher/transformer.py"]

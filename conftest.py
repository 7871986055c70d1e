"""What the tests and the docstrings' examples share."""

import gc
from pathlib import Path

import pytest

from connote.learn import split
from connote.learn.blend import classifier

CENTRES, FEW_CENTRES = classifier.CENTRES, 300
FOLDS, FEW_FOLDS = split.FOLDS, 2
gc.set_threshold(200_000)  # as the command does


@pytest.fixture(autouse=True, scope="session")
def quick_builds():
    """The word classifier and the folds take most of a small build's time. The tests of quality have the real ones."""
    classifier.CENTRES, split.FOLDS = FEW_CENTRES, FEW_FOLDS


@pytest.fixture
def real_builds(monkeypatch):
    monkeypatch.setattr(classifier, "CENTRES", CENTRES)
    monkeypatch.setattr(split, "FOLDS", FOLDS)


@pytest.fixture(autouse=True)
def folder_for_examples(request):
    """They write files and name the example posts, so each runs in a folder of its own."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        (folder / "examples").symlink_to(Path(__file__).parent / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)


# It needs PyTorch, which `make teacher-check` installs.
collect_ignore = ["src/connote/learn/teacher/transformer.py"]

"""What the tests and the docstrings' examples share."""

from pathlib import Path

import pytest

from connote.learn.blend import classifier

CENTRES, FEW_CENTRES = classifier.CENTRES, 300


@pytest.fixture(autouse=True, scope="session")
def small_classifier():
    """Its size sets a third of a small build's time. The README and the tests of quality have the real one."""
    classifier.CENTRES = FEW_CENTRES


@pytest.fixture
def real_classifier(monkeypatch):
    monkeypatch.setattr(classifier, "CENTRES", CENTRES)


@pytest.fixture(autouse=True)
def folder_for_examples(request):
    """They write files and name the example posts, so each runs in a folder of its own."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        (folder / "examples").symlink_to(Path(__file__).parent / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)


# It needs PyTorch, which `make teacher-check` installs.
collect_ignore = ["src/connote/learn/teacher/transformer.py"]

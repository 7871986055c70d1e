from pathlib import Path

import pytest

import connote
from connote.cli.main import main

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def rail_posts():
    return ROOT / "examples" / "rail_posts.csv"


@pytest.fixture(scope="session")
def rail_lexicon(rail_posts):
    return connote.build(rail_posts)


@pytest.fixture
def run(capsysbinary):
    """Run the command in this process. Returns its exit status, standard output and standard error."""

    def command(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsysbinary.readouterr()
        return status, out.decode(), err.decode()

    return command

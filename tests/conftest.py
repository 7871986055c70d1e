from pathlib import Path

import pytest

import connote
from connote.cli.main import main
from connote.learn.config import Config
from connote.pipeline import read_and_prepare

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "data" / "cases"


@pytest.fixture(scope="session")
def rail_posts():
    return ROOT / "examples" / "rail_posts.csv"


@pytest.fixture(scope="session")
def rail_lexicon(rail_posts):
    return connote.build(rail_posts)


@pytest.fixture(scope="session")
def prepare():
    """Posts as a method gets them."""
    return lambda posts, **options: read_and_prepare(posts, Config.of(options), needs_seed=False)


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(data, name="posts.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return write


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

"""Past a limit, input is refused quickly and in little memory. Under it, time is linear."""

import gzip
import json
import subprocess
import sys
import time
import zipfile

import pytest

import connote
from conftest import CASES
from connote import ConnoteError
from connote.io import workbooks
from connote.io.tally import DEEPEST_JSON, LONGEST_POST, MB

CAPPED = """
import json, resource, sys
import connote
connote.read(["loaded before the cap is set"])
used = int(next(line for line in open("/proc/self/status") if line.startswith("VmData")).split()[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (used + (1 << 30),) * 2)
for path in sys.argv[1:]:
    try:
        print(len(connote.read(path)))
    except connote.ConnoteError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_endless_input_is_refused_under_a_memory_cap(tmp_path):
    two_gigabytes = gzip.compress(b"a" * 8 * MB) * 256
    starts = {"csv": b"text\n", "txt": b"", "jsonl": b'{"text": "', "json": b'[\n"'}
    for kind, start in starts.items():
        (tmp_path / f"a.{kind}.gz").write_bytes(gzip.compress(start) + two_gigabytes)
    done = subprocess.run([sys.executable, "-c", CAPPED, *tmp_path.iterdir()], capture_output=True, text=True)
    assert done.stdout.count("over the limit") == len(starts), done.stdout + done.stderr


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "LARGEST_DOCUMENT", MB)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2 * MB)
    with pytest.raises(ConnoteError, match="over the limit"):
        connote.read(tmp_path / "a.xlsx")


@pytest.mark.parametrize(("name", "corner"), [("both", "1,048,576 and column XFD"), ("mid", "100,000 and column ZZ")])
def test_a_workbook_with_a_distant_cell_is_refused(name, corner):
    with pytest.raises(ConnoteError, match=f"row {corner}; delete the stray"):
        connote.read(CASES / "posts" / f"far_{name}.xlsx")


def test_the_longest_post():
    assert len(connote.read(["a" * LONGEST_POST])) == 1
    with pytest.raises(ConnoteError, match="row 1 is over the limit of 5 MB"):
        connote.read(["a", "a" * (LONGEST_POST + 1)])


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_the_deepest_json(name, tmp_path):
    def nested(depth):
        record = f'{{"text": {json.dumps("[" * 999)}, "x": {"[" * (depth - 1)}{"]" * (depth - 1)}}}\n'
        (tmp_path / name).write_text(record)
        return tmp_path / name

    assert len(connote.read(nested(DEEPEST_JSON))) == 1
    for depth in (DEEPEST_JSON + 1, 100_000):
        with pytest.raises(ConnoteError, match="deeper than the limit"):
            connote.read(nested(depth))


@pytest.mark.parametrize("unit", ["😀", "<a ", "[a](/", "&amp;", ',"a', '"', "a "])
def test_a_long_post_takes_linear_time(unit, tmp_path):
    lexicon = connote.load("en")
    lexicon.score(["compiled before the clock starts"])
    (tmp_path / "a.csv").write_text(f"text\n{unit * 100_000}\n", encoding="utf-8")
    start = time.process_time()
    assert len(lexicon.score(tmp_path / "a.csv")) == 1
    assert time.process_time() - start < 2

"""Output is whole or absent, and text stays text in a spreadsheet."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import connote
from connote import ConnoteError
from connote.io.writing import FORMATS, write_frames

RISKY = ["=)", "-_-", "+1", "@x", "'=)", "''-", " =1", "\t=1", "{=1}", "'tis", "-1.5", "NA", 'a,"b"\r\nc', "_x000D_"]
FRAME = pl.DataFrame({"text": ["good"]})
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and limits")


@pytest.mark.parametrize("kind", FORMATS)
def test_text_comes_back_exactly(kind, tmp_path):
    frame = pl.DataFrame({"id": [1763500000000000001 + k for k in range(len(RISKY))], "text": RISKY})
    write_frames([frame[:3], frame[3:]], path := tmp_path / f"out.{kind}")
    scores = connote.load("en").score(path, keep=["text"])
    assert scores.select(pl.col("id").cast(pl.Int64), "text").rows() == frame.rows()


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(RISKY)])
def test_no_cell_starts_a_formula(dtype, tmp_path):
    write_frames([pl.DataFrame({"=name": pl.Series(RISKY, dtype=dtype)})], tmp_path / "out.csv")
    cells = pl.read_csv(tmp_path / "out.csv", has_header=False).to_series()
    assert cells.filter(cells.str.contains(r"^\s*[-=+@]")).to_list() == ["-1.5"]


@pytest.mark.parametrize("kind", FORMATS)
def test_any_column_can_be_kept(kind, tmp_path):
    kept = {"tags": [["a"]], "user": [{"a": 1}], "at": [datetime.now(UTC)], "wait": [timedelta(1)], "x": [float("nan")]}
    connote.load("en").score_to(FRAME.with_columns(pl.DataFrame(kept)), tmp_path / f"out.{kind}", keep=list(kept))
    assert os.listdir(tmp_path) == [f"out.{kind}"]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("stop", [KeyboardInterrupt, ConnoteError])
def test_a_failure_leaves_the_old_file(kind, stop, tmp_path):
    def frames():
        yield FRAME
        raise stop

    (path := tmp_path / f"out.{kind}").write_text("old")
    with pytest.raises(stop):
        write_frames(frames(), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@posix
def test_a_full_disk_leaves_the_old_file(tmp_path):
    script = """
import resource, sys, polars as pl, fastexcel, xlsxwriter
from connote.io.writing import write_frames, ConnoteError
frame = pl.select(n=pl.int_range(20_000).hash())
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
for path in sys.argv[1:]:
    try:
        write_frames([frame], path)
    except ConnoteError as error:
        print(error)
"""
    paths = [tmp_path / f"out.{kind}" for kind in FORMATS]
    for path in paths:
        path.write_text("old")
    done = subprocess.run([sys.executable, "-B", "-c", script, *paths], capture_output=True, text=True)
    assert done.stdout.count("could not be written") == len(paths), done.stderr
    assert done.stderr == ""
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"] * len(paths)


@posix
def test_what_a_killed_writer_left_is_removed_and_a_live_one_is_spared(tmp_path):
    script = (
        "import sys; from connote.runtime.files import atomic\nwith atomic(sys.argv[1]): print(flush=True); input()"
    )
    (tmp_path / ".other.0123abcd.tmp").touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "slow.csv"], **pipes) as writer:
        writer.stdout.readline()
        write_frames([FRAME], tmp_path / "out.csv")
        assert len(list(tmp_path.glob(".slow.csv.*"))) == 1
        writer.kill()
    write_frames([FRAME], tmp_path / "out.csv")
    assert sorted(os.listdir(tmp_path)) == [".other.0123abcd.tmp", "out.csv"]


@posix
def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "connote", "score", "--text", "good"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == 141
    assert "pipe" not in done.stderr.lower()


@posix
def test_a_link_and_its_targets_permissions_stay(tmp_path):
    (target := tmp_path / "target.csv").touch()
    target.chmod(0o660)
    (link := tmp_path / "link.csv").symlink_to(target)
    write_frames([FRAME], link)
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "text\ngood\n", 0o660)


@pytest.mark.parametrize(
    ("output", "message"),
    [("in.csv", "also an input"), ("same.csv", "also an input"), ("no/out.csv", "does not exist"), ("a.pdf", "format")],
)
def test_outputs_that_are_refused(output, message, tmp_path, run):
    (posts := tmp_path / "in.csv").write_text("text\ngood\n")
    os.link(posts, tmp_path / "same.csv")
    status, _, error = run("score", posts, "-o", tmp_path / output)
    assert (status, message in error, posts.read_text()) == (1, True, "text\ngood\n")


def test_a_cell_too_long_for_a_workbook_is_not_cut(tmp_path):
    with pytest.raises(ConnoteError, match="32,767 characters"):
        write_frames([pl.DataFrame({"text": ["a" * 40_000]})], tmp_path / "out.xlsx")

import gzip
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager

import polars as pl
import pytest
from test_state import files_of, write_inputs

import connote
from connote.corpus import arrange
from connote.errors import ConnoteError
from connote.io import mapping
from connote.io.columns import Request
from connote.io.objects import ROWS
from connote.io.sources import sources_of
from connote.io.tally import Tally
from connote.settings import Reading

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# The first worker to finish a batch while the file `fuse` exists is killed, with its result unsent.
PRELOAD = """
import contextlib, os, signal
from distributed import WorkerPlugin

class Fuse(WorkerPlugin):
    def transition(self, key, start, finish, **_):
        if "run" in str(key) and (start, finish) == ("executing", "memory"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink("fuse")
                os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(plugin=Fuse())
"""


@contextmanager
def dask(folder, *arguments):
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def scheduler_in(folder):
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", "address.json") as process:
        file, deadline = folder / "address.json", time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"], process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a scheduler with two worker processes, and the path of their fuse."""
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "preload.py").write_text(PRELOAD)
    options = ["--nworkers", "2", "--nthreads", "1", "--preload", "preload.py"]
    with scheduler_in(folder) as (address, _), dask(folder, "worker", address, *options):
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, folder / "fuse"


@pytest.fixture
def posts(rail_posts, tmp_path, monkeypatch):
    """Files of several formats, by a path that means something else in the workers' folder."""
    monkeypatch.chdir(tmp_path)
    os.mkdir("posts")
    a, b, c, d = pl.read_csv(rail_posts).iter_slices(250)
    a.write_csv("posts/a.csv"), b.write_parquet("posts/b.parquet"), c.write_ndjson("posts/c.jsonl")
    with zipfile.ZipFile("posts/e.zip", "w") as archive:
        archive.writestr("e.csv", a.head(9).write_csv())
    d.write_csv("posts/d.tsv", separator="\t"), d.clear().write_csv("posts/empty.csv")
    return "posts"


@pytest.mark.parametrize("command", ["build", "score"])
def test_the_output_is_the_local_one_though_a_worker_is_killed(command, cluster, posts, run, rail_posts, tmp_path):
    address, fuse = cluster
    options = ["--seeds", write_inputs(tmp_path, rail_posts)[2]] * (command == "build")
    assert run(command, posts, *options, "-o", "local.tsv")[0] == 0
    fuse.touch()
    assert run(command, posts, *options, "-o", "spread.tsv", "--scheduler", address)[0] == 0
    assert not fuse.exists()
    for local in tmp_path.glob("local.*"):
        assert local.read_bytes() == local.with_name(local.name.replace("local", "spread")).read_bytes()


def test_workers_arrange_a_corpus_if_they_share_a_folder(cluster, posts, rail_posts, tmp_path, monkeypatch):
    for name, size in (("RUN_TOKENS", 4000), ("BLOCK_TOKENS", 4000), ("PARTITION_POSTS", 300)):
        monkeypatch.setattr(arrange, name, size)
    monkeypatch.setattr(tempfile, "tempdir", str(shared := tmp_path / "shared"))
    shared.mkdir()
    seeds = write_inputs(tmp_path, rail_posts)[2]
    local = connote.build(posts, seeds=seeds, state="local")

    with distributed.Client(cluster[0], set_as_default=False) as client:
        with distributed.get_task_stream(client) as stream:
            spread = connote.build(posts, seeds=seeds, state="spread", scheduler=client)
        assert len(stream.data) > 50 and not any(shared.iterdir())
        assert spread.table.equals(local.table) and spread.card == local.card
        assert files_of(tmp_path / "spread/parts") == files_of(tmp_path / "local/parts")
        assert connote.update("spread", "posts/a.csv", scheduler=client).table.equals(local.table)

        monkeypatch.setattr(client, "run", lambda *_: {"a worker": False})
        with distributed.get_task_stream(client) as stream:
            assert connote.build(posts, seeds=seeds, scheduler=client).table.equals(local.table)
        assert len(stream.data) < 20


@pytest.mark.parametrize(
    "arguments",
    ["measure --by month --checked posts/a.csv", "compare --by label --groups positive --drop-duplicates", "targets"],
)
def test_findings_are_the_local_ones(arguments, cluster, posts, run):
    command, *options = arguments.split()
    local = run(command, posts, *options)
    assert local[0] == 0 and run(command, posts, *options, "--scheduler", cluster[0])[:2] == local[:2]


def test_a_client_scores_a_table(cluster):
    with distributed.Client(cluster[0], set_as_default=False) as client:
        scores = connote.load({"good": "positive", "bad": "negative"}).score(["good", None, "bad"], scheduler=client)
        assert scores["score"].to_list() == [1.5, 0, -1.5]
        assert client.status == "running"


def test_a_parquet_file_is_shared_out_in_the_local_batches(cluster, tmp_path):
    rows = mapping.ROWS_A_TASK + ROWS + 5
    pl.select(text="post " + pl.int_range(rows).cast(pl.String)).write_parquet(
        path := tmp_path / "many.parquet", row_group_size=9999
    )

    def batches(scheduler):
        def ends(batch):
            return batch.posts.row(0), batch.posts.row(-1), batch.is_first

        return list(
            mapping.map_batches(ends, sources_of(path), Request(Reading()), tally := Tally(), scheduler)
        ), tally.read

    assert batches(cluster[0]) == (batches(None)[0], rows)


def test_a_dump_that_is_small_only_on_disk_is_spread_over_the_workers(cluster, posts):
    address, fuse = cluster
    posts_in_dump = mapping.LARGEST_TASK // mapping.RESULT_BYTES
    with gzip.open("posts/c2.csv.gz", "wb", compresslevel=1) as dump:
        dump.write(b"id,text\n" + b"1,a good day\n" * posts_in_dump)

    def batches(scheduler):
        def described(batch):
            return (batch.source, batch.posts["row"][0], len(batch.posts), batch.is_first), task()

        def task():
            return scheduler and distributed.get_worker().get_current_task()

        found = list(mapping.map_batches(described, sources_of(posts), Request(Reading()), tally := Tally(), scheduler))
        return [batch for batch, _ in found], tally, {task for _, task in found}

    local, local_tally, _ = batches(None)
    fuse.touch()
    spread, tally, tasks = batches(address)
    assert not fuse.exists()
    assert (spread, tally) == (local, local_tally)
    assert len(tasks) == len(local) > 20  # no task holds the results of several batches


def test_a_fault_on_a_worker_reads_as_a_local_one(cluster, posts, run):
    local = run("score", "posts/a.csv", "--text-column", "absent")
    assert local[0] == 1
    assert run("score", "posts/a.csv", "--text-column", "absent", "--scheduler", cluster[0]) == local


def test_a_file_that_the_workers_lack(cluster, posts, monkeypatch):
    monkeypatch.setattr(mapping, "_parts", lambda source: [source])  # so its path leads nowhere from their folder
    with pytest.raises(ConnoteError, match="a worker can't find"):
        connote.load({"good": "positive"}).score("posts/a.csv", scheduler=cluster[0])


def test_no_scheduler_at_the_address(run, rail_posts, monkeypatch):
    monkeypatch.setattr(mapping, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:  # ours, and never listening
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        status, out, err = run("score", rail_posts, "--scheduler", address)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith(f"connote: no Dask scheduler answers at {address}")


def test_a_scheduler_that_has_no_workers_and_then_dies(rail_posts, tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "CONNECT_SECONDS", 2)
    with scheduler_in(tmp_path) as (address, process):

        def texts():
            yield "good"
            process.kill()

        with pytest.warns(match="no workers yet"), pytest.raises(ConnoteError, match="the cluster"):
            connote.load({"good": "positive"}).score(texts(), scheduler=address)

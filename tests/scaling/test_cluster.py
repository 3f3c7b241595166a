import json
import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec

import pyarrow
import pyarrow.parquet
import pytest

from tabscribe import Writer
from tabscribe.cli.main import main
from tabscribe.cluster import engine

FOODS = ("Thai", "Greek", "Welsh")


def write_shard(path, n_rows):
    rows = [{"name": f"{path.stem.title()} {number}", "food": FOODS[number % 3]} for number in range(n_rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def results_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.jsonl")}


def plain_results(shards, capsys):
    results = {}
    for path in filter(lambda path: path.is_file(), shards.rglob("*")):
        main(["write", str(path), "--format", "jsonl"])
        results[f"{path.relative_to(shards).as_posix()}.jsonl"] = capsys.readouterr().out
    return results


def kill_a_worker_at_work(job, records):
    """A half-written shard bears its worker's process id. Only a descendant of `job` is ever signalled."""
    import psutil

    while job.poll() is None:
        for partial in records.glob("*.partial"):
            pid = int(partial.name.partition("-")[0])
            if pid in [child.pid for child in psutil.Process(job.pid).children(recursive=True)]:
                os.kill(pid, signal.SIGKILL)
                return pid
        time.sleep(0.01)
    pytest.fail("the job ended before a worker could be killed")


@pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")
def test_two_ray_workers_give_the_plain_commands_rows_though_one_is_killed(tmp_path, capsys):
    shards, output = tmp_path / "shards", tmp_path / "texts"
    for name in ("pier.parquet", "quay.jsonl", "north/dock.parquet", "north/wharf.jsonl"):
        write_shard(shards / name, 40)
    command = [sys.executable, "-m", "tabscribe", "cluster", str(shards), "-o", str(output), "--workers", "2"]
    with subprocess.Popen(command) as job:
        try:
            killed = kill_a_worker_at_work(job, output / "_job")
            status = job.wait(300)
        finally:
            job.terminate()
    assert killed != job.pid
    assert status in (0, 1)
    assert results_in(output) == plain_results(shards, capsys)
    assert [text.count("\n") for text in results_in(output).values()] == [40] * 4
    assert not list(output.rglob("*.partial"))


class TestContinuing:
    """The job's bookkeeping, with one worker in this process in place of Ray."""

    @pytest.fixture(autouse=True)
    def job(self, tmp_path, monkeypatch):
        self.shards, self.output, self.written = tmp_path / "shards", tmp_path / "texts", []
        for name in ("a.jsonl", "b.parquet", "c.jsonl"):
            write_shard(self.shards / name, 3)

        def run_here(job, shards, **_):
            worker = engine.ShardWriter(job)
            for shard in shards:
                self.written.append(shard)
                yield from worker({"item": [shard]})["problem"]

        monkeypatch.setattr(engine, "run", run_here)

    def run(self, *options):
        self.written.clear()
        return main(["cluster", str(self.shards), "-o", str(self.output), *options])

    def test_an_interrupted_job_neither_loses_nor_doubles_a_row(self, monkeypatch, capsys):
        stream = Writer.stream

        def interrupted(writer, examples):
            for result in stream(writer, examples):
                if "B 2" in result.text:
                    raise KeyboardInterrupt
                yield result

        with monkeypatch.context() as patched:
            patched.setattr(Writer, "stream", interrupted)
            assert self.run() == 130
        assert list(results_in(self.output)) == ["a.jsonl.jsonl"]
        assert self.run() == 0
        assert self.written == ["b.parquet", "c.jsonl"]
        assert results_in(self.output) == plain_results(self.shards, capsys)

    def test_only_changed_and_new_shards_and_lost_results_are_written_again(self, capsys):
        self.run()
        write_shard(self.shards / "a.jsonl", 2)
        write_shard(self.shards / "d.jsonl", 1)
        (self.output / "c.jsonl.jsonl").unlink()
        self.run()
        assert self.written == ["a.jsonl", "c.jsonl", "d.jsonl"]
        assert results_in(self.output) == plain_results(self.shards, capsys)

    def test_a_renamed_shard_is_not_written_beside_its_old_results(self, capsys):
        self.run()
        (self.shards / "a.jsonl").rename(self.shards / "z.jsonl")
        assert (self.run(), self.written) == (2, [])
        assert "a.jsonl.jsonl" in capsys.readouterr().err

    def test_results_of_other_options_are_not_mixed_in(self, capsys):
        self.run()
        assert (self.run("--ignore", "food"), self.written) == (2, [])
        assert "another model or options" in capsys.readouterr().err

    def test_a_folder_with_somebodys_files_is_left_alone(self):
        self.output.mkdir()
        (self.output / "a.jsonl.jsonl").write_text("mine")
        assert self.run() == 2
        assert results_in(self.output) == {"a.jsonl.jsonl": "mine"}

    def test_a_damaged_shard_is_named_and_the_others_are_written(self, capsys):
        (self.shards / "b.parquet").write_bytes(b"PAR1\x00 cut short")
        assert self.run() == 2
        assert "b.parquet" in capsys.readouterr().err
        assert sorted(results_in(self.output)) == ["a.jsonl.jsonl", "c.jsonl.jsonl"]

    def test_a_bad_row_keeps_its_place_and_its_exit_status_in_a_later_run(self):
        (self.shards / "a.jsonl").write_text(
            '{"name": "Wren", "food": "Thai"}\n{oops\n{"name": "Ibis", "food": "Thai"}\n'
        )
        assert (self.run(), self.run(), self.written) == (2, 2, [])
        texts = [json.loads(line)["text"] for line in results_in(self.output)["a.jsonl.jsonl"].splitlines()]
        assert [bool(text) for text in texts] == [True, False, True]

    def test_empty_shards_and_marker_files_are_no_fault(self):
        for name in ("b.parquet", "c.jsonl", "_SUCCESS", "_temporary/d.jsonl"):
            write_shard(self.shards / name, 0)
        assert self.run() == 0
        assert [text.count("\n") for _, text in sorted(results_in(self.output).items())] == [3, 0, 0]

"""`tabscribe download`, against a server on loopback that holds invented files."""

import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tabscribe.cli.main import main
from tabscribe.readers import read
from tabscribe.readers.download import DATA_SETS, blob_id


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path.rpartition("/")[2])
        if self.path not in self.server.files:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.files[self.path])))
        self.end_headers()
        self.wfile.write(self.server.files[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = {}, []

        def publish(name, files):
            official = DATA_SETS[name]
            blobs = {file: hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() for file, data in files.items()}
            monkeypatch.setitem(DATA_SETS, name, replace(official, blobs=blobs))
            server.files |= {f"/{official.repository}/{official.commit}/{file}": data for file, data in files.items()}

        server.publish = publish
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("TABSCRIBE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


E2E = {"trainset.csv": b"mr,ref\nname[A],One.\n", "devset.csv": b"mr,ref\nname[B],Two.\n"}


def test_files_are_fetched_once_and_the_folder_is_printed(server, tmp_path, capsys):
    server.publish("e2e", E2E)
    assert main(["download", "e2e"]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'cache/tabscribe/e2e'}\n"
    assert main(["download", "e2e", "-o", str(tmp_path / "mine")]) == 0
    assert {path.name: path.read_bytes() for path in (tmp_path / "mine").iterdir()} == E2E
    assert server.asked == list(E2E)


@pytest.mark.parametrize(("served", "message"), [(b"mr,ref\n", "is not the official file"), (None, "Not Found")])
def test_a_wrong_or_missing_file_is_not_kept_and_the_next_run_goes_on(server, tmp_path, capsys, served, message):
    server.publish("e2e", E2E)
    path, _ = server.files.popitem()
    server.files |= {path: served} if served else {}
    assert main(["download", "e2e"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "cache/tabscribe/e2e").exists()
    server.publish("e2e", E2E)
    assert main(["download", "e2e"]) == 0
    assert server.asked == ["trainset.csv", "devset.csv", "devset.csv"]


def test_a_damaged_cache_is_fetched_again_but_a_users_file_is_never_overwritten(server, tmp_path):
    server.publish("e2e", E2E)
    main(["download", "e2e"])
    (tmp_path / "cache/tabscribe/downloads" / DATA_SETS["e2e"].blobs["devset.csv"]).write_bytes(b"rot")
    (tmp_path / "devset.csv").write_text("my own")
    assert main(["download", "e2e", "-o", str(tmp_path)]) == 2
    assert server.asked == ["trainset.csv", "devset.csv", "devset.csv"]
    assert (tmp_path / "devset.csv").read_text() == "my own"


def test_rotowire_is_unpacked(server, tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for split in ("train", "valid", "test"):
            (tmp_path / split).write_text(split)
            archive.add(tmp_path / split, f"rotowire/{split}.json")
    server.publish("rotowire", {"rotowire.tar.bz2": packed.getvalue()})
    assert main(["download", "rotowire", "-o", str(tmp_path / "games")]) == 0
    assert {path.name: path.read_text() for path in (tmp_path / "games").iterdir()} == {
        f"{split}.json": split for split in ("train", "valid", "test")
    }


def test_wikibios_parts_are_joined_and_unpacked(server, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for split in ("train", "valid", "test"):
            for kind, content in (("box", "name_1:ann\n"), ("nb", "1\n"), ("sent", f"ann is in {split} .\n")):
                archive.writestr(f"wikipedia-biography-dataset/{split}/{split}.{kind}", content)
    server.publish("wikibio", {"a.z00": packed.getvalue()[:500], "a.z01": packed.getvalue()[500:]})
    assert main(["download", "wikibio", "-o", str(tmp_path / "lives")]) == 0
    assert [example.texts for example in read(tmp_path / "lives/valid")] == [("ann is in valid .",)]


def test_the_real_e2e_files_have_the_listed_ids(data_dir):
    blobs = DATA_SETS["e2e"].blobs
    assert {name: blob_id(data_dir / "e2e" / name) for name in blobs} == blobs

"""Fetching the official data sets from their authors' repositories, at fixed commits, verified by git blob id."""

import hashlib
import http.client
import logging
import os
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tqdm import tqdm

from tabscribe.errors import DataError, SettingsError

log = logging.getLogger(__name__)

GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_MAX_FILE_BYTES = 200_000_000  # GitHub holds no file of half this size


@dataclass(frozen=True, kw_only=True)
class DataSet:
    repository: str
    commit: str
    credit: str
    blobs: Mapping[str, str]  # file name -> git blob id; the parts of an archive in their order
    packing: Literal["tar", "zip"] | None = None
    contents: Sequence[str] = ()  # the files to take from the archive's one top folder


_WIKIBIO_BLOBS = (
    "81bee223780f07a407e702b12aeda1f9916b5531",
    "b13639cb6d9d1eaa2cc78c1484ef101302609e30",
    "3b35dd69c1e2269c08919a61affab451212107ad",
    "13fd8f09dddca04c29acba418cd22dda5d05edae",
    "bd3abaae0dc96c8a655c9508c8ab8054daf6bd3e",
    "b44306d1e619679ec55f801fb2b85e921de26b23",
    "1160dd084ac51d7127baaec9f0a0f4de82b29193",
    "a5042ba2ae73f7c5b97ac8bbcb9d9dd3f070d277",
    "818c99fa386cd1e22df51262a2d8695757c5ca17",
    "49bfa16179e53a5e1c0ee1a9b157e76027797986",
    "3ab26c36dd8bbe996275d275acbfad8fb9fdf157",
    "dad61932b158e786d914283702eeb84ffc7716ef",
    "e3ad19dc0047bba143868912cc7dc93f90277468",
    "ebeef12b9c8a5366047ca9bf2d7b6f4b1083aeac",
    "8b3bd706b38a00121b3a691456555a9f78012c42",
    "068dfc4fb3c58d6d02df6a5b04cf6fffb6f1738d",
)
_SPLITS = ("train", "valid", "test")
DATA_SETS = {
    "e2e": DataSet(
        repository="tuetschek/e2e-dataset",
        commit="ab0d967dd5729ce455ef14ba9ffafc456a335264",
        credit="E2E is by Novikova, Dušek and Rieser (2017), under CC BY-SA 4.0.",
        blobs={
            "trainset.csv": "fa3a5e1124d2aa0d768881e38f8ee73e63d5880d",
            "devset.csv": "c45950a0771c769d787a33fdf56439cb890005d7",
            "testset.csv": "1877a5e3c0c5d46f4d17faf6aca825b45e788bde",
            "testset_w_refs.csv": "86733864c96dc18cbaa5f18042356296ef679302",
        },
    ),
    "rotowire": DataSet(
        repository="harvardnlp/boxscore-data",
        commit="1d9c8873b43c90200a285d8e135c19d88c603320",
        credit="RotoWire is by Wiseman, Shieber and Rush (2017), who state no licence.",
        blobs={"rotowire.tar.bz2": "695f3be8269528b5b401836ff091203872185846"},
        packing="tar",
        contents=[f"{split}.json" for split in _SPLITS],
    ),
    "wikibio": DataSet(
        repository="DavidGrangier/wikipedia-biography-dataset",
        commit="d0d6c789815142dcfb88a97f9fe9ed3dcd02ffcd",
        credit="WikiBio is by Lebret, Grangier and Auli (2016), under CC BY-SA 3.0.",
        blobs={f"wikipedia-biography-dataset.z{part:02}": blob for part, blob in enumerate(_WIKIBIO_BLOBS)},
        packing="zip",
        contents=[f"{split}/{split}.{kind}" for split in _SPLITS for kind in ("box", "nb", "sent")],
    ),
}


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tabscribe"


def download(name: str, folder: Path | None = None, mirror: str = GITHUB) -> Path:
    """Make sure that a data set lies in `folder`, fetching only the files that the cache lacks. Returns the folder.

    A mirror serves MIRROR/OWNER/REPOSITORY/COMMIT/FILE, as GitHub does.
    """
    if name not in DATA_SETS:
        raise SettingsError(f"There is no data set {name!r}. Choose one of {', '.join(DATA_SETS)}.")
    if not mirror.startswith(("https://", "http://")):
        raise SettingsError(f"The mirror {mirror!r} is no web address. Give one that starts with https:// or http://.")
    data_set, folder = DATA_SETS[name], folder or cache_folder() / name
    cache = cache_folder() / "downloads"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        for file, blob in data_set.blobs.items():
            if not (cache / blob).is_file() or blob_id(cache / blob) != blob:
                _fetch(f"{mirror.rstrip('/')}/{data_set.repository}/{data_set.commit}/{file}", cache / blob)
        _install(data_set, cache, folder)
    except OSError as error:
        where = error.filename or folder
        raise DataError(
            f"{where}: cannot be written ({error.strerror}). Make room, or choose another folder."
        ) from None
    log.info("%s", data_set.credit)
    return folder


def blob_id(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()


def _fetch(url: str, path: Path) -> None:
    """Store the file under its blob id, which is the name of `path`, or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, partial.open("wb") as file:
                name = url.rpartition("/")[2]
                with tqdm(desc=name, total=response.length, unit="B", unit_scale=True, disable=None) as bar:
                    while (block := response.read(1 << 16)) and file.tell() < _MAX_FILE_BYTES:
                        bar.update(file.write(block))
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise DataError(
                f"{url}: could not be fetched ({getattr(error, 'reason', error)}). "
                "Check the connection or name a --mirror, and run the command again; finished files are kept."
            ) from None
        if (found := blob_id(partial)) != path.name:
            raise DataError(
                f"{url}: is not the official file; its blob id is {found}, not {path.name}. "
                "Run the command again, or name another --mirror."
            )
        partial.replace(path)


def _install(data_set: DataSet, cache: Path, folder: Path) -> None:
    """Put the missing files in place, each one whole. A file that is there is never overwritten."""
    for name, blob in () if data_set.packing else data_set.blobs.items():
        if (folder / name).exists() and blob_id(folder / name) != blob:
            raise DataError(f"{folder / name}: is not the official file. Remove it, or choose another folder.")
    missing = [name for name in data_set.contents or data_set.blobs if not (folder / name).exists()]
    if not missing:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        if data_set.packing:
            log.info("Unpacking into %s.", folder)
            _unpack(data_set, cache, Path(scratch))
        for name in missing:
            if not data_set.packing:
                shutil.copyfile(cache / data_set.blobs[name], Path(scratch) / name)
            (folder / name).parent.mkdir(exist_ok=True)
            next(Path(scratch).rglob(name)).replace(folder / name)


def _unpack(data_set: DataSet, cache: Path, scratch: Path) -> None:
    with tempfile.TemporaryFile(dir=scratch) as joined:
        for blob in data_set.blobs.values():
            joined.write((cache / blob).read_bytes())
        joined.seek(0)
        if data_set.packing == "tar":
            with tarfile.open(fileobj=joined) as tar:
                tar.extractall(scratch, filter="data")
        else:
            with zipfile.ZipFile(joined) as archive:
                archive.extractall(
                    scratch, [name for name in archive.namelist() if name.endswith((*data_set.contents,))]
                )

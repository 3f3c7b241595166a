"""Where a run keeps its work, and how the finished model takes its place.

Checkpoints go to a folder beside the output. The output itself appears by one rename, so it is a whole model or absent.
"""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tabscribe.errors import ModelError
from tabscribe.models.folder import CARD, CONFIG, SCHEMA, WEIGHTS, ModelFolder, work_folder

CURVES = "curves.png"
_RUN = "run.json"


class Workspace:
    def __init__(self, output: Path, overwrite: bool) -> None:
        self.output, self.overwrite = output.expanduser().resolve(), overwrite
        self.work = work_folder(self.output)
        self.staging = self.work / "model"
        self._lock = FileLock(self.work / "lock", timeout=0)

    def check(self) -> None:
        """Refuse to put a model where that would destroy something."""
        for path, own_files in ((self.output, (CONFIG, SCHEMA, WEIGHTS)), (self.work, ("lock",))):
            is_free = not path.exists() or (path.is_dir() and not any(path.iterdir()))
            if not is_free and not all((path / name).exists() for name in own_files):
                raise ModelError(f"{path} exists, and was not made by `tabscribe train`. Choose another -o.")
        if (self.output / CONFIG).exists() and not self.overwrite:
            raise ModelError(f"{self.output} holds a finished model. Choose another -o, or add --overwrite.")

    def open(self, run: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
        """Begin the run that `run` describes, or take up its unfinished work. `defaults` are the recipe's settings."""
        try:
            self.work.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise ModelError(f"Another process is training {self.output}. Wait for it, or choose another -o.") from None
        except OSError as error:
            raise ModelError(f"{self.work} cannot be written ({error.strerror}). Choose another -o.") from error
        record, description = self.work / _RUN, json.dumps(run, indent=1)
        has_work = any(self.work.rglob("*.safetensors"))
        if _recorded(record, defaults) != json.loads(description):
            if has_work and not self.overwrite:
                raise ModelError(
                    f"{self.work} holds an unfinished run with other data or settings. Repeat that run's command to "
                    "finish it, choose another -o, or add --overwrite to start again."
                )
            for path in set(self.work.iterdir()) - {Path(self._lock.lock_file)}:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            record.write_text(description)
        shutil.rmtree(self.staging, ignore_errors=True)

    def publish(self) -> None:
        """Move the staged model to the output. Files that the user put beside an older model there are kept."""
        for path in self.staging.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if self.output.exists():
            shutil.copytree(self.output, self.staging, True, self._replaced_files, dirs_exist_ok=True)
            shutil.rmtree(self.work / "replaced", ignore_errors=True)
            self.output.rename(self.work / "replaced")
        self.staging.rename(self.output)
        self.close()
        shutil.rmtree(self.work)

    def close(self) -> None:
        self._lock.release()

    def _replaced_files(self, folder: str, names: list[str]) -> set[str]:
        if Path(folder) != self.output:
            return set()
        return {CONFIG, SCHEMA, WEIGHTS, CARD, CURVES, *ModelFolder(self.staging).checksums}


def _recorded(record: Path, defaults: Mapping[str, Any]) -> dict[str, Any] | None:
    """An earlier run's description. A setting that is newer than the run counts as left at its default."""
    try:
        run: dict[str, Any] = json.loads(record.read_bytes())
    except OSError, ValueError:
        return None
    return run | {"settings": json.loads(json.dumps(defaults)) | run["settings"]}

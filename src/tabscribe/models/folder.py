"""The model folder: JSON, safetensors, ONNX graphs and a card. Loading it runs no code of its own."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabscribe.errors import ModelError, SettingsError
from tabscribe.grounding.schema import Schema
from tabscribe.table import Table

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1
CONFIG, SCHEMA, WEIGHTS, CARD = "config.json", "schema.json", "model.safetensors", "README.md"
BUNDLED = Path(__file__).parents[1] / "bundled"
BUNDLED_MODELS = ("restaurants", "basketball")


@dataclass(frozen=True, kw_only=True)
class ModelParts:
    """Everything that a recipe hands over to be stored."""

    architecture: str  # the module of `generators` that writes with it
    config: Mapping[str, Any]  # JSON for that module: sizes, vocabularies, search settings
    weights: Mapping[str, Tensor] = field(default_factory=dict)
    schema: Schema = field(default_factory=Schema)
    files: Mapping[str, bytes] = field(default_factory=dict)  # further files by name, such as a tokeniser


def save(parts: ModelParts, path: Path, training: Mapping[str, Any] | None = None) -> ModelFolder:
    """Write a folder. `training` records how the model was made."""
    from safetensors.torch import save as serialize

    weights = serialize({name: tensor.detach().cpu().clone().contiguous() for name, tensor in parts.weights.items()})
    manifest = {
        "format_version": FORMAT_VERSION,
        "architecture": parts.architecture,
        "checksums": {name: zlib.crc32(data) for name, data in {WEIGHTS: weights, **parts.files}.items()},
        "training": training or {},
        "model": parts.config,
    }
    path.mkdir(parents=True, exist_ok=True)
    files = {WEIGHTS: weights, **parts.files, SCHEMA: _to_json(parts.schema.to_dict()), CONFIG: _to_json(manifest)}
    for name, data in files.items():
        (path / name).write_bytes(data)
    return ModelFolder(path)


def _to_json(data: object) -> bytes:
    return (json.dumps(data, ensure_ascii=False, indent=1) + "\n").encode()


class ModelFolder:
    """A stored model, whose files are read when they are first needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self.reading(CONFIG):
            manifest = json.loads((path / CONFIG).read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{path} was written by a later Tabscribe. Upgrade Tabscribe to use it.")
            self.architecture: str = manifest["architecture"]
            self.config: dict[str, Any] = manifest["model"]
            self.training: dict[str, Any] = manifest["training"]
            self.checksums: dict[str, int] = dict(manifest["checksums"])

    @contextmanager
    def reading(self, name: str = CONFIG) -> Iterator[None]:
        """Report any failure to make sense of the file `name` as damage to the folder."""
        try:
            yield
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, SettingsError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error).partition("\n")[0]
            raise ModelError(
                f"{self.path / name} is damaged ({reason}). Restore the folder from a copy, or train the model again."
            ) from error

    @cached_property
    def schema(self) -> Schema:
        with self.reading(SCHEMA):
            return Schema.from_dict(json.loads((self.path / SCHEMA).read_bytes()), str(self.path / SCHEMA))

    def read(self, name: str) -> bytes:
        """The weights' file or one of `ModelParts.files`, verified."""
        with self.reading(name):
            data = (self.path / name).read_bytes()
            if zlib.crc32(data) != self.checksums[name]:
                raise ValueError("its checksum is wrong")
        return data

    def weights(self) -> dict[str, Tensor]:
        from safetensors.torch import load

        return load(self.read(WEIGHTS))


def find(model: str | PathLike[str]) -> ModelFolder:
    """Open a folder, or the bundled model of that name."""
    path = Path(model).expanduser()
    if (path / CONFIG).exists():
        return ModelFolder(path)
    if model in BUNDLED_MODELS:
        return ModelFolder(BUNDLED / model)
    if work_folder(path).is_dir():
        raise ModelError(f"{path} has not finished training. Run the same `tabscribe train` command again to go on.")
    problem = f"{path} holds no {CONFIG}, so it is not a whole model" if path.is_dir() else f"There is no model {path}"
    raise ModelError(f"{problem}. Name a folder made by `tabscribe train`, or one of: {', '.join(BUNDLED_MODELS)}.")


def work_folder(path: Path) -> Path:
    """Where the model for `path` is while it trains. `path` itself only ever holds a whole model."""
    path = path.resolve()
    return path.parent / f"{path.name}.partial"


@cache
def bundled() -> list[ModelFolder]:
    return [ModelFolder(BUNDLED / name) for name in BUNDLED_MODELS if (BUNDLED / name / CONFIG).exists()]


def bundled_for(table: Table) -> tuple[ModelFolder, Table] | None:
    """The bundled model that knows the most of the table's fields, if that is over half, and its prepared table."""
    best, best_share = None, 0.5
    for folder in bundled()[:: -1 if len(table.rows) > 1 else 1]:  # the likelier first, which often settles it
        prepared = folder.schema.prepare(table)
        if (share := folder.schema.known_share(prepared)) > best_share:
            best, best_share = (folder, prepared), share
        if share == 1:
            break
    return best

"""From tables to results: one module an architecture, each joining its model to the search and the checker."""

import importlib

from tabscribe.errors import ModelError
from tabscribe.generators.base import Generator
from tabscribe.models.folder import ModelFolder

ARCHITECTURES = ("grounded", "report", "pretrained", "record_transformer", "structural", "template")


def load_generator(folder: ModelFolder, device: str) -> Generator:
    """Call `load(folder, device)` of the module that the folder names."""
    if folder.architecture not in ARCHITECTURES:
        raise ModelError(f"{folder.path} holds a {folder.architecture!r} model, which cannot write. Name another.")
    module = importlib.import_module(f"{__name__}.{folder.architecture}")
    with folder.reading():
        generator: Generator = module.load(folder, device)
    return generator

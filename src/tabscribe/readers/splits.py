"""Choosing a data set's files from a folder or an archive."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from tabscribe.errors import DataError

_SPLITS = ("train", "dev", "valid", "test")


def choose_files(paths: Iterable[PurePosixPath], folder: str, suffixes: tuple[str, ...]) -> list[PurePosixPath]:
    """The files of one split, in order. Several splits are refused, so that nobody trains on a test set unawares."""
    paths = sorted(path for path in paths if not any(part.startswith(".") for part in path.parts))
    chosen = [path for path in paths if path.name.lower().removesuffix(".gz").endswith(suffixes)]
    if not chosen:
        example = f", such as {folder}/{paths[0]}" if paths else ""
        raise DataError(f"{folder}: holds no data set's {' or '.join(suffixes)} files. Name one file{example}.")
    splits = sorted(
        {
            f"{folder}/{part}"
            for path in chosen
            for part in (path, *path.parents)
            if part.name.partition(".")[0] in _SPLITS and (part != path or not set(_SPLITS) & set(path.parent.parts))
        }
    )
    if len(splits) > 1:
        raise DataError(f"{folder}: holds several splits. Name one of them: {', '.join(splits)}.")
    return chosen

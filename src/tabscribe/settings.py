"""Settings are frozen dataclasses, possibly nested. This module fills them from JSON and from `--set KEY=VALUE`."""

import dataclasses
import math
import typing
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from tabscribe.errors import SettingsError


def flatten(settings: Any) -> dict[str, Any]:
    """Every setting by its dotted name."""
    return dict(_leaves(dataclasses.asdict(settings)))


def override[S](settings: S, changes: Mapping[str, Any]) -> S:
    """Return a copy with the changes made.

    A key is a dotted name (`training.epochs`), or only its end (`epochs`) where that is unique. A value may be text,
    as typed on a command line, or a mapping of further changes, as `dataclasses.asdict` gives.
    """
    names = list(flatten(settings))
    changed: S = _replace(settings, {_resolve(key, names): value for key, value in _leaves(changes)})
    return changed


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        value = getattr(settings, name)
        if value is not None and value <= 0:
            raise SettingsError(f"{name} is {value}, but must be above 0.")


def _leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _resolve(key: str, names: list[str]) -> str:
    key = key.strip().replace("-", "_")
    matches = [key] if key in names else [name for name in names if name.endswith(f".{key}")]
    if not matches:
        raise SettingsError(f"There is no setting {key!r}. Choose from: {', '.join(names)}.")
    if len(matches) > 1:
        raise SettingsError(f"The setting {key!r} could be {' or '.join(matches)}. Give its whole name.")
    return matches[0]


def _replace(settings: Any, changes: Mapping[str, Any]) -> Any:
    hints = typing.get_type_hints(type(settings))
    new = {name: _convert(value, hints[name], name) for name, value in changes.items() if "." not in name}
    for part in {name.partition(".")[0] for name in changes if "." in name}:
        inner = {name.partition(".")[2]: value for name, value in changes.items() if name.startswith(f"{part}.")}
        new[part] = _replace(getattr(settings, part), inner)
    return dataclasses.replace(settings, **new)


_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_DESCRIPTIONS = {bool: "true or false", int: "a whole number", float: "a number"}


def _convert(value: Any, hint: Any, name: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Union:
        return None if str(value).lower() == "none" else _convert(value, arguments[0], name)
    if origin is tuple:
        items = value.split(",") if isinstance(value, str) else value
        return tuple(_convert(item, arguments[0], name) for item in items)
    if origin is Literal:
        if value not in arguments:
            raise SettingsError(f"{name} is {value!r}, but must be one of: {', '.join(arguments)}.")
        return value
    try:
        converted = _FLAGS[str(value).lower()] if hint is bool else hint(str(value))
        if hint is float and not math.isfinite(converted):
            raise ValueError(value)
    except KeyError, ValueError:
        raise SettingsError(f"{name} is {value!r}, but must be {_DESCRIPTIONS[hint]}.") from None
    return converted

"""Reads a component's settings from its function's signature."""

import inspect
import numbers
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from brood._errors import InputError


@dataclass(frozen=True)
class Range:
    """The allowed values of a setting, both ends included. `log` asks sweeps for a log scale.

    def noise(children, rng, *, sigma: Annotated[float, Range(1e-4, 1, log=True), "size"] = 0.1)
    """

    min: float
    max: float
    log: bool = False


_TYPES = (
    (bool, "flag"),
    (numbers.Integral, "integer"),
    (numbers.Real, "real"),
    (os.PathLike, "file"),
    (str, "text"),
    (list | tuple, "numbers"),
)
_PLAIN: dict[str, Any] = {
    "flag": bool,
    "integer": int,
    "real": float,
    "file": os.fspath,
    "text": str,
    "choice": str,
    "numbers": lambda values: [float(value) for value in values],
}


def _type_name(*candidates: Any) -> str | None:
    """That of the first candidate that is a type which a setting can have."""
    for candidate in candidates:
        candidate = get_origin(candidate) or candidate
        for base, name in _TYPES:
            if isinstance(candidate, type) and issubclass(candidate, base):
                return name
    return None


def declare(parameter: inspect.Parameter, namespace: dict[str, Any]) -> dict[str, Any]:
    """The setting as src/components.cpp reads it. `namespace` resolves an annotation's text."""
    hint, default = parameter.annotation, parameter.default
    if isinstance(hint, str):
        hint = eval(hint, namespace)
    hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    has_choices = bool(choices) and all(isinstance(choice, str) for choice in choices)
    kind = "choice" if has_choices else _type_name(hint, type(default))
    try:
        plain = None if kind is None or default is None else _PLAIN[kind](default)
    except (TypeError, ValueError):
        plain = None
    if (
        plain is None
        or (kind == "integer" and not (plain == default and abs(plain) < 2**31))
        or (kind == "real" and not abs(plain) <= 1e300)
    ):
        raise InputError(
            f"the setting {parameter.name} cannot have the default {default!r}; it must be a "
            "finite number, a bool, a str, a Path or a tuple of numbers, of the annotated type"
        )

    widest = 2**31 - 1 if kind == "integer" else 1e300
    limits = next((note for note in notes if isinstance(note, Range)), Range(-widest, widest))
    return {
        "name": parameter.name,
        "type": kind,
        "default": plain,
        "min": float(max(limits.min, -widest)),
        "max": float(min(limits.max, widest)),
        "log": limits.log,
        "choices": choices,
        "help": next((note for note in notes if isinstance(note, str)), ""),
    }


def as_arguments(declared: list[dict[str, Any]], values: dict[str, Any]) -> dict[str, Any]:
    """The engine's values as the function expects them."""
    forms = {"file": Path, "numbers": tuple}
    return {
        each["name"]: forms.get(each["type"], lambda value: value)(values[each["name"]])
        for each in declared
    }

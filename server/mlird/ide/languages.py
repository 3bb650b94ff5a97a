"""Finds each language's implementation of a feature. `results.py` lists the signatures."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from mlird.workspace.analysis import Language


@cache
def find_feature(language: Language, module: str, function: str | None = None) -> Callable[..., Any] | None:
    """A feature's function, by default the one named as its module. None if the language lacks the feature.

    Modules are imported on first use, which keeps the launch quick.
    """
    package = f"mlird.ide.{language}"
    try:
        found: Callable[..., Any] = getattr(import_module(f"{package}.{module}"), function or module)
    except ModuleNotFoundError as error:
        if error.name in (package, f"{package}.{module}"):
            return None
        raise
    return found

"""The dialects that come with mlird."""

from __future__ import annotations

import json
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from mlird.ir.definitions import Dialect
from mlird.ir.registry import Registry
from mlird.ods.loader import load_dialect

CATALOG = Path(__file__).with_name("catalog")


def bundled_registry(without: frozenset[str] = frozenset()) -> Registry:
    """The catalog, less the dialects named in `without`. Equal arguments give the same registry."""
    return _registry(without)


@cache
def _registry(without: frozenset[str]) -> Registry:
    import_module("mlird.dialects.shared")
    names = sorted({path.stem for path in CATALOG.glob("*.json")} - without)
    return Registry({name: partial(_load, name) for name in names})


@cache
def _load(name: str) -> Dialect:
    # Importing a dialect's module registers its hand-written syntax and rules.
    if find_spec(f"mlird.dialects.{name}"):
        import_module(f"mlird.dialects.{name}")
    data = json.loads((CATALOG / f"{name}.json").read_bytes())
    return load_dialect(data, data["origin"], bundled=True, peers=bundled_registry())

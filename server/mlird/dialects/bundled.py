"""The dialects that come with mlird."""

from __future__ import annotations

import json
from functools import cache, partial
from pathlib import Path

from mlird.dialects.binding import hooks_of, with_hooks
from mlird.ir.definitions import Dialect
from mlird.ir.registry import Registry
from mlird.ods.loader import load_dialect

CATALOG = Path(__file__).with_name("catalog")


def bundled_registry(without: frozenset[str] = frozenset()) -> Registry:
    """The catalog, less the dialects named in `without`. Equal arguments give the same registry."""
    return _registry(without)


@cache
def _registry(without: frozenset[str]) -> Registry:
    names = sorted({path.stem for path in CATALOG.glob("*.json")} - without)
    return Registry({name: partial(_load, name) for name in names})


@cache
def _load(name: str) -> Dialect:
    """A dialect never changes, so all registries that have it can share it."""
    data = json.loads((CATALOG / f"{name}.json").read_bytes())
    return with_hooks(load_dialect(data, data["origin"], bundled=True, peers=bundled_registry()), hooks_of(name))

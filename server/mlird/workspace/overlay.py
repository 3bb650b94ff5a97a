"""Lays a project's dialects over the bundled catalog."""

from __future__ import annotations

import json
import os
from collections import ChainMap, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mlird.dialects import downstream  # noqa: F401  (registers its directives)
from mlird.dialects.bundled import bundled_registry
from mlird.ir.definitions import Dialect, OpDef, ParametricDef
from mlird.ir.registry import Registry
from mlird.ods.loader import LazyMapping, load_dialect
from mlird.workspace.includes import closeness
from mlird.workspace.learning import Part, Project

_D = TypeVar("_D", OpDef, ParametricDef)


class Overlay:
    """The registries of one project. There are several if it defines one dialect in several places."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._parts: dict[str, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
        for folder, parts in project.parts.items():
            for part in parts:
                found = self._parts[part.dialect]["" if part.is_upstream else part.home]
                # The dialect's own folder has the best view of the C++ classes that its records name.
                found.insert(0 if os.path.dirname(part.home) == folder else len(found), part)
        self._registries: dict[object, Registry] = {}

    def registry(self, without: frozenset[str], path: Path | None) -> Registry:
        """Of several dialects with one name, a file gets the one that is defined nearest to it."""
        homes = {name: _nearest(rivals, path) for name, rivals in self._parts.items() if name not in without}
        key = without, *homes.values()
        if key not in self._registries:
            loaders: dict[str, Callable[[], Dialect]] = dict(bundled_registry(without).loaders)
            registry = self._registries[key] = Registry(loaders)
            loaders |= {name: partial(self._load, self._parts[name][home], registry) for name, home in homes.items()}
        return self._registries[key]

    def _load(self, parts: list[Part], peers: Registry) -> Dialect:
        home = Path(parts[0].home)
        origin = str(home.relative_to(self._root) if home.is_relative_to(self._root) else home)
        loaded = [load_dialect(json.loads(part.data), origin, peers=peers) for part in parts]
        own = replace(
            loaded[0],
            ops=_chained([each.ops for each in loaded]),
            types=_chained([each.types for each in loaded]),
            attributes=_chained([each.attributes for each in loaded]),
            partial=any(part.is_partial for part in parts),
        )
        base = bundled_registry().dialect(own.name)
        if base is None or not (parts[0].is_upstream or (base.downstream and _is_version_of(own, base))):
            return own
        return replace(
            own,
            ops=_over(own.ops, base.ops, _op_outline),
            types=_over(own.types, base.types, _parametric_outline),
            attributes=_over(own.attributes, base.attributes, _parametric_outline),
            origin=f"{base.origin} and the project's .td files",
            bundled=True,
            allows_unknown_ops=base.allows_unknown_ops,
        )


def _is_version_of(own: Dialect, base: Dialect) -> bool:
    """Unrelated projects choose the same short names, such as `tt`."""
    return 2 * sum(name in base.ops for name in own.ops) >= min(len(own.ops), len(base.ops))


def _nearest(rivals: dict[str, list[Part]], path: Path | None) -> str:
    def rank(home: str) -> tuple[int, bool, int, str]:
        return -closeness(home, str(path or "")), rivals[home][0].is_partial, home.count(os.sep), home

    return min(rivals, key=rank)


def _chained(mappings: list[Any]) -> Mapping[str, Any]:
    return mappings[0] if len(mappings) == 1 else ChainMap(*mappings)


def _over(own: Mapping[str, _D], base: Mapping[str, _D], outline: Callable[[_D], object]) -> Mapping[str, _D]:
    """Another version's definition keeps our hand-written syntax and rules, as long as it has the parts they use."""

    def build(name: str, _: object) -> _D:
        if name not in own:
            return base[name]
        found = own[name]
        if name in base and isinstance(found, OpDef):
            for group, ours in zip(found.results, base[name].results, strict=False):
                group.name = ours.name if "#" in group.name else group.name  # ODS lets results go unnamed.
        found.bundled = name in base and outline(found) == outline(base[name])
        if found.bundled and isinstance(found, OpDef):
            # The hand-written code may ask for any of the catalog's attributes, and the catalog knows some C++.
            found.fields = {**base[name].fields, **found.fields}
            found.default_dialect = found.default_dialect or base[name].default_dialect
        return found

    return LazyMapping({name: {} for name in (*base, *own)}, build)


def _op_outline(op: OpDef) -> object:
    return (
        [[(group.name, group.arity) for group in groups] for groups in (op.operands, op.results)],
        [[(each.name, each.variadic) for each in declared] for declared in (op.regions, op.successors)],
        {name for name, field in op.fields.items() if not field.optional},
        op.has_custom_syntax,
    )


def _parametric_outline(definition: ParametricDef) -> object:
    return [field.name.lower().replace("_", "") for field in definition.parameters], definition.format is None

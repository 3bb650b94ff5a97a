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

from mlird.dialects.binding import bind, with_hooks
from mlird.dialects.bundled import bundled_registry
from mlird.ir.definitions import Dialect, OpDef, ParametricDef
from mlird.ir.hooks import EMPTY_TABLE, Subject
from mlird.ir.registry import Registry
from mlird.ods.loader import LazyMapping, load_dialect
from mlird.workspace.tablegen.includes import closeness
from mlird.workspace.tablegen.learning import DialectPart, Project

_D = TypeVar("_D", OpDef, ParametricDef)

_LOOKED_FOR = frozenset({"ConstantLike", "SymbolOpInterface", "Terminator"})


class Overlay:
    """The registries of one project. There are several if it defines one dialect in several places."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._parts: dict[str, dict[str, list[DialectPart]]] = defaultdict(lambda: defaultdict(list))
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

    def _load(self, parts: list[DialectPart], peers: Registry) -> Dialect:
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
        if own.name == "test":
            # Tests make up ops in MLIR's own dialect of this name, whichever others a project's files define.
            own = replace(own, extensible=True, allows_unknown_ops=True)
        base = bundled_registry().dialect(own.name)
        if base is None:
            return with_hooks(own)
        # A few ops under a well-known name are mostly a fixture, and the project's files go on using the real dialect.
        is_sample = 2 * len(own.ops) < len(base.ops) and not base.downstream and own.name != "toy"
        if not (parts[0].is_upstream or _is_version_of(own, base)):
            return with_hooks(replace(own, extensible=True) if is_sample else own)
        renamed = _renamed_in(own, base) if base.downstream else []
        if any(map(_is_named_by_rules, renamed)):
            return with_hooks(own)
        old_names = {each.name for each in renamed}
        # Such a project may have any version of the dialect, or include only a part of it.
        joins = parts[0].is_upstream or base.downstream or is_sample
        table = base.hooks

        def over(ours: Mapping[str, _D], theirs: Mapping[str, _D], subject: Subject) -> Mapping[str, _D]:
            def build(name: str, _: None) -> _D:
                if name not in ours:
                    return theirs[name]
                like = _as_known(ours[name], theirs.get(name))
                return bind(like, subject, table) if like else bind(ours[name], subject, EMPTY_TABLE)

            return LazyMapping(dict.fromkeys([*(it for it in theirs if joins and it not in old_names), *ours]), build)

        joined = replace(
            own,
            ops=over(own.ops, base.ops, Subject.OP),
            types=over(own.types, base.types, Subject.TYPE),
            attributes=over(own.attributes, base.attributes, Subject.ATTRIBUTE),
            hooks=table,
        )
        if not joins:
            return joined
        origin = f"{base.origin} and the project's .td files"
        return replace(joined, origin=origin, bundled=True, allows_unknown_ops=base.allows_unknown_ops)


def _is_version_of(own: Dialect, base: Dialect) -> bool:
    """Unrelated projects choose the same short names, such as `tt`."""
    return 2 * sum(name in base.ops for name in own.ops) >= min(len(own.ops), len(base.ops))


def _renamed_in(own: Dialect, base: Dialect) -> list[OpDef | ParametricDef]:
    """The catalog's definitions that the project lacks, and of which it has the like under a new name."""

    def among(ours: Mapping[str, _D], theirs: Mapping[str, _D], outline: Callable[[_D], object]) -> list[_D]:
        new = [outline(ours[name]) for name in ours if name not in theirs]
        return [theirs[name] for name in theirs if new and name not in ours and outline(theirs[name]) in new]

    return [
        *among(own.ops, base.ops, _op_outline),
        *among(own.types, base.types, _parametric_outline),
        *among(own.attributes, base.attributes, _parametric_outline),
    ]


def _is_named_by_rules(definition: OpDef | ParametricDef) -> bool:
    """Whether the hand-written code for other ops may look for it."""
    return isinstance(definition, ParametricDef) or bool(definition.regions or definition.traits & _LOOKED_FOR)


def _nearest(rivals: dict[str, list[DialectPart]], path: Path | None) -> str:
    def rank(home: str) -> tuple[int, bool, int, str]:
        return -closeness(home, str(path or "")), rivals[home][0].is_partial, home.count(os.sep), home

    return min(rivals, key=rank)


def _chained(mappings: list[Any]) -> Mapping[str, Any]:
    return mappings[0] if len(mappings) == 1 else ChainMap(*mappings)


def _as_known(own: _D, known: _D | None) -> _D | None:
    """A project's definition as the catalog's hooks need it; None unless it has the parts that they use."""
    if known is None:
        return None
    if isinstance(own, ParametricDef):
        return replace(own, bundled=True) if _parametric_outline(own) == _parametric_outline(known) else None
    # ODS lets results go unnamed.
    names = {
        ours.name: theirs.name for ours, theirs in zip(own.results, known.results, strict=False) if "#" in ours.name
    }
    own = _renamed(own, names)
    if _op_outline(own) != _op_outline(known):
        return None
    # The hand-written code may ask for any of the catalog's attributes, and the catalog knows some C++.
    fields = {**known.fields, **own.fields}
    return replace(own, bundled=True, fields=fields, default_dialect=own.default_dialect or known.default_dialect)


def _renamed(op: OpDef, results: Mapping[str, str]) -> OpDef:
    def new(name: str) -> str:
        return results.get(name, name)

    return replace(
        op,
        results=[replace(group, name=new(group.name)) for group in op.results],
        same_types=[list(map(new, names)) for names in op.same_types],
        relations=[each._replace(source=new(each.source), target=new(each.target)) for each in op.relations],
    )


def _op_outline(op: OpDef) -> object:
    return (
        [[(group.name, group.arity) for group in groups] for groups in (op.operands, op.results)],
        [[(each.name, each.variadic) for each in declared] for declared in (op.regions, op.successors)],
        {name for name, field in op.fields.items() if not field.optional},
        op.has_custom_syntax,
    )


def _parametric_outline(definition: ParametricDef) -> object:
    return [field.name.lower().replace("_", "") for field in definition.parameters], definition.format is None

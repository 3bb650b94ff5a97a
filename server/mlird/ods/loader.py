"""Dialect data to definitions, each built when it is first asked for. Nothing here needs lark."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from mlird.ir import formats
from mlird.ir.definitions import (
    Arity,
    Condition,
    Constraint,
    Dialect,
    Documentation,
    Effect,
    EffectKind,
    EnumDef,
    Field,
    Group,
    OpDef,
    ParametricDef,
    RegionDef,
    Relation,
    Spelling,
    SuccessorDef,
)
from mlird.ir.descriptions import describe_condition, describe_constraint
from mlird.ir.predicates import Compiler
from mlird.ir.registry import Registry

_R = TypeVar("_R")
_V = TypeVar("_V")
_Data = Mapping[str, Any]


def load_dialect(data: _Data, origin: str, *, bundled: bool = False, peers: Registry | None = None) -> Dialect:
    """Constraints ask `peers` which interfaces other dialects' types and attributes have; else that is unknown."""
    return _Loader(data, origin, bundled, peers).dialect


class LazyMapping(Mapping[str, _V]):
    def __init__(self, rows: Mapping[str, _R], build: Callable[[str, _R], _V]) -> None:
        self._rows: Mapping[str, Any] = rows
        self._build: Callable[[str, Any], _V] = build
        self._built: dict[str, _V] = {}

    def __getitem__(self, name: str) -> _V:
        if name not in self._built:
            self._built[name] = self._build(name, self._rows[name])
        return self._built[name]

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class _Loader:
    def __init__(self, data: _Data, origin: str, bundled: bool, peers: Registry | None) -> None:
        self._bundled = bundled
        self._constraint = cache(lambda position: self._build_constraint(data["constraints"][position]))
        self._enum = cache(lambda position: EnumDef(**data["enums"][position]))
        self.dialect = Dialect(
            data["name"],
            LazyMapping(data["ops"], self._op),
            LazyMapping(data["types"], self._parametric),
            LazyMapping(data["attributes"], self._parametric),
            origin,
            data["extensible"],
            bundled=bundled,
            allows_unknown_ops=data.get("allows_unknown_ops", False),
            downstream=data.get("downstream", False),
        )
        self._compiler = Compiler(peers or Registry({data["name"]: lambda: self.dialect}))

    def _op(self, name: str, row: _Data) -> OpDef:
        return OpDef(
            name,
            operands=[self._group(each) for each in row.get("operands", ())],
            results=[self._group(each) for each in row.get("results", ())],
            fields={each["name"]: self._field(each) for each in row.get("fields", ())},
            regions=[RegionDef(**each) for each in row.get("regions", ())],
            successors=[SuccessorDef(**each) for each in row.get("successors", ())],
            effects=[Effect(EffectKind(kind), *on) for kind, *on in row["effects"]] if "effects" in row else None,
            parents=row.get("parents", ()),
            implicit_terminator=row.get("implicit_terminator"),
            default_dialect=row.get("default_dialect", ""),
            same_types=row.get("same_types", ()),
            relations=[
                Relation(source, target, self._compiler.derivation(tree))
                for source, target, tree in row.get("relations", ())
            ],
            conditions=[
                Condition(describe_condition(tree), self._compiler.predicate(tree))
                for tree in row.get("conditions", ())
            ],
            has_custom_syntax=row.get("has_custom_syntax", False),
            **self._common(row),
        )

    def _parametric(self, name: str, row: _Data) -> ParametricDef:
        return ParametricDef(name, [self._field(each) for each in row.get("parameters", ())], **self._common(row))

    def _common(self, row: _Data) -> dict[str, Any]:
        documentation = row.get("documentation")
        return {
            "format": None if row.get("format") is None else _elements(row["format"]),
            "traits": frozenset(row.get("traits", ())),
            "record": row.get("record", ""),
            "source": row.get("source", ""),
            "documentation": Documentation(path=row.get("source"), **documentation) if documentation else None,
            "bundled": self._bundled,
        }

    def _group(self, row: _Data) -> Group:
        arity = Arity(row.get("arity", "one"))
        return Group(row["name"], self._constraint(row["constraint"]), arity, row.get("sizes_attribute"))

    def _field(self, row: _Data) -> Field:
        built = {
            "constraint": self._constraint(row["constraint"]),
            "spelling": Spelling(row["spelling"]),
            "value_type": self._compiler.constant_type(row.get("value_type")),
            "enum": self._enum(row["enum"]) if "enum" in row else None,
        }
        return Field(**{**row, **built})

    def _build_constraint(self, row: _Data) -> Constraint:
        name, tree = row.get("name", ""), row["predicate"]
        buildable = self._compiler.constant_type(row.get("buildable"))
        check = self._compiler.constraint(tree)
        summary = describe_constraint(tree, name)
        return Constraint(name, summary, check, buildable, row.get("definition"), row.get("may_parse_itself", False))


def _elements(trees: Sequence[Any]) -> formats.Format:
    return tuple([_element(tree) for tree in trees])


def _element(tree: Any) -> formats.Element:
    match tree:
        case str():
            return formats.Variable(tree[1:]) if tree.startswith("$") else formats.Literal(tree)
        case ["space", text]:
            return formats.Space(text)
        case ["directive", name, arguments]:
            return formats.Directive(name, _elements(arguments))
        case ["custom", name, arguments]:
            return formats.Custom(name, _elements(arguments))
        case ["optional", present, absent, anchor, inverted]:
            return formats.OptionalGroup(_elements(present), _elements(absent), _element(anchor), inverted)
        case ["oilist", clauses]:
            return formats.Clauses(tuple([_elements(clause) for clause in clauses]))
    raise ValueError(f"not an element of a format: {tree!r}")

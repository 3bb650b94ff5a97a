"""Decodes a whole bytecode file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Final

from mlird.bytecode.builtin import BUILTIN
from mlird.bytecode.container import Container, Resource, producer_of
from mlird.bytecode.cursor import Budget, Foreign
from mlird.bytecode.elements import LARGEST_SHOWN, hexadecimal
from mlird.bytecode.entries import Entries, Reader
from mlird.bytecode.ops import OpWriter
from mlird.bytecode.quant import QUANT
from mlird.bytecode.xla import XLA
from mlird.ir.attributes import name_text, quoted
from mlird.ir.registry import Registry
from mlird.text.limits import MAX_FILE_SIZE

_ENCODINGS: Final = {"builtin": BUILTIN, "quant": QUANT, **XLA}
_LEAST_BUDGET: Final = 16 << 20
_TEXT_FOR_A_BYTE: Final = 200
_BLOB, _BOOLEAN, _STRING = range(3)


def decode(data: memoryview, registry: Registry, *, keeps_weights: bool = False) -> str:
    """Generic text, with locations. Raises `Undecodable`."""
    try:
        budget = Budget(min(_LEAST_BUDGET + _TEXT_FOR_A_BYTE * len(data), MAX_FILE_SIZE))
        entries = Entries(Container(data, budget), budget, _ENCODINGS, keeps_weights)
        ops = OpWriter(entries, registry).lines()
    except Foreign as reason:
        raise Foreign(f"mlird can't decode this bytecode from {quoted(producer_of(data))}: {reason}") from None
    # Only the location of an op or an argument may use an alias before its definition.
    first, second = (entries.locations, ops) if entries.has_location_attribute else (ops, entries.locations)
    return "\n".join([*first, *second, *_metadata(entries), ""])


def _metadata(entries: Entries) -> Iterator[str]:
    def group(owner: str, members: Iterator[Resource]) -> str:
        values = ((entries.budget.spend(each.key), _value(each, entries)) for each in members)
        listed = ",\n".join(f"      {name_text(key)}: {value}" for key, value in values if value)
        return listed and f"    {entries.budget.spend(name_text(owner))}: {{\n{listed}\n    }}"

    kinds = []
    for is_external, resources in groupby(entries.file.resources, lambda each: each.is_external):
        groups = ",\n".join(filter(None, (group(*each) for each in groupby(resources, lambda each: each.owner))))
        kinds.append(groups and f"  {'external' if is_external else 'dialect'}_resources: {{\n{groups}\n  }}")
    if any(kinds):
        yield from ("{-#", ",\n".join(filter(None, kinds)), "#-}")


def _value(resource: Resource, entries: Entries) -> str | None:
    r = Reader(resource.data, entries)
    if not r.left:
        return None
    if resource.kind == _BOOLEAN:
        return "true" if r.byte() else "false"
    if resource.kind == _STRING:
        return quoted(r.string())
    alignment, size = r.number(), r.number()
    if resource.kind != _BLOB or alignment >> 32:
        raise r.fault("this is no resource")
    r.skip_padding(alignment)
    blob = r.part(size).rest()
    if size > LARGEST_SHOWN and not entries.keeps_weights:
        return None
    return f'"0x{alignment.to_bytes(4, "little").hex().upper()}{hexadecimal(r, blob)}"'

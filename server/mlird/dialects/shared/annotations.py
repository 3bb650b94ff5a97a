"""The attributes that a dialect puts on the functions, parameters and modules of any other, as `llvm.noalias`.

They are checked here because a file may use one without any op of its dialect, which is then never loaded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import (
    AffineMapAttr,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    DictionaryAttr,
    IntegerAttr,
    StridedAttr,
    StringAttr,
    TypeAttr,
    UnitAttr,
    UnknownAttr,
)
from mlird.ir.form import Form
from mlird.ir.types import I1, I32
from mlird.sema.traits import shown

hooks = Hooks()

_Expectation: TypeAlias = tuple[str, Callable[[Attribute], bool]]


def _of_kind(summary: str, *kinds: type[Attribute]) -> _Expectation:
    return summary, lambda value: isinstance(value, kinds)


def _sizes(summary: str, *counts: int) -> _Expectation:
    return summary, lambda v: isinstance(v, DenseArrayAttr) and v.element is I32 and len(v.values) in counts


def _named(name: str) -> _Expectation:
    return f"a #{name}", lambda value: isinstance(value, DialectAttr) and value.name == name


def _each(dialect: str, names: str, expectation: _Expectation) -> dict[str, _Expectation]:
    return {f"{dialect}.{name}": expectation for name in names.split()}


_ACCESSES = [StringAttr(word) for word in ("none", "read", "write", "read-write")]
_INTEGER = _of_kind("an integer", IntegerAttr)
_ON_PARTS: dict[str, _Expectation] = {
    "bufferization.writable": ("true or false", lambda value: isinstance(value, IntegerAttr) and value.type is I1),
    "bufferization.access": ('"none", "read", "write" or "read-write"', _ACCESSES.__contains__),
    "bufferization.buffer_layout": _of_kind("a memref layout", AffineMapAttr, StridedAttr, DialectAttr),
    **_each(
        "llvm",
        "noalias readonly readnone writeonly nest nocapture nofree nonnull signext zeroext noundef inreg returned",
        _of_kind("a bare name, without a value", UnitAttr),
    ),
    **_each("llvm", "sret byval byref inalloca preallocated elementtype", _of_kind("a type", TypeAttr)),
    **_each("llvm", "align dereferenceable dereferenceable_or_null", _INTEGER),
}
_PARAMETER_ONLY = frozenset({
    "llvm.allocalign", "llvm.allocptr", "llvm.byval", "llvm.byref", "llvm.inalloca", "llvm.nest", "llvm.nocapture",
    "llvm.nofree", "llvm.preallocated", "llvm.readnone", "llvm.readonly", "llvm.returned", "llvm.alignstack",
    "llvm.sret", "llvm.writeonly",
})  # fmt: skip
_ON_OPS: dict[str, _Expectation] = {
    **_each("gpu", "known_block_size known_grid_size", _sizes("3 sizes, as in 'array<i32: 1, 1, 1>'", 3)),
    **_each("nvvm", "maxntid reqntid cluster_dim", _sizes("1 to 3 sizes, as in 'array<i32: 1, 1>'", 1, 2, 3)),
    **_each("nvvm", "minctasm maxnreg cluster_max_blocks", _INTEGER),
    "llvm.data_layout": _of_kind("a string", StringAttr),
    **{name: _named(name) for name in ("dlti.dl_spec", "dlti.map", "dlti.target_system_spec")},
}
_HOLDERS = {"gpu.container_module": "builtin.module", "nvvm.kernel": "llvm.func", "rocdl.kernel": "llvm.func"}


def part_attributes(form: Form, name: str) -> Iterator[Mapping[str, Attribute]]:
    """Those of each parameter in `arg_attrs`, or of each result in `res_attrs`."""
    listed = form.attributes.get(name)
    for each in listed.elements if isinstance(listed, ArrayAttr) else ():
        yield each.entries if isinstance(each, DictionaryAttr) else {}


def _misfit(key: str, value: Attribute, table: Mapping[str, _Expectation], closed: str) -> str | None:
    """The dialect `closed` refuses the names that it does not know."""
    if key in table:
        summary, fits = table[key]
        if not isinstance(value, UnknownAttr) and not fits(value):
            return f"expects '{key}' to be {summary}, but found {shown(value)}"
    elif key.startswith(f"{closed}."):
        names = ", ".join(f"'{name}'" for name in table if name.startswith(f"{closed}."))
        return f"expects one of {names}, but found '{key}'"
    return None


@hooks.rule("FunctionOpInterface")
def parts_are_annotated_well(form: Form) -> str | None:
    for entries in part_attributes(form, "arg_attrs"):
        for key, value in entries.items():
            if message := _misfit(key, value, _ON_PARTS, "bufferization"):
                return message
    for entries in part_attributes(form, "res_attrs"):
        for key, value in entries.items():
            if key in _PARAMETER_ONLY:
                return f"can have '{key}' on a parameter, but not on its result"
            if key.startswith("llvm.") and (message := _misfit(key, value, _ON_PARTS, "")):
                return message
    return None


@hooks.rule("FunctionOpInterface")
def op_is_annotated_well(form: Form) -> str | None:
    for key, value in form.attributes.items():
        if _HOLDERS.get(key, form.name) != form.name:
            return f"can't have '{key}', which belongs on '{_HOLDERS[key]}'"
        if message := _misfit(key, value, _ON_OPS, "dlti"):
            return message
    return None

"""`composite` and `custom_call`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import check_call, find_callee, signature_of
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.stablehlo.compatibility import compatible
from mlird.dialects.stablehlo.spec import Steps, numbered, unless
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr, DialectAttr, DictionaryAttr, StringAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, integers_in, known
from mlird.ir.tree import Op
from mlird.ir.types import MemRefType, ShapedType, TensorType, TupleType, Type
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.text.plurals import counted
from mlird.text.regex import regex

hooks = Hooks()

_NAMESPACED = regex(r"[a-zA-Z]\w*(?:\.[\w$]+)+", re.ASCII)
_BUFFER_CALLS: dict[str, tuple[list[type], list[type], str]] = {
    "CreateBuffer": ([], [MemRefType], "take nothing and give a memref"),
    "Pin": ([TensorType], [MemRefType], "take a tensor and give a memref"),
    "Unpin": ([MemRefType], [TensorType], "take a memref and give a tensor"),
}


@hooks.rule("stablehlo.composite")
@numbered
def name_has_a_namespace(form: Form) -> Steps:
    name = form.attribute("name", StringAttr)
    yield 1, unless(_NAMESPACED.fullmatch(name.value), f'expects a name such as "my.op", but found {name.text}')


@hooks.context_rule("stablehlo.composite")
def decomposition_has_its_signature(op: Op, context: Context) -> Problem | None:
    callee = find_callee(op, context, "func.func", "decomposition")
    if isinstance(callee, Problem):
        return callee
    signature = signature_of(callee)
    return check_call(op, callee, op.form.operand_types, signature.inputs, signature.results)


@hooks.rule("stablehlo.custom_call")
@numbered
def configuration_fits_api(form: Form) -> Steps:
    is_typed = "api_version" in form.attributes and form.keyword("api_version") == "API_VERSION_TYPED_FFI"
    found = form.attributes.get("backend_config")
    if found is not None and isinstance(found, DictionaryAttr) != is_typed:
        wanted = "a dictionary, since" if is_typed else "a string, unless"
        yield 0, f"expects 'backend_config' to be {wanted} 'api_version' is 4, the typed FFI"


@hooks.rule("stablehlo.custom_call")
@numbered
def layouts_order_dimensions(form: Form) -> Steps:
    given = [name for name in ("operand_layouts", "result_layouts") if name in form.attributes]
    yield 0, unless(len(given) != 1, "expects 'operand_layouts' and 'result_layouts' together, but found only one")
    results = known(form.result_types)
    if len(results) == 1 and isinstance(results[0], TupleType):
        results = results[0].elements
    for name, subjects in zip(given, (known(form.operand_types), results), strict=False):
        layouts = form.attribute(name, ArrayAttr).elements
        wanted = f"{counted(len(subjects), 'layout')} in '{name}'"
        yield 0, unless(len(layouts) == len(subjects), f"expects {wanted}, but found {len(layouts)}")
        for layout, subject in zip(map(integers_in, layouts), subjects, strict=True):
            yield (
                0,
                unless(not isinstance(subject, TupleType), f"expects no tuple beside '{name}', but found {subject}"),
            )
            shape = subject.shape if isinstance(subject, ShapedType) else ()
            if shape is not None and sorted(layout) != list(range(len(shape))):
                yield (
                    0,
                    f"expects the layout of {subject} to list each dimension once, but found {sizes_text(layout)}",
                )


def _aliases(form: Form) -> Iterator[Mapping[str, Any]]:
    if "output_operand_aliases" in form.attributes:
        for each in form.attribute("output_operand_aliases", ArrayAttr).elements:
            if not isinstance(each, DialectAttr) or each.parameters is None:
                raise Unknown
            yield each.parameters


def _parts(whole: Type, path: tuple[int, ...] = ()) -> dict[tuple[int, ...], Type]:
    """The type and all within it, by the indices that lead there."""
    found = {path: whole}
    for index, member in enumerate(whole.elements if isinstance(whole, TupleType) else ()):
        found |= _parts(member, (*path, index))
    return found


def _output(form: Form) -> Type:
    results = known(form.result_types)
    return results[0] if len(results) == 1 else types.tuple_of(results)


@hooks.rule("stablehlo.custom_call")
@numbered
def aliases_join_equal_types(form: Form) -> Steps:
    operands, outputs = known(form.operand_types), _parts(_output(form))
    for alias in _aliases(form):
        index, inner, outer = alias["operand_index"], alias["operand_tuple_indices"], alias["output_tuple_indices"]
        yield (
            0,
            unless(0 <= index < len(operands), f"expects an 'operand_index' below {len(operands)}, but found {index}"),
        )
        source, target = _parts(operands[index]).get(tuple(inner)), outputs.get(tuple(outer))
        yield (
            0,
            unless(
                source, f"expects 'operand_tuple_indices' to lead into {operands[index]}, but found {sizes_text(inner)}"
            ),
        )
        yield (
            0,
            unless(target, f"expects 'output_tuple_indices' to lead into {outputs[()]}, but found {sizes_text(outer)}"),
        )
        yield (
            0,
            unless(
                not differ(source, target), f"expects an alias between equal types, but found {source} and {target}"
            ),
        )


@hooks.rule("stablehlo.custom_call")
@numbered
def buffers_have_an_origin(form: Form) -> Steps:
    target = form.attribute("call_target_name", StringAttr).value
    operands, results = known(form.operand_types), known(form.result_types)
    if target in _BUFFER_CALLS:
        *kinds, wanted = _BUFFER_CALLS[target]
        fits = [list(map(type, operands)), list(map(type, results))] == kinds
        yield 0, unless(fits, f"expects '@{target}' to {wanted}, but found {types.function(operands, results)}")
        for operand in operands:
            yield 0, compatible("its result", results[0], operand)
        return
    aliased = {tuple(alias["output_tuple_indices"]) for alias in _aliases(form)}
    for path, part in _parts(_output(form)).items():
        if isinstance(part, MemRefType) and path not in aliased:
            yield 0, f"expects 'output_operand_aliases' to name the operand that its result {part} comes from"

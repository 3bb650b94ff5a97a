"""The indexing maps of structured ops, against their loops and the shapes of their operands."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.linalg.named import maps_of, subscripts_of
from mlird.dialects.linalg.operands import mnemonic_of, shape_of
from mlird.dialects.shared.shapes import written_maps
from mlird.ir.affine import AffineMap, Binary, Dim, evaluate, expr_text
from mlird.ir.attributes import AffineMapAttr, ArrayAttr, Attribute
from mlird.ir.form import Form, Unknown, known
from mlird.ir.types import DYNAMIC
from mlird.text.plurals import counted

hooks = Hooks()

_COMPARE_SHAPES = ("broadcast", "map", "reduce", "transpose")
"""These ops have stricter rules of their own."""
_MEMOIZED = "linalg.memoized_indexing_maps"
"""MLIR leaves this on the named ops that it prints in the generic form, and trusts it when it reads them."""


def indexing_maps(form: Form) -> Sequence[AffineMap]:
    subscripts = subscripts_of(mnemonic_of(form))
    if form.definition and "indexing_maps" in form.definition.fields and "indexing_maps" in form.attributes:
        return written_maps(form)
    if subscripts is not None and _MEMOIZED in form.attributes:
        return written_maps(form, _MEMOIZED)
    if subscripts is not None:
        return maps_of(subscripts, _steps(form, "strides"), _steps(form, "dilations"))
    if form.name == "linalg.elementwise" or not form.operands:
        raise Unknown
    ranks = [len(shape_of(each)) for each in known(form.operand_types)]
    return [AffineMap.identity(ranks[-1]) if rank else AffineMap(ranks[-1], 0, ()) for rank in ranks]


def _steps(form: Form, name: str) -> tuple[int, ...]:
    declared = form.definition is not None and name in form.definition.fields
    return tuple(form.integers(name)) if declared and name in form.attributes else ()


def loop_count(form: Form) -> int:
    mnemonic = mnemonic_of(form)
    if mnemonic == "generic":
        return len(form.attribute("iterator_types", ArrayAttr).elements)
    if subscripts := subscripts_of(mnemonic):
        return maps_of(subscripts)[0].dims
    if mnemonic == "contract" and (maps := written_maps(form)):
        return maps[-1].dims
    if mnemonic == "contract" or not form.operands:
        raise Unknown
    return len(shape_of(known(form.operand_types)[0 if mnemonic == "reduce" else -1]))


@hooks.implied_attributes("LinalgOp")
def memoized_maps(form: Form) -> dict[str, Attribute]:
    subscripts = subscripts_of(mnemonic_of(form))
    if subscripts is None:
        raise Unknown
    maps = maps_of(subscripts, _steps(form, "strides"), _steps(form, "dilations"))
    return {_MEMOIZED: ArrayAttr([AffineMapAttr(each) for each in maps])}


@hooks.rule("ConvolutionOpInterface")
def windows_move(form: Form) -> str | None:
    mnemonic_of(form)
    name = next((name for name in ("strides", "dilations") if 0 in _steps(form, name)), None)
    return f"expects no 0 among its '{name}'" if name and _MEMOIZED not in form.attributes else None


@hooks.rule("LinalgOp")
def maps_fit_operands(form: Form) -> str | None:
    if mnemonic_of(form) in _COMPARE_SHAPES:
        return None
    maps, loops = indexing_maps(form), loop_count(form)
    if len(maps) != len(form.operands):
        return f"expects an indexing map for each of {counted(len(form.operands), 'operand')}, but found {len(maps)}"
    for index, (each, operand) in enumerate(zip(maps, known(form.operand_types), strict=True)):
        if each.symbols:
            return f"expects no symbols in indexing map #{index}, but found {each.symbols}"
        if each.dims != loops:
            return f"expects indexing map #{index} to take {counted(loops, 'loop')}, but it takes {each.dims}"
        if len(shape_of(operand)) != len(each.results):
            reason = " to match its indexing map" * ("indexing_maps" in form.attributes)
            return f"expects operand #{index} to have rank {len(each.results)}{reason}, but found {operand}"
    return _shapes_fit_loops(maps, [shape_of(each) for each in known(form.operand_types)], loops)


def _shapes_fit_loops(maps: Sequence[AffineMap], shapes: Sequence[Sequence[int]], loops: int) -> str | None:
    """Each loop takes its size from the first dimension that it indexes alone."""
    sources: dict[int, tuple[int, int]] = {}
    for operand, each in enumerate(maps):
        for axis, expr in enumerate(each.results):
            if isinstance(expr, Dim):
                sources.setdefault(expr.position, (operand, axis))
    if len(sources) < loops:
        loop = min(set(range(loops)) - sources.keys())
        point = [1009 * (n + 1) ** 2 + 7 for n in range(loops)]
        if any(evaluate(expr, point) == point[loop] for each in maps for expr in each.results):
            raise Unknown  # MLIR may simplify that result to the loop alone.
        return f"can't tell the size of loop d{loop}, since no indexing map has it alone as a result"
    sizes = [shapes[operand][axis] for _, (operand, axis) in sorted(sources.items())]
    if DYNAMIC in sizes:
        return None
    corners = [0] * loops, [size - 1 for size in sizes]
    for operand, (each, shape) in enumerate(zip(maps, shapes, strict=True)):
        for axis, (expr, size) in enumerate(zip(each.results, shape, strict=True)):
            if size <= 0 or (isinstance(expr, Dim) and size == sizes[expr.position]):
                continue
            place = f"dimension {axis} of operand #{operand}"
            if isinstance(expr, Dim):
                source = "dimension {1} of operand #{0}".format(*sources[expr.position])
                return f"expects {place} to have size {sizes[expr.position]} like {source}, but found {size}"
            first, last = (evaluate(expr, corner) for corner in corners)
            if first is None or last is None:
                raise Unknown
            if min(first, last) < 0:
                return f"indexes {place} with {expr_text(expr)}, which reaches {min(first, last)}"
            if max(first, last) >= size:
                return f"expects {place} to have a size of at least {max(first, last) + 1}, but found {size}"
    return None


def _is_plain_sum(expr: Binary) -> bool:
    return expr.operator == "+" and not isinstance(expr.left, Binary) and not isinstance(expr.right, Binary)


def _loops_of(subject: AffineMap) -> list[int] | None:
    """The loop in each result; None if a result is anything else."""
    if any(isinstance(expr, Binary) and not _is_plain_sum(expr) for expr in subject.results):
        raise Unknown  # MLIR may simplify it to a loop.
    loops = [expr.position for expr in subject.results if isinstance(expr, Dim)]
    return loops if len(loops) == len(subject.results) else None


# The loops that a batched input with fewer than three dimensions may keep.
_BATCH_BROADCASTS = (([3], [0, 3], [1, 3]), ([3], [0, 3], [3, 2]))


@hooks.rule("linalg.matmul", "linalg.batch_matmul", "linalg.batch_reduce_matmul")
def maps_transpose_or_broadcast(form: Form) -> str | None:
    maps, defaults = written_maps(form), maps_of(subscripts_of(mnemonic_of(form)) or "")
    if maps == defaults or len(maps) != 3:
        return None
    batched = form.name != "linalg.matmul"
    for index, (each, default) in enumerate(zip(maps[:2], defaults, strict=False)):
        loops = _loops_of(each)
        if loops is None or not set(each.results) <= set(default.results):
            allowed = ", ".join(map(expr_text, default.results))
            return f"expects indexing map #{index} to use only {allowed}, but found {each.text}"
        if len(loops) < len(default.results):
            if loops not in (_BATCH_BROADCASTS[index] if batched else ([2],)):
                return f"can't broadcast operand #{index} with the map {each.text}"
        elif batched and loops[0] != 0:
            return f"expects indexing map #{index} to start with the batch loop d0, but found {each.text}"
    if batched and _loops_of(maps[2]) != _loops_of(defaults[2]):
        return f"expects the output's indexing map to be {defaults[2].text}, but found {maps[2].text}"
    return None


@hooks.rule("linalg.contract")
def maps_describe_contraction(form: Form) -> str | None:
    used: list[set[int]] = []
    for index, each in enumerate(written_maps(form)):
        loops = _loops_of(each)
        if loops is None or len(set(loops)) != len(loops):
            return f"expects the results of indexing map #{index} to be distinct loops, but found {each.text}"
        used.append(set(loops))
    if len(used) != 3:
        return None
    left, right, output = used
    if lonely := (left ^ right) - output:
        return f"expects loop d{min(lonely)} to index the output or both inputs, but it indexes only one input"
    if not (left & right) - output:
        return "expects a loop to contract: one that indexes both inputs but not the output"
    return None

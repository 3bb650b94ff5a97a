"""The quick fix for numbers that stand where an op takes values: a constant for each, above the op."""

from __future__ import annotations

import re
from itertools import count

from mlird.ide.results import QuickFix, TextEdit
from mlird.ir.tree import Op
from mlird.ir.types import INDEX, FloatType, Type
from mlird.sema.advice import numbers_for_values
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import find_owner
from mlird.text.diagnostics import Diagnostic
from mlird.text.lines import new_line_at

# Others have constants of their own.
_USING_ARITH = frozenset({"arith", "math", "index", "func", "cf", "scf", "affine", "memref", "tensor", "vector"})


def constant_fix(analysis: MlirAnalysis, error: Diagnostic) -> QuickFix | None:
    op, buffer = analysis.op_at(error.start), analysis.buffer
    if op.block is None or op.name.partition(".")[0] not in _USING_ARITH:
        return None
    edits, names, lines = [], dict[str, str](), ""
    for start, end, value, type in numbers_for_values(analysis.trials(op), error):
        if value is None or type is None:
            return None
        if value not in names:
            name = _usual_name(value.partition(" ")[0], type)
            if not _is_constant(op, name, value):
                name = _unused(analysis, name, set(names.values()))
                lines += f"{name} = arith.constant {value}{new_line_at(buffer, op.offset)}"
            names[value] = name
        edits.append(TextEdit(start, end, names[value]))
    if not edits:
        return None
    definitions = [TextEdit(op.offset, op.offset, lines)] if lines else []
    return QuickFix(f"Use {', '.join(names.values())} from 'arith.constant'", definitions + edits, error, True)


def _usual_name(literal: str, type: Type) -> str:
    """As MLIR's printer would call it."""
    return "%cst" if isinstance(type, FloatType) else f"%c{literal}" + f"_{type}" * (type is not INDEX)


def _is_constant(user: Op, name: str, value: str) -> bool:
    owner = find_owner(user, name)
    if not isinstance(owner, Op) or owner.name != "arith.constant" or owner.offset > user.offset:
        return False
    found = owner.form.attributes.get("value")
    is_visible = any(each.block is owner.block for each in (user, *user.ancestors()))
    return is_visible and found is not None and found.text == value


def _unused(analysis: MlirAnalysis, name: str, taken: set[str]) -> str:
    def is_free(candidate: str) -> bool:
        pattern = re.compile(rf"{re.escape(candidate)}(?![\w$.-])")
        return candidate not in taken and next(analysis.buffer.finditer(pattern), None) is None

    return next(filter(is_free, (f"{name}_{number}" if number else name for number in count())))

"""The first candidates: the ops that the command's message blames, with ever more around them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlird.cutting.flow import Flow
from mlird.cutting.program import Program
from mlird.cutting.reducing.failures import INPUT, Clues
from mlird.cutting.reducing.moves import with_constants, with_only
from mlird.cutting.slices import op_on_line
from mlird.ir.attributes import quoted
from mlird.ir.tree import Op
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal

_DEPTHS = (0, 1, 3)


def around_suspects(program: Program, clues: Clues) -> Iterator[str]:
    placed, named = _at_place(program, clues), [op for op in program.ops if op.name in clues.op_names]
    for suspects in ([op for op in placed if op in named] or placed, named):
        ops = {each for op in suspects for each in (op, *program.inside(op))}
        for depth in range(_DEPTHS[-1] + 1) if ops else ():
            if depth in _DEPTHS:
                yield with_only(program, with_constants(program, ops))
            sources = {each.defining_op for op in ops for each in program.used_by(op)}
            ops |= {each for op in sources if op for each in (op, *program.inside(op))}
        if len(suspects) == 1:
            yield with_only(program, Flow(program, suspects[0]).feeding())


def _at_place(program: Program, clues: Clues) -> list[Op]:
    if clues.file == INPUT:
        buffer = Buffer(program.text)
        try:
            return (
                [op_on_line(program, buffer.line_offset(clues.line - 1))] if 0 < clues.line <= buffer.line_count else []
            )
        except Refusal:
            return []
    place = re.compile(re.escape(f"{quoted(clues.file)}:{clues.line}:{clues.column}") + r"\b")
    expand = program.view.aliases.expand
    return [op for op in program.ops if clues.file and op.form.location and place.search(expand(op.form.location))]

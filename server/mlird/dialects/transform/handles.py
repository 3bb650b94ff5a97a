"""Finds the use of a handle that an earlier op has consumed. MLIR reports that only when the script runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from mlird.dialects.hooks import Hooks
from mlird.dialects.transform.sequences import OPS, VALUES, consumed_by, consumed_by_include, kind_of
from mlird.ir.form import Unknown
from mlird.ir.tree import Block, Op, Value
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Note, Problem
from mlird.text.diagnostics import Severity

hooks = Hooks()

_SCRIPTS = ("transform.named_sequence", "transform.sequence")


@hooks.context_rule(*_SCRIPTS)
def consumed_handles_are_not_used(op: Op, context: Context) -> Problem | None:
    return next(_late_uses(entry_block(op.regions[0]), {}, context), None)


def _late_uses(block: Block, consumers: dict[Value, Op], context: Context) -> Iterator[Problem]:
    """What a region consumes counts only within it, since it may not run."""
    for op in block.ops:
        form, handles = op.form, dict[int, Value]()
        for index in range(len(form.operands)) if form.certain and not form.has_trait("Terminator") else ():
            with suppress(Unknown):
                if kind_of((value := context.value(op, index)).type) in (OPS, VALUES):
                    handles[index] = value
        for index, value in handles.items():
            if consumer := consumers.get(value):
                message = f"the handle '{value.name}' is used after '{consumer.name}' has consumed it"
                notes, slot = [Note(consumer, None, "consumed here")], form.operands[index]
                yield Problem("consumed-handle", message, op, slot, notes, Severity.WARNING, cause=value)
        for inner in (block for region in op.regions for block in region.blocks):
            yield from _late_uses(inner, dict(consumers), context)
        with suppress(Unknown):
            consumed = consumed_by_include(op, context) if op.name == "transform.include" else consumed_by(op)
            consumers.update({handles[index]: op for index in consumed if index in handles})

"""Everything that an analysis knows, as plain data, and random edits to compare it under."""

from mlird.ir.form import MarkKind
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import resolve
from mlird.sema.symbols import find_symbol
from mlird.text.buffer import Buffer

TYPED = [
    *'"{}()<>[],:= \n\t', "//", "%0", "%a", "@f", "^bb1", "^bb1:\n", "i32", "x", "#map", "!t", "\r\n", "\n// -----\n",
    "\n}\n", " {\n", "return\n", "acme.op ", "// expected-error @below\n", "\n#map = 1\n",
    "// RUN: split-file %s\n", "\n//--- a.c\n",
]  # fmt: skip


def snapshot(analysis):
    rows = [analysis.diagnostics(), [(unit.start, unit.end, unit.banner) for unit in analysis.units]]
    for unit in analysis.units:
        for op in unit.root.walk():
            rows.append((op.name, op.offset, op.width, [(r.offset, r.width) for r in op.regions if r.width]))
            for slot in range(len(op.names)):
                value = resolve(op, slot)
                rows.append((op.span(slot), value and (value.holder.span(value.slot), str(value.likely_type))))
            for mark in op.form.marks:
                target = find_symbol(op, mark.value) if mark.kind is MarkKind.SYMBOL else None
                rows.append((mark.kind, op.span(mark), target and target.offset))
    return rows


def fresh(analysis):
    other = MlirAnalysis(Buffer(analysis.buffer.text), analysis.registry)
    other.refresh()
    return other


def random_edit(text, rng):
    """The start, the end and the new text."""
    lines = text.splitlines(keepends=True) or [""]
    roll, start = rng.random(), rng.randint(0, len(text))
    if roll < 0.3:
        row = rng.randrange(len(lines))
        start = sum(map(len, lines[:row]))
        return start, start + len(lines[row]) * (roll < 0.2), rng.choice(lines) * (roll > 0.1)
    end = min(start + rng.choice([0, 0, 0, 1, 1, 3, 40]), len(text))
    return start, end, rng.choice([*TYPED, *[""] * 12])

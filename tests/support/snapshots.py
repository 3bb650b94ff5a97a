"""Everything that an analysis knows, as plain data, and random edits to compare it under."""

import random
import re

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
WORDS = [re.compile(each) for each in (r"%\w+", r"@\w+", r"\^\w+", r"[if]\d+\b|index\b", r"(?<![%\w])\d+")]


def snapshot(analysis):
    rows = [analysis.diagnostics(), [(tree.start, tree.end, tree.banner) for tree in analysis.trees]]
    for tree in analysis.trees:
        for op in tree.root.walk():
            rows.append((op.name, op.offset, op.width, [(r.offset, r.width) for r in op.regions if r.width]))
            rows.append((op.form.location, op.form.certain, op.successors, sorted(op.form.attributes)))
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


def whole_line(text, offset):
    """The edit that deletes the line at an offset."""
    return text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1 or len(text), ""


def swapped_word(text, rng):
    """An edit that leaves the text well formed, and so reaches the rules: a name, type or size becomes another."""
    kinds = [found for pattern in WORDS if (found := list(pattern.finditer(text)))]
    if not kinds:
        return random_edit(text, rng)
    words = rng.choice(kinds)
    return *rng.choice(words).span(), rng.choice(words)[0]


def edits_of(text, count):
    """The same for the same text."""
    rng = random.Random(text)
    return [rng.choice([swapped_word, random_edit])(text, rng) for _ in range(count)]


def check_edits(analysis, edits):
    """Makes and undoes each edit. The analysis must equal a fresh one both times."""
    text, before = analysis.buffer.text, snapshot(analysis)
    for start, end, typed in edits:
        edit = f"{typed!r} for {text[start:end]!r} at {start}"
        analysis.edit(start, end, typed)
        analysis.refresh()
        assert snapshot(analysis) == snapshot(fresh(analysis)), edit
        analysis.edit(start, start + len(typed), text[start:end])
        analysis.refresh()
        assert snapshot(analysis) == before, f"undoing {edit}"

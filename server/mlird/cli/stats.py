"""`mlird stats`."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mlird.cli.cutting import on_mlir
from mlird.cli.inputs import Unusable
from mlird.cli.places import place_of
from mlird.cli.programs import read_programs
from mlird.cutting.program import Program
from mlird.ide.mlir.origins import Stacks, own_place
from mlird.ir.form import Kind
from mlird.ir.tree import Op
from mlird.overview.tally import Accountant
from mlird.overview.wording import LARGEST, bytes_text, flops_text
from mlird.sema.symbols import symbol_name
from mlird.text.buffer import Buffer
from mlird.text.plurals import counted
from mlird.text.printable import printable
from mlird.view.operations import Viewer
from mlird.workspace.project import Workspace

Report = dict[str, Any]

_TOTALS = {
    "productFlops": ("FLOPs in products", flops_text),
    "otherFlops": ("Other FLOPs", flops_text),
    "resourceBytes": ("Bytes in resources", bytes_text),
    "constantBytes": ("Bytes in other constants", bytes_text),
    "allocatedBytes": ("Bytes allocated", bytes_text),
}


def print_stats(arguments: argparse.Namespace, workspace: Workspace) -> int:
    name, line = place_of(arguments.place)

    def work(viewer: Viewer) -> None:
        buffer, programs = read_programs(name, line, workspace, viewer)
        survey = _Survey(buffer)
        for program in programs:
            survey.add(program, None if line is None else _function_on(program, buffer, line))
        report = survey.report(arguments.top)
        if any(report[key] >= LARGEST for key in _TOTALS):
            raise Unusable("its sizes and loops multiply to over 10^30")
        lines = map(printable, _as_text(report, arguments.top))
        print(json.dumps(report, indent=2) if arguments.format == "json" else "\n".join(lines))

    return on_mlir(name, workspace, work)


def _function_on(program: Program, buffer: Buffer, line: int) -> Op | None:
    start = buffer.line_offset(line)
    text = buffer.slice(start, buffer.line_end(start))
    op = program.view.tree.op_at(start + len(text) - len(text.lstrip()))
    return op if program.is_function(op) else program.function_around(op)


class _Survey:
    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._totals = dict.fromkeys(_TOTALS, 0)
        self._entries: list[str] = []
        self._kinds = Counter[str]()
        self._heavy: list[tuple[int, int, Op]] = []
        self._sources = Counter[tuple[str, int]]()
        self._uncounted: dict[tuple[str, str], list[int]] = {}

    def add(self, program: Program, function: Op | None) -> None:
        accountant, stacks = Accountant(program), Stacks(program.view.tree.aliases)
        tally, entries = (accountant.of(function), [function]) if function else accountant.whole()
        cost, resources = tally.cost, tally.resource_bytes
        figures = cost.product_flops, cost.other_flops, resources, tally.weight_bytes - resources, cost.allocated_bytes
        for key, figure in zip(_TOTALS, figures, strict=True):
            self._totals[key] += figure
        self._entries += [symbol_name(each) or "" for each in entries]
        self._kinds.update(op.name for op in program.inside(function or program.root) if op.form.kind is Kind.OP)
        for op, runs in tally.runs.items():
            if flops := accountant.costs[op].flops * runs:
                self._heavy.append((flops, runs, op))
                if place := own_place(stacks.of(op.form.location)):
                    self._sources[place.path, place.line + 1] += flops
        for op, reason in tally.uncounted.items():
            self._uncounted.setdefault((op.name, reason), []).append(self._line(op))

    def _line(self, op: Op) -> int:
        return self._buffer.line_of(op.offset) + 1

    def report(self, top: int) -> Report:
        heaviest = sorted(self._heavy, key=lambda each: (-each[0], each[2].offset))[:top]
        uncounted = sorted(self._uncounted.items(), key=lambda each: -len(each[1]))
        return {
            "entries": self._entries,
            "ops": self._kinds.total(),
            **self._totals,
            "opsByKind": dict(self._kinds.most_common()),
            "heaviestOps": [
                {"op": op.name, "line": self._line(op), "runs": runs, "flops": flops} for flops, runs, op in heaviest
            ],
            "heaviestSourceLines": [
                {"file": file, "line": line, "flops": flops} for (file, line), flops in self._sources.most_common(top)
            ],
            "notCounted": [{"op": name, "reason": why, "lines": sorted(lines)} for (name, why), lines in uncounted],
        }


def _as_text(report: Report, top: int) -> Iterator[str]:
    entries, uncounted = report["entries"], report["notCounted"]
    if entries:
        subject = f"@{entries[0]}" if len(entries) == 1 else f"each of {counted(len(entries), 'function')}"
        yield f"One call of {subject}{', without what is not counted below' * bool(uncounted)}:"
    totals = [(title, report[key], rounded) for key, (title, rounded) in _TOTALS.items()]
    yield from _table([(f"{n:,}", title + f" ({rounded(n)})" * (n >= 1024)) for title, n, rounded in totals])
    flops = report["productFlops"] + report["otherFlops"]

    def weighed(row: Report, text: str) -> tuple[str, str]:
        return flops_text(row["flops"]), f"{row['flops'] / flops:6.1%}  {text}"

    def heavy_op(row: Report) -> tuple[str, str]:
        return weighed(row, f"{row['op']}, line {row['line']}" + f", {row['runs']:,} times" * (row["runs"] > 1))

    def gap(row: Report) -> tuple[str, str]:
        lines = row["lines"]
        return (
            f"{len(lines):,}",
            f"{row['op'] or 'text'}, line {lines[0]}{' and on' * (len(lines) > 1)}: {row['reason']}",
        )

    lists = {
        f"Ops by kind, of {report['ops']:,}": [(f"{n:,}", name) for name, n in report["opsByKind"].items()],
        "Heaviest ops": list(map(heavy_op, report["heaviestOps"])),
        "Heaviest source lines": [weighed(it, f"{it['file']}:{it['line']}") for it in report["heaviestSourceLines"]],
        "Not counted": list(map(gap, uncounted)),
    }
    for title, rows in lists.items():
        if rows:
            yield from ("", f"{title}:", *_table(rows[:top]))
        if len(rows) > top:
            yield f"  and {counted(len(rows) - top, 'more kind')}"


def _table(rows: Sequence[tuple[str, str]]) -> list[str]:
    width = max((len(figure) for figure, _ in rows), default=0)
    return [f"  {figure:>{width}}  {text}" for figure, text in rows]

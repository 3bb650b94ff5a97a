"""`mlird graph`."""

from __future__ import annotations

import argparse
import json

from mlird.cli.cutting import on_mlir
from mlird.cli.inputs import Unusable
from mlird.cli.places import place_of
from mlird.cli.programs import read_programs
from mlird.cutting.program import Program
from mlird.ir.tree import real_ops
from mlird.overview.blocks import blocks_around
from mlird.overview.dataflow import dataflow_around, whole_dataflow
from mlird.overview.focus import op_near, scope_of
from mlird.overview.formats import as_dot, as_json
from mlird.overview.graphs import Extent, Graph, Node
from mlird.view.operations import Viewer
from mlird.workspace.project import Workspace


def print_graph(arguments: argparse.Namespace, workspace: Workspace) -> int:
    name, line = place_of(arguments.place)

    def work(viewer: Viewer) -> None:
        buffer, programs = read_programs(name, line, workspace, viewer)
        programs = [each for each in programs if real_ops(each.view.tree.ops)]
        if len(programs) != 1:
            raise Unusable("it has several parts; name a line, as in FILE:LINE" if programs else "there is no op here")
        if line is None and arguments.depth is not None:
            raise Unusable("--depth needs the line of an op, as in FILE:LINE")
        graph = _graph(programs[0], None if line is None else buffer.line_offset(line), arguments)

        def place(node: Node) -> dict[str, int]:
            row, column = buffer.position(node.start)
            return {"line": row + 1, "column": column + 1}

        print(json.dumps(as_json(graph, place), indent=2) if arguments.format == "json" else as_dot(graph))

    return on_mlir(name, workspace, work)


def _graph(program: Program, offset: int | None, arguments: argparse.Namespace) -> Graph:
    op = program.view.module if offset is None else op_near(program, offset)
    extent = None if arguments.depth is None else Extent(arguments.depth)
    if not arguments.blocks:
        is_whole = op is scope_of(program, op) and extent is None
        return whole_dataflow(program, op) if is_whole else dataflow_around(program, op, extent or Extent())
    if offset is None or op.name == "builtin.module":
        functions = [each for each in program.inside(op) if program.is_function(each)]
        if len(functions) > 1:
            raise Unusable("it has several functions; name a line in one, as in FILE:LINE")
        op = [op, *functions][-1]
    return blocks_around(program, op, extent)

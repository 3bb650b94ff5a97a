"""The graph around the cursor."""

from __future__ import annotations

from mlird.cutting.program import Program
from mlird.overview.blocks import blocks_around
from mlird.overview.dataflow import dataflow_around
from mlird.overview.focus import op_near, within_module
from mlird.overview.graphs import Extent, Graph
from mlird.sema.analysis import MlirAnalysis
from mlird.text.diagnostics import Refusal
from mlird.view.operations import View, Viewer

LEGIBLE = Extent(depth=2, most=16)


def graph_at(analysis: MlirAnalysis, offset: int, extent: Extent, of_blocks: bool) -> Graph:
    if not isinstance(analysis, MlirAnalysis):
        raise Refusal("only MLIR has a graph")
    tree = analysis.tree_at(offset)
    program = Program(View(tree, analysis.text_of(tree.chunk), Viewer(analysis.registry)))
    op = within_module(program, op_near(program, offset))
    return (blocks_around if of_blocks else dataflow_around)(program, op, extent)

"""The figures of `mlird stats`, in an op's hover and in a lens on each function."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import TYPE_CHECKING

from mlird.ide.markdown import inline_code, paragraphs, shorten
from mlird.ide.results import Lens
from mlird.ir.form import Kind
from mlird.ir.tree import Op, Tree
from mlird.sema.analysis import MlirAnalysis
from mlird.text.plurals import counted

if TYPE_CHECKING:
    from mlird.overview.tally import Accountant

_MOST_OPS_IN_HOVER = 2_000
_MOST_REASONS = 3
_MOST_LINES = 50_000
_MOST_LENSES = 500
# Their dialect's own explanation has the figure.
_EXPLAINED = ("stablehlo.dot", "stablehlo.dot_general", "stablehlo.convolution")


class _TooLong(Exception):
    pass


def cost_hover(analysis: MlirAnalysis, op: Op) -> str | None:
    """An edit waits for a hover, so that gives up on an op with much in it."""
    steps = count()

    def pause() -> None:
        if next(steps) > _MOST_OPS_IN_HOVER:
            raise _TooLong

    if analysis.is_excerpt or op.name == "builtin.module":
        return None
    accountant = _accountant(analysis, analysis.tree_at(op.offset), pause)
    try:
        return _described(accountant, op)
    except _TooLong:
        return None


def _described(accountant: Accountant, op: Op) -> str | None:
    from mlird.overview.loops import is_loop, region_runs
    from mlird.overview.wording import figures

    tally, title = accountant.of(op), "Cost"
    if is_loop(op) and op.regions and region_runs(accountant.view, op) is None:
        tally, title = accountant.region(op.regions[-1]), "Its length is not known. Cost of one pass"
    # A scalar's one FLOP goes without saying.
    if tally.cost.flops < 2 and not (tally.cost.allocated_bytes or tally.weights):
        return None
    runs = _runs_in_function(accountant, op) if tally.cost else None
    reasons = dict.fromkeys(f"{inline_code(shorten(each.name))}: {why}" for each, why in tally.uncounted.items())
    return paragraphs(
        None if op.name in _EXPLAINED else f"{title}: {'; '.join(figures(tally))}.",
        "\n".join(f"- {each}" for each in islice(reasons, _MOST_REASONS)),
        f"It runs {counted(runs, 'time')} in each call of its function." if runs and runs > 1 else None,
    )


def _runs_in_function(accountant: Accountant, op: Op) -> int | None:
    from mlird.overview.loops import region_runs

    total = 1
    while op.block and op.block is (region := op.block.region).blocks[0]:
        op = region.op
        if accountant.program.is_function(op):
            return total
        if (runs := region_runs(accountant.view, op)) is None:
            return None
        total *= runs[op.regions.index(region)]
    return None


def function_lenses(analysis: MlirAnalysis, pause: Callable[[], None]) -> list[Lens]:
    """A test has lenses of its own, and a large file of many chunks does not keep their trees."""
    from mlird.overview.wording import figures

    is_too_large = analysis.buffer.line_count > _MOST_LINES or (analysis.is_large and len(analysis.chunks) > 1)
    if is_too_large or analysis.directives.is_test:
        return []
    accountants = (_accountant(analysis, tree, pause) for tree in analysis.trees if tree.is_mlir)
    found = []
    for accountant, function in islice((each for it in accountants for each in _functions(it)), _MOST_LENSES):
        size = -1
        for each in function.walk():
            pause()
            size += each.form.kind is Kind.OP
        title = " · ".join([counted(size, "op"), *figures(accountant.of(function))])
        found.append(Lens(*function.span(), title))
    return found


def _functions(accountant: Accountant) -> Iterator[tuple[Accountant, Op]]:
    pending = [accountant.program.root]
    while pending:
        accountant.view.viewer.pause()
        if accountant.program.is_function(op := pending.pop()):
            yield accountant, op
        else:
            pending += reversed([each for region in op.regions for block in region.blocks for each in block.ops])


def _accountant(analysis: MlirAnalysis, tree: Tree, pause: Callable[[], None]) -> Accountant:
    from mlird.cutting.program import Program
    from mlird.overview.tally import Accountant
    from mlird.view.operations import View, Viewer

    return Accountant(Program(View(tree, analysis.text_of(tree.chunk), Viewer(analysis.registry, pause))))

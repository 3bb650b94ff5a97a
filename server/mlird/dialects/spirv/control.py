"""Rules about where the ops of the spirv dialect stand, and about its functions and control flow."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared import branches
from mlird.dialects.shared.functions import call_rule, check_return, signature_of
from mlird.dialects.shared.matching import blame
from mlird.dialects.shared.types import is_a
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Block, Op
from mlird.ir.types import FunctionType
from mlird.sema.context import Context, sound
from mlird.sema.names import block_named
from mlird.sema.problems import Problem
from mlird.sema.symbols import is_symbol_table

hooks = Hooks()

_IN_FUNCTION = (
    "Branch", "BranchConditional", "FunctionCall", "Switch", "Return", "ReturnValue", "Unreachable", "mlir.loop",
    "mlir.selection", "mlir.addressof", "SpecConstantOperation",
)  # fmt: skip
_IN_MODULE = (
    "func", "EntryPoint", "ExecutionMode", "GlobalVariable", "SpecConstant", "SpecConstantComposite",
    "EXT.SpecConstantCompositeReplicate", "ARM.Graph", "ARM.GraphEntryPoint",
)  # fmt: skip


def _function_around(op: Op, context: Context) -> Op | None:
    while not is_symbol_table(op := context.parent(op)):
        if op.form.has_trait("FunctionOpInterface"):
            return op
    return None


@hooks.context_rule(*(f"spirv.{name}" for name in _IN_FUNCTION))
def stands_in_function(op: Op, context: Context) -> Problem | None:
    return None if _function_around(op, context) else blame(op, "must stand inside a function", "invalid-parent")


@hooks.context_rule(*(f"spirv.{name}" for name in _IN_MODULE))
def stands_in_module(op: Op, context: Context) -> Problem | None:
    parent = context.parent(op)
    message = f"must stand directly in a module, not in '{parent.name}'"
    return None if is_symbol_table(parent) else blame(op, message, "invalid-parent")


def _graph_type(form: Form) -> FunctionType:
    if not isinstance(form.implied, FunctionType):
        raise Unknown
    return form.implied


@hooks.context_rule("spirv.ARM.GraphConstant", "spirv.ARM.GraphOutputs")
def stands_in_graph(op: Op, context: Context) -> Problem | None:
    graph = _function_around(op, context)
    if graph is None or graph.name != "spirv.ARM.Graph":
        return blame(op, "must stand inside a 'spirv.ARM.Graph'", "invalid-parent")
    return check_return(op, graph, _graph_type(graph.form).results) if op.name == "spirv.ARM.GraphOutputs" else None


@hooks.rule("spirv.ARM.Graph")
def graph_maps_tensors(form: Form) -> str | None:
    signature = _graph_type(form)
    for each in (*signature.inputs, *signature.results):
        if not is_a(each, "spirv.arm.tensor"):
            return f"expects its parameters and results to be !spirv.arm.tensor, but found {each}"
    return None if signature.results else "expects at least 1 result, but found 0"


@hooks.rule("spirv.func")
def function_has_one_result(form: Form) -> str | None:
    count = len(form.type_attribute("function_type", FunctionType).results)
    return f"expects at most 1 result, but found {count}" if count > 1 else None


@hooks.context_rule("spirv.func")
def declaration_is_imported(op: Op, context: Context) -> str | None:
    if op.regions[0].blocks or "linkage_attributes" in op.form.attributes or context.parent(op).name != "spirv.module":
        return None
    return "has no body, so it needs 'linkage_attributes' that import it"


@hooks.context_rule("spirv.Unreachable")
def stands_outside_entry_block(op: Op, context: Context) -> str | None:
    is_entry = op.block is not None and op.block is op.block.region.blocks[0]
    return "can't end the first block of a region, which is always reached" if is_entry else None


@hooks.context_rule("spirv.Return", "spirv.ReturnValue")
def return_matches_function(op: Op, context: Context) -> Problem | None:
    function = _function_around(op, context)
    if function is None or function.name != "spirv.func":
        return None
    return check_return(op, function, signature_of(function).results)


hooks.context_rule("spirv.FunctionCall")(call_rule("spirv.func"))
hooks.context_rule("spirv.Branch")(branches.branch_matches_block)
hooks.context_rule("spirv.BranchConditional")(branches.branches_match_blocks)
hooks.context_rule("spirv.Switch")(branches.switch_matches_blocks)


@hooks.rule("spirv.BranchConditional")
def weights_are_a_pair(form: Form) -> str | None:
    weights = form.integers("branch_weights")
    return None if len(weights) == 2 and any(weights) else f"expects 2 weights, not both 0, but found {list(weights)}"


def _ends_with(block: Block, name: str) -> bool:
    if not block.ops:
        raise Unknown
    return sound(block.ops[-1]).name == name


def _targets(block: Block) -> list[Block]:
    if not block.ops or not sound(block.ops[-1]).form.has_trait("Terminator"):
        raise Unknown
    found = [block_named(block.region, name) for name in block.ops[-1].successors]
    if None in found:
        raise Unknown
    return [each for each in found if each]


def _only_branches_to(block: Block, target: Block) -> bool:
    return _targets(block) == [target] and len(block.ops) == 1 and _ends_with(block, "spirv.Branch")


@hooks.context_rule("spirv.mlir.selection", "spirv.mlir.loop")
def region_is_structured(op: Op, context: Context) -> str | None:
    blocks, is_loop = op.regions[0].blocks, op.name == "spirv.mlir.loop"
    if not blocks or not op.regions[0].closed:
        return None
    targets = [_targets(block) for block in blocks]
    if not _ends_with(blocks[-1], "spirv.mlir.merge") or len(blocks[-1].ops) != 1:
        return "expects its last block to hold a 'spirv.mlir.merge' and nothing else"
    if any(_ends_with(block, "spirv.mlir.merge") for block in blocks[:-1]):
        return "expects a 'spirv.mlir.merge' only in its last block"
    if len(blocks) < (4 if is_loop else 2):
        wanted = "an entry, a header, a continue" if is_loop else "a header"
        return f"expects {wanted} and a merge block, but found only {len(blocks)}"
    if not is_loop:
        return None
    if not _only_branches_to(blocks[0], blocks[1]):
        return "expects its first block to hold a 'spirv.Branch' to the second, the loop's header, and nothing else"
    if blocks[1] not in targets[-2]:
        return "expects its last block but one to branch back to the second, the loop's header"
    if any(blocks[1] in each for each in targets[2:-2]):
        return "expects only its first block and its last but one to branch to the second, the loop's header"
    return None

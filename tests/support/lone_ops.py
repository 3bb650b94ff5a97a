"""Tests ops on their own: each gets a function whose parameters are the values that it uses."""

import pytest

from support.mlir import analyse


def in_function(op, name="f"):
    """The parameters get the types that mlird reads from the op, so mlir-opt checks those too."""
    ops = list(analyse(op).trees[0].root.walk())
    defined = {name for each in ops for name in each.names[: len(each.form.result_counts)]}
    defined |= {a.name for each in ops for region in each.regions for block in region.blocks for a in block.arguments}
    parameters = {}
    for each in ops:
        for slot, found in zip(each.form.operands, each.form.operand_types, strict=False):
            if each.names[slot] not in defined:
                parameters.setdefault(each.names[slot], found or "index")
    signature = ", ".join(f"{value}: {found}" for value, found in parameters.items())
    return f"func.func @{name}({signature}) {{\n  {op}\n  return\n}}\n"


def in_functions(lines):
    return "".join(in_function(op, f"f{number}") for number, op in enumerate(lines.strip().splitlines()))


def table(text):
    """Its rows. An indented line continues the one before."""
    return [line for line in text.replace("\n    ", " ").splitlines() if line]


def each_line(lines):
    """Runs a test once for each `op // error: words`."""
    ops = lines.strip().splitlines()
    return pytest.mark.parametrize("op", ops, ids=[op.partition("// error: ")[2] for op in ops])

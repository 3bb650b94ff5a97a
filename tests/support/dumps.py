"""Small pass dumps, written as MLIR's printer would."""

from textwrap import dedent, indent

from mlird.passes.dump import Dump
from mlird.passes.files import DumpFile
from mlird.passes.wording import outcome


def function(name, body, arguments="%arg0: i32, %arg1: i32"):
    return f"func.func @{name}({arguments}) -> i32 {{\n{indent(dedent(body).strip(), '  ')}\n}}\n"


def module(*ops):
    return f"module {{\n{indent(''.join(ops), '  ')}}}\n"


def counting(round_number, text):
    return text.replace("module {", f"module attributes {{iree.fixedpoint.iteration = {round_number} : index}} {{")


def _flag(name):
    return {"Canonicalizer": "canonicalize", "Inliner": "inline"}.get(name, name.lower())


def after(name, text, failed=False):
    return f"// -----// IR Dump After {name}{' Failed' * failed} ({_flag(name)}) //----- //\n{text}\n"


def before(name, text):
    return f"// -----// IR Dump Before {name} ({_flag(name)}) //----- //\n{text}\n"


def dump_of(*sections):
    dump = Dump([DumpFile.of_text("dump.mlir", "".join(sections))])
    dump.update()
    return dump


def outcomes(dump):
    return [outcome(dump, each) for each in dump.sections]


def line_of(text, words, occurrence=0):
    """From 0."""
    return [number for number, line in enumerate(text.split("\n")) if words in line][occurrence]


HELPER = function("helper", "return %arg0 : i32")
TWICE = function(
    "main",
    """
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.addi %arg0, %arg1 : i32
    %2 = arith.muli %0, %1 : i32
    %3 = call @helper(%2, %arg1) : (i32, i32) -> i32
    return %3 : i32
    """,
)
ONCE = function(
    "main",
    """
    %0 = arith.addi %arg0, %arg1 : i32
    %1 = arith.muli %0, %0 : i32
    %2 = call @helper(%1, %arg1) : (i32, i32) -> i32
    return %2 : i32
    """,
)
INLINED = ONCE.replace("  %2 = call @helper(%1, %arg1) : (i32, i32) -> i32\n", "").replace("return %2", "return %1")
LOWERED = ONCE.replace("arith.muli %0, %0", "acme.square %0")

PIPELINE = (
    after("Prepare", module(HELPER, TWICE))
    + after("CSE", HELPER)
    + after("CSE", ONCE)
    + after("Verify", module(HELPER, ONCE))
    + after("Lower", LOWERED)
    + after("Finish", module(HELPER, LOWERED), failed=True)
)

ERROR = (
    "model.py:2:12: error: 'acme.square' op has no lowering\n    return x * x\n           ^\n"
    'model.py:2:12: note: see current operation: %1 = "acme.square"(%0) : (i32) -> i32\n'
)
FAILING = PIPELINE.replace("// -----// IR Dump After Finish", ERROR + "// -----// IR Dump After Finish")

"""The skeleton, which knows no dialect, finds the statements that the parser finds."""

import random
from pathlib import Path

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.ir.form import Kind
from mlird.skeleton.code import comments, without_strings
from mlird.skeleton.statements import Skeleton
from mlird.skeleton.symbols import definitions, flattened
from mlird.view.generic import print_generic
from mlird.workspace.index.entries import entry_of
from support.mlir import analyse, errors_of
from support.mlir_features import SAMPLE

FIXTURES = [each.read_text("utf-8") for each in sorted(Path(__file__).parents[2].glob("fixtures/*.mlir"))]
TRAPS = ["// } { @f(%0)", '// "', "// IR Dump", "// ----------", "// %0 = a.b {", "// http://a <"]


def spoiled(seed):
    """A valid file with other blanks, and comments that look like code."""
    rng = random.Random(seed)
    text = [SAMPLE, *FIXTURES][seed % (len(FIXTURES) + 1)]
    lines = []
    for line in text.split("\n"):
        if not list(comments(line)):
            if (
                rng.random() < 0.2
                and " : " in without_strings(line)
                and line.lstrip().startswith("%")
                and "<" not in line
            ):
                line = "\n          : ".join(line.rsplit(" : ", 1))
            line += rng.choice(["", "", "  ", f" {rng.choice(TRAPS)}"])
        lines += [line, *rng.choice([[], [], [""], [rng.choice(TRAPS)]])]
    return "\n".join(lines)


def check_statements(text):
    analysis = analyse(text)
    assert errors_of(analysis) == []
    for tree in analysis.trees:
        skeleton = Skeleton(analysis.text_of(tree.chunk))
        ops = [op for op in tree.root.walk() if op.block]
        spans = sorted((op.offset - tree.start, op.offset - tree.start + op.width) for op in ops)
        assert [(each.start, each.end) for each, _ in skeleton.walk()] == spans
        symbols = [op.form.symbol.value for op in ops if op.form.kind is Kind.OP and op.form.certain and op.form.symbol]
        assert set(symbols) <= {each.heading.symbol for each in flattened(definitions(skeleton))}


@pytest.mark.parametrize("seed", range(24))
def test_statements_and_symbols(seed):
    check_statements(spoiled(seed))


def test_the_generic_form():
    text = (
        "func.func @f(%c: i1) {\n  scf.if %c {\n    func.call @g() : () -> ()\n  }\n  return\n}\nfunc.func private @g()"
    )
    check_statements(print_generic(text, bundled_registry(frozenset())))


@pytest.mark.parametrize("seed", range(8))
def test_a_line_that_is_made_from_its_template_is_as_if_it_were_parsed(seed):
    def described(tree):
        return [
            (op.name, op.names, op.offset - tree.start, op.width, op.places(), op.form.attributes, op.form.result_types)
            for op in tree.root.walk()
            if op.block
        ]

    text = "// -----\n" + spoiled(seed).replace("// -----\n", "")
    longer = text.replace("%", "%v_")
    after_its_models, alone = (analyse(each).trees[-1] for each in (f"{text}\n{longer}", longer))
    assert described(after_its_models) == described(alone)


def test_the_index_has_definitions_and_no_uses():
    text = """\
// Cut down from an IR Dump
llvm.func @"a b"() {
  "x.op"() {u = "http://a", t = #gpu.address_space<global>} : () -> ()
  llvm.invoke @g() to ^bb1 unwind ^bb1 : () -> ()
}
llvm.func @g()
// -----// IR Dump After A (a) //----- //
llvm.func @dumped()
"""
    entry = entry_of(Path("a.mlir"), text.partition("// -----//")[0])
    assert [each[:4] for each in entry.symbols] == [('@"a b"', "llvm.func", 1, 10), ("@g", "llvm.func", 5, 10)]
    assert entry.names["#gpu.address_space"] == 2
    assert {"exp2", "operation"} <= entry_of(Path("a.mlir"), "%0 = exp2 %a\n  operation<@a>()").names.keys()
    assert "@dumped" not in [each.name for each in entry_of(Path("a.mlir"), text).symbols]

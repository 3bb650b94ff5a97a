"""A compiler's saved standard error: its IR is read, and its log text is left alone."""

import random
import subprocess

import pytest

from mlird.ide.mlir.formatting import formatting
from mlird.ide.mlir.links import links
from mlird.ide.results import FileLocation
from mlird.skeleton.banners import Banner, read_banner
from mlird.skeleton.roles import Role
from mlird.text.diagnostics import Severity
from support.mlir import ORACLE, analyse, errors, needs_oracle
from support.snapshots import fresh, random_edit, snapshot

BANNER = "// -----// IR Dump After CSE (cse) //----- //\n"
FUNCTION = "func.func @twice(%x: i32) -> i32 {\n  %0 = arith.addi %x, %x : i32\n  return %0 : i32\n}\n"
MODULE = "#id = affine_map<(d0) -> (d0)>\nmodule {\n  func.func private @f(memref<4xf32, #id>)\n}\n"
LOGS = {
    "diagnostic": "my net.py:7:12: error: no such layer\n    return relu(x)\n           ^\n",
    "echo of IR": "in.mlir:1:1: remark: seen\nfunc.func @open(%a: i32) {\n^\nin.mlir:2:3: note: here\n",
    "quoted op": '<unknown>:0: note: the op:\n"a.loop"(%7) ({\n^bb0:\n  "a.end"(%8) : (i1) -> ()\n}) : (i1) -> ()\n',
    "colours": "\x1b[1mnet.py:7:12: \x1b[0m\x1b[0;1;31merror: \x1b[0m\x1b[1mno\n\x1b[0m  x\n\x1b[0;1;32m  ^\n\x1b[0m",
    "timing": f"==={'-' * 40}===\n      ... Time ...\n==={'-' * 40}===\n  Total: 0.1 s\n\n    0.1 ( 50%)  CSE\n",
    "traceback": 'Traceback (most recent call last):\n  File "run.py", line 4, in go\n    go({\nKeyError: 3\n',
    "debug": (
        "Args: acme-opt -debug\n//===---===//\nProcessing operation : 'arith.addi'(0x1) {\n"
        '  %0 = "arith.addi"(%x, %x) : (i32, i32) -> i32\n\n} -> failure : no match\n%4 = arith.muli %9, %9 : i32\n'
        "// *** IR Dump After Pattern Application ***\nfunc.func @half() {\n  return %gone : i32\n}\n"
    ),
    "python warning": "lib/knobs.py:50: UserWarning: a knob is unset\n  warnings.warn(text)\n",
}


def roles(text):
    return [tree.role for tree in analyse(text).trees if tree.end > tree.start]


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "layout",
    ["{log}", "{log}{module}", "{module}{log}", "{log}{banner}{function}\n{log}{banner}{module}\n{log}{module}"],
)
def test_log_text_gets_no_error_and_no_new_indent(log, line_end, layout):
    text = layout.format(log=log, banner=BANNER, function=FUNCTION, module=MODULE).replace("\n", line_end)
    analysis = analyse(text)
    assert errors(text) == []
    assert formatting(analysis, "  ", range(len(analysis.buffer))).edits == []
    modules = [op for tree in analysis.trees if tree.role is Role.OUTPUT for op in tree.ops if op.regions]
    assert len(modules) == layout.count("{module}") + layout.count("{function}")


def test_a_section_is_checked_after_its_log_text():
    text = BANNER + LOGS["diagnostic"] + FUNCTION.replace("%x, %x", "%x, %y")
    assert errors(text) == [(6, "undefined-value", "%y")]
    assert analyse(text).trees[-1].banner == "IR Dump After CSE (cse)"


@pytest.mark.parametrize("section", [MODULE, FUNCTION])
def test_the_result_after_the_last_section_is_a_unit_of_its_own(section):
    assert errors(f"{BANNER}{section}\n\n{section}") == []
    assert len(roles(f"{BANNER}{section}\n\n{section}")) == 2


def test_a_section_may_hold_several_functions():
    assert roles(f"{BANNER}{FUNCTION}\n{FUNCTION.replace('twice', 'again')}") == [Role.OUTPUT]


def test_any_text_beside_a_banner_is_log_text():
    text = f"compiling net.py\n{BANNER}{FUNCTION}\ntorch.compile took 3 s\n"
    assert roles(text) == [Role.LOG, Role.OUTPUT, Role.LOG]


def test_prose_in_a_file_without_a_log_is_an_error():
    assert [line for line, _, _ in errors(f"compiling net.py\n{FUNCTION}")] == [1]


def test_a_message_in_a_comment_or_a_string_makes_no_log():
    assert roles('// a.mlir:1:2: error: no\n"acme.say"() {text = "a.mlir:1:2: error: no"} : () -> ()\n') == [
        Role.SOURCE
    ]


def test_llvm_ir_under_a_banner_is_not_read():
    text = "// -----// LLVM IR Dump //----- //\n%T = type { i32 }\ndefine void @k() {\n  ret void\n}\n!0 = !{}\n"
    assert roles(text) == [Role.LOG]


@pytest.mark.parametrize(
    "marker",
    ["*** IR Dump After CSE ***", "// -----// Pipeliner internal IR Dump After: LowerLoops", "// ----- // next case"],
)
def test_other_markers_start_a_unit(marker):
    assert errors(f"{marker}\n{FUNCTION}\n{marker}\n{FUNCTION}") == []


def test_the_compilers_error_is_a_warning_with_its_notes_and_a_link():
    analysis = analyse(f"{FUNCTION}{LOGS['colours']}lib.py:2:1: note: called from\n{LOGS['traceback']}")
    (found,) = analysis.diagnostics()
    assert (found.code, found.severity, found.message) == (
        "compiler-message",
        Severity.WARNING,
        "the compiler's error: no",
    )
    assert [each.message for each in found.related] == ["called from"]
    assert [link.target for link in links(analysis)] == [
        FileLocation("net.py", 6, 11),
        FileLocation("lib.py", 1, 0),
        FileLocation("run.py", 3, 0),
    ]


def test_a_symbol_of_another_part_is_no_error_where_the_parts_are_joined():
    parts = "//--- a.mlir\nfunc.func private @a()\n//--- b.mlir\n"
    parts += "func.func @b() {\n  call @a() : () -> ()\n  call @c() : () -> ()\n  return\n}\n"
    assert [name for _, _, name in errors(f"// RUN: split-file %s %t\n{parts}")] == ["@a", "@c"]
    joined = f"// RUN: split-file %s %t\n// RUN: cat %t/a.mlir %t/b.mlir | acme-opt\n{parts}"
    assert [name for _, _, name in errors(joined)] == ["@c"]


@pytest.mark.parametrize(
    ("title", "banner"),
    [
        ("IR Dump After CSE", Banner(False, "CSE")),
        ("IR Dump After CSE Failed (cse)", Banner(False, "CSE", "cse", failed=True, omits_options=True)),
        ("IR Dump After Lower Failed: lower", Banner(False, "Lower", "lower", failed=True)),
        (
            "IR Dump Before CSE (cse) ('builtin.module' operation)",
            Banner(True, "CSE", "cse", target="builtin.module", omits_options=True),
        ),
        (
            "IR Dump Before ns::Inliner: inline{a=1   b={x} } ('tt.func' operation: @k)",
            Banner(True, "ns::Inliner", "inline", "a=1 b={x}", target="tt.func", symbol="k"),
        ),
        ("Pipeliner internal IR Dump After: LowerLoops", Banner(False, "LowerLoops")),
        ("LLVM IR Dump", None),
    ],
)
def test_the_parts_of_a_banner(title, banner):
    assert read_banner(title) == banner


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_to_a_log_equal_a_fresh_analysis(seed):
    rng = random.Random(seed)
    pieces = [BANNER + FUNCTION, BANNER + MODULE, MODULE, FUNCTION, "\n", "\n", "// -----\n", *LOGS.values()]
    analysis = analyse("".join(rng.choices(pieces, k=5)))
    for _ in range(12):
        for _ in range(rng.choice([1, 1, 2])):
            analysis.edit(*random_edit(analysis.buffer.text, rng))
        analysis.refresh()
        other = fresh(analysis)
        assert [tree.role for tree in analysis.trees] == [tree.role for tree in other.trees]
        assert snapshot(analysis) == snapshot(other)


def test_an_edit_beside_a_log_reads_little():
    analysis = analyse(BANNER + "".join(FUNCTION.replace("twice", f"f{n}") for n in range(50)) + LOGS["timing"])
    start = analysis.buffer.text.index("@f20")
    analysis.edit(start, start + 2, "@g")
    analysis.refresh()
    assert analysis.stats.parsed_ops < 15


@needs_oracle
@pytest.mark.parametrize(
    "flags",
    [
        "--mlir-print-ir-after-all --mlir-timing --mlir-pass-statistics",
        "--mlir-print-ir-before-all --mlir-print-ir-module-scope --mlir-print-debuginfo",
        "--mlir-print-ir-after-all --mlir-print-op-generic --mlir-timing --mlir-output-format=json",
    ],
)
def test_what_mlir_opt_prints_is_clean(flags):
    command = [ORACLE, "--pass-pipeline=builtin.module(func.func(cse),symbol-dce)", "--mlir-disable-threading"]
    source = FUNCTION + "func.func @none() {\n  return\n}\n"
    run = subprocess.run(
        [*command, *flags.split()],
        input=source,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    )
    assert errors(run.stdout) == []
    assert sum(tree.is_mlir and bool(tree.ops) for tree in analyse(run.stdout).trees) == 4


@pytest.mark.parametrize(("location", "expected"), [("unknown", 0), ("#none", 0), ('"a.py":1:1', 1)])
def test_an_error_expected_at_unknown_is_that_of_an_op_with_no_location(location, expected):
    text = f'// expected-error @unknown {{{{value}}}}\n\n"arith.constant"() : () -> i32 loc({location})\n'
    assert len(errors(f"{text}#none = loc(unknown)\n")) == expected

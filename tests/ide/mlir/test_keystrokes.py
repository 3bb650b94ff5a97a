"""What is offered at the moment when a person presses Enter or Tab."""

import pytest

from mlird.ide.mlir.completion import completion
from mlird.ide.mlir.on_type import on_type
from mlird.ide.mlir.signature_help import signature_help
from support.mlir import at_cursor
from support.mlir_features import applied

LOOP = "scf.for %i = %n to %n step %n"


def in_function(body, results=""):
    head = f"func.func @sum_rows(%init: f32, %n: index, %n2: index, %c: i1, %t: tensor<4xf32>){results} {{"
    return f"{head}\n  {body}\n}}\n"


def items(source):
    return sorted(completion(*at_cursor(source)).items, key=lambda item: item.rank)


def labels(source):
    return [item.label for item in items(source)]


def inserted(source, label):
    return [item.snippet or item.label for item in items(source) if item.label == label]


@pytest.mark.parametrize(
    ("source", "label", "expected"),
    [
        (in_function("ret$0"), "return", "return"),
        (in_function("ret$0", " -> (f32, i1)"), "return", "return %${1:value}, %${2:value} : f32, i1"),
        (in_function("return$0", " -> f32"), "return", "return %${1:value} : f32"),
        ("llvm.func @f() {\n  llvm.ret$0\n}", "llvm.return", "llvm.return"),
        (in_function(f"{LOOP} {{\n    yi$0\n  }}"), "scf.yield", "scf.yield"),
        (
            in_function(f"%r = {LOOP} iter_args(%a = %init) -> f32 {{\n    scf.y$0\n  }}"),
            "scf.yield",
            "scf.yield %${1:value} : f32",
        ),
        (
            in_function("%r = scf.while (%a = %n) : (index) -> f32 {\n    scf.c$0\n  } do {\n  }"),
            "scf.condition",
            "scf.condition(%${1:condition}) %${2:value} : f32",
        ),
        (
            in_function("%r = scf.while (%a = %n) : (index) -> f32 {\n  } do {\n    scf.y$0\n  }"),
            "scf.yield",
            "scf.yield %${1:value} : index",
        ),
        (
            in_function("%r = tensor.generate {\n  ^bb0(%i: index):\n    tensor.y$0\n  } : tensor<4xi8>"),
            "tensor.yield",
            "tensor.yield %${1:value} : i8",
        ),
        (
            in_function("%r = linalg.map outs(%u : tensor<4xi8>) (%a: i8) {\n    linalg.y$0\n  }"),
            "linalg.yield",
            "linalg.yield %${1:value} : i8",
        ),
    ],
)
def test_a_terminator_follows_its_parent(source, label, expected):
    assert inserted(source, label) == [expected]


def test_a_terminator_in_an_unknown_op_without_results_is_first_offered_bare():
    assert inserted("acme.loop {\n  transform.y$0\n}", "transform.yield")[0] == "transform.yield"


def test_an_op_that_may_not_stand_here_is_not_offered():
    assert "func.return" not in labels(in_function(f"{LOOP} {{\n    func.$0\n  }}"))


@pytest.mark.parametrize(
    "source",
    [
        in_function("%r = scf.for %i$0"),
        in_function("scf.for %i$0 = %lowerBound to %upperBound step %step {\n  }"),
        in_function("scf.for %%i$0 = %lowerBound to %upperBound step %step {\n  }"),
        in_function("scf.for i$0"),
        in_function(f"%r = {LOOP} iter_args(%i$0"),
        in_function(f"%r:2 = {LOOP} iter_args(%a = %init, %i$0)"),
        in_function("scf.forall (%a, %i$0) in (upperBound) {\n  }"),
        in_function("%i$0"),
        in_function("%a, %i$0"),
        in_function("acme.op\n  %i$0"),
        in_function("return\n^bb1(%i$0"),
        in_function("acme.loop %i$0 = 0 {\n  }"),
        in_function("acme.loop iter_args(%i$0"),
        in_function("return") + "func.func @sum$0(%arg: type) -> result_type {\n}",
        in_function("return") + "func.func private @sum$0",
        in_function("return") + "acme.func @sum$0",
        "%init = a.b\nacme.func @f(%a: i1, %i$0",
        "#map = affine_map<(d0) -> (d0)>\n#m$0",
    ],
)
def test_no_name_is_offered_where_a_new_one_is_due(source):
    assert [label for label in labels(source) if label[0] in "%@#"] == []


@pytest.mark.parametrize(
    "line",
    [
        f"%r = {LOOP} iter_args(%a = %i$0",
        "%r = arith.addf %init,\n  %i$0",
        "%r = arith.addf\n      %i$0",
        "acme.op(%n, %i$0",
        "%r = arith.addf i$0, %rhs : type",
        "%r = arith.addf %%i$0, %rhs : type",
    ],
)
def test_values_are_offered_where_one_is_used(line):
    assert "%init" in labels(in_function(line))


def test_a_new_label_is_offered_the_blocks_that_are_missing():
    assert labels(in_function("cf.cond_br %c, ^there, ^missing\n^there:\n  return\n^$0")) == ["^missing"]


@pytest.mark.parametrize(
    "line",
    [
        "return$0",
        f"{LOOP} {{\n    scf.yield$0\n  }}",
        "%y = arith.addi %n, %n : index$0",
        "%y = arith.constant 1 : i4$0",
        "%y = arith.constant 0xFF$0",
        "%y = arith.constant true$0",
        "%y = index.add %n, %n2$0",
        "cf.br ^bb1$0\n^bb1:",
        "%y = llvm.mlir.zero : !llvm.ptr$0",
        "%y = affine.apply affine_map<(i$0",
        "acme.tick\n  acme.tick$0",
    ],
)
def test_a_finished_word_gets_no_list(line):
    assert labels(in_function(line)) == []


@pytest.mark.parametrize(
    ("line", "expected"), [("%y = index.add %n2, %n$0", ["%n", "%n2"]), ("%y = arith.constant 1 : i1$0", ["i1", "i16"])]
)
def test_a_finished_word_comes_before_those_that_start_with_it(line, expected):
    assert labels(in_function(line)) == expected


@pytest.mark.parametrize(
    "start",
    ["%y = arith.select %", "%y = arith.constant 1 : f", "%y = arith.constant 1 : i", "%y = ar", "%y = arith.a", "re"],
)
def test_a_list_that_the_editor_filters_holds_all_that_typing_on_would_bring(start):
    found = completion(*at_cursor(in_function(f"{start}$0")))
    assert not found.is_incomplete
    listed, typed = {item.label for item in found.items}, start.split()[-1]
    for more in ("n", "3", "4", "6", "23", "t", "ith."):
        later = {label for label in labels(in_function(f"{start}{more}$0")) if label.startswith(typed + more)}
        assert later <= listed


@pytest.mark.parametrize(
    "start", ["", "a", "%y = arith.constant 1 : !l", "a.b\n".join(f"%v{n} = " for n in range(300)) + "a.b %v"], ids=len
)
def test_a_list_that_can_grow_is_asked_for_again(start):
    assert completion(*at_cursor(in_function(f"{start}$0"))).is_incomplete


def test_after_result_names_a_loop_carries_a_value_for_each():
    assert inserted(in_function("%a, %b = scf.fo$0"), "scf.for") == [
        "scf.for %${1:i} = %${2:lowerBound} to %${3:upperBound} step %${4:step}"
        " iter_args(%${5:acc0} = %${6:init0}, %${7:acc1} = %${8:init1}) -> (${9:type0}, ${10:type1}) {\n"
        "\t${11}\n\tscf.yield %${112:next0}, %${113:next1} : ${9}, ${10}\n}"
    ]
    assert inserted(in_function("%r:2 = scf.fo$0"), "scf.for") == inserted(in_function("%a, %b = scf.fo$0"), "scf.for")
    assert "iter_args" not in inserted(in_function("scf.fo$0"), "scf.for")[0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (in_function(f"%r = {LOOP} $0"), {"iter_args"}),
        (in_function(f"%r = {LOOP} it$0 {{\n  }}"), {"iter_args"}),
        (in_function("scf.for %i = %n $0"), {"to"}),
        (in_function("scf.for $0"), {"unsigned"}),
        (in_function("scf.if %c {\n    acme.op\n  } $0"), {"else"}),
        (in_function("affine.for %i = 0 to 4 $0"), {"step", "iter_args"}),
        (in_function("memref.prefetch %t[%n], $0"), {"read", "write"}),
        ("func.func $0", {"private", "public", "nested"}),
        ("spirv.module Logical GLSL450 $0", {"requires", "attributes"}),
    ],
)
def test_the_keywords_are_those_that_the_syntax_has_next(source, expected):
    assert set(labels(source)) - {"loc"} == expected


@pytest.mark.parametrize(
    ("line", "active"),
    [(f"%r = {LOOP} iter_args($0", "%acc"), (f"{LOOP} iter_args(%a = $0", "%init"), ("%r = scf.for $0", "%i")],
)
def test_signature_help_shows_the_form_that_is_being_written(line, active):
    found = signature_help(*at_cursor(in_function(line)))
    parameter = found.parameters[found.active_parameter]
    assert found.label.endswith("step %step iter_args(%acc = %init) -> (type) {…}")
    assert found.label[parameter.start : parameter.end] == active


def test_signature_help_lists_the_other_forms():
    assert "iter_args" in signature_help(*at_cursor(in_function(f"{LOOP} $0"))).documentation


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.b %%$0", "a.b %"),
        ("a.b @@f(%%x, ^^y$0)", "a.b @f(%x, ^y)"),
        ('a.b "%%d" // 5 %%$0', 'a.b "%%d" // 5 %%'),
    ],
)
def test_a_sigil_that_is_typed_twice_counts_once(line, expected):
    analysis, offset = at_cursor(line)
    assert applied(analysis.buffer.text, on_type(analysis, offset)) == expected

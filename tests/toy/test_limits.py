import pytest

from mlird.text.diagnostics import Refusal
from mlird.text.limits import MAX_NESTING
from mlird.toy.emit import emit
from mlird.toy.shapes import MAX_SPECIALIZATIONS
from support.toy import analyze, dump, in_main, problems, variable_types


@pytest.mark.parametrize(("opener", "closer"), [("(", ")"), ("[", "]"), ("{", "}"), ("transpose(", ")")])
def test_nesting_works_up_to_the_limit(opener, closer):
    def nested(depth):
        return in_main(f"var a = {opener * depth}1{closer * depth};")

    assert emit(analyze(nested(MAX_NESTING))).endswith("toy.return\n  }\n}\n")
    [error] = analyze(nested(MAX_NESTING + 1)).diagnostics()
    assert error.code == "nesting-too-deep"
    assert str(MAX_NESTING) in error.message


def test_a_chain_of_operators_is_not_nesting():
    assert variable_types(in_main(f"var a = [1]; var b = {' + '.join(['a'] * 10_000)};"))["b"] == "tensor<1xf64>"


def test_deep_calls_that_branch_are_evaluated_once_each():
    depth = 1500
    chain = "".join(f"def f{n}(a) {{ return f{n - 1}(a) + f{n - 1}(a); }}\n" for n in range(1, depth))
    analysis = analyze(in_main(f"var r = f{depth - 1}([1, 2]);", "def f0(a) { return a; }\n" + chain))
    assert analysis.diagnostics() == []
    assert analysis.stats.inferred_specializations == 2 * depth + 1


def test_calls_that_shuffle_shapes_stay_bounded_and_repeatable():
    names = [f"p{n}" for n in range(16)]
    listed, rotated = ", ".join(names), ", ".join([*names[1:], names[0]])
    flipped = rotated.replace("p0", "transpose(p0)")
    text = f"def f0({listed}) {{ return 1; }}\n"
    text += "".join(
        f"def f{n}({listed}) {{ return f{n - 1}({rotated}) + f{n - 1}({flipped}); }}\n" for n in range(1, 16)
    )
    text += in_main(f"print(f15({', '.join(['[[1, 2]]'] * 16)}));")
    analysis = analyze(text)
    assert analysis.diagnostics() == []
    assert analysis.stats.inferred_specializations <= 2 * 17 * MAX_SPECIALIZATIONS
    start = text.index("[[1, 2]]")
    analysis.edit(start, start + 8, "[[1, 2, 3]]")
    analysis.refresh()
    assert dump(analysis) == dump(analyze(analysis.buffer.text))


def test_huge_shapes_allocate_nothing():
    text = in_main(f"var a<{'4000000000000 ' * 500}> = 1; var b<2> = a;")
    [error] = analyze(text).diagnostics()
    assert "over 10^30 elements" in error.message


def test_structs_that_double_are_never_expanded():
    text = "struct S0 { var a; }\n" + "".join(f"struct S{n} {{ S{n - 1} a; S{n - 1} b; }}\n" for n in range(1, 80))
    assert problems(text + "def f(S79 s) { S79 t = s.a; }") == [("toy-type-mismatch", "S79")]
    with pytest.raises(Refusal, match="too many"):
        emit(analyze(text + "def f(S79 s) {}"))

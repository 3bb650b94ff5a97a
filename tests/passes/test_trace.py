import pytest

from mlird.passes import narrowing
from mlird.passes.stories import story
from mlird.passes.trace import trace
from mlird.text.diagnostics import Refusal
from mlird.view.operations import Viewer
from support.dumps import HELPER, LOWERED, ONCE, PIPELINE, TWICE, after, before, dump_of, function, line_of, module


def told(text, words, occurrence=0):
    dump, line = dump_of(text), line_of(text, words, occurrence)
    found = trace(dump, dump.section_at("dump.mlir", line), line)
    return [(phrase, step.text) for step, phrase in story(found)]


@pytest.mark.parametrize(("words", "occurrence"), [("arith.muli", 0), ("arith.muli", 2), ("acme.square", 1)])
def test_an_op_has_one_story_from_wherever_it_is_traced(words, occurrence):
    assert told(PIPELINE, words, occurrence) == [
        ("first seen after Prepare (section 1)", "%2 = arith.muli %0, %1 : i32"),
        ("changed by CSE (section 3)", "%1 = arith.muli %0, %0 : i32"),
        ("replaced by Lower (section 5)", "%1 = acme.square %0 : i32"),
        ("last seen in section 6", "%1 = acme.square %0 : i32"),
    ]


def test_a_merged_op_ends_at_the_one_that_stays():
    assert told(PIPELINE, "%1 = arith.addi")[-1] == (
        "removed by CSE (section 3); its users take",
        "%0 = arith.addi %arg0, %arg1 : i32",
    )


def test_in_a_before_dump_the_earlier_pass_did_it():
    text = before("CSE", TWICE) + before("Lower", ONCE) + before("Finish", LOWERED)
    assert [phrase for phrase, _ in told(text, "arith.muli")] == [
        "first seen before CSE (section 1)",
        "changed by CSE (section 1)",
        "replaced by Lower (section 2)",
    ]


def test_a_new_op_is_made_by_its_pass():
    text = after("A", ONCE) + after("B", ONCE.replace("  return", "  acme.barrier\n  return"))
    assert told(text, "acme.barrier") == [("made by B (section 2)", "acme.barrier")]


def test_locations_tell_apart_ops_that_look_alike():
    def ops(*lines):
        return function("f", "\n".join(f'acme.fence loc("a.py":{line}:1)' for line in lines))

    text = after("A", ops(1, 2, 3)) + after("B", ops(3, 1))
    dump, line = dump_of(text), line_of(text, '"a.py":3')
    assert trace(dump, dump.section(1), line).steps[-1].line == line_of(text, '"a.py":3', 1)
    assert told(text, '"a.py":2')[-1] == ("removed by B (section 2)", "")


def test_without_locations_it_stops_at_ops_that_look_alike():
    text = after("A", function("f", "acme.fence\n" * 3)) + after("B", function("f", "acme.fence\n" * 2))
    assert told(text, "acme.fence")[-1] == ("can't be told from similar ops after B (section 2)", "")


def test_an_op_that_is_lowered_to_several_is_tied_to_them_by_its_location():
    old = function("f", 'acme.copy %arg0, %arg1 loc("a.py":1:1)\nreturn %arg0 : i32')
    new = old.replace("acme.copy %arg0, %arg1", 'low.start %arg0 loc("a.py":1:1)\n  low.wait %arg1')
    text = after("A", old) + after("B", new)
    assert told(text, "acme.copy")[-1] == ("made by B (section 2), from acme.copy, with 1 other op", "low.start %arg0")
    assert [op for _, op in told(text, "low.wait")] == ["acme.copy %arg0, %arg1", "low.wait %arg1"]


def test_an_op_is_followed_into_its_caller_and_back():
    body = "%0 = acme.one %arg0 : i32\n%1 = acme.two %0 : i32\nreturn %1 : i32"
    callee = function("callee", body)
    caller = function("main", "%0 = call @callee(%arg0, %arg1) : (i32, i32) -> i32\nreturn %0 : i32")
    inlined = function("main", body)
    text = after("A", module(caller, callee)) + after("Fold", inlined) + after("Sweep", module(inlined))
    assert told(text, "acme.two")[-1][0] == "moved by Sweep (section 3)"
    assert [phrase for phrase, _ in told(text, "acme.two", 1)][:2] == [
        "first seen after A (section 1)",
        "moved by Fold (section 2)",
    ]


def test_an_op_of_a_dead_function_is_not_taken_for_its_like_elsewhere():
    text = after("A", module(HELPER, ONCE, ONCE.replace("@main", "@dead"))) + after("DCE", module(HELPER, ONCE))
    assert told(text, "arith.muli", 1)[-1] == ("removed by DCE (section 2)", "")


def test_a_line_without_an_op_is_refused():
    with pytest.raises(Refusal, match=r"dump\.mlir:1: there is no op on this line"):
        told(PIPELINE, "IR Dump")


PRODUCT = "%1 = hlo.dot_general %0, %arg1 : tensor<2x3xf32>"
LOWERED_PRODUCT = """
%1 = hlo.reshape %0 : tensor<8x8xf32>
%2 = tensor.empty() : tensor<8x3xf32>
%3 = low.matmul %1, %arg1, %2 : tensor<8x3xf32>
%4 = tensor.cast %3 : tensor<8x3xf32> to tensor<2x3xf32>
"""


@pytest.mark.parametrize("location", ["", ' loc("m.py":1:0)'])
@pytest.mark.parametrize("is_all_lowered", [False, True])
def test_a_lowered_op_is_followed_through_the_op_that_does_its_work(location, is_all_lowered):
    def section(name, dialect, body, last):
        lines = [f"%0 = {dialect}.relu %arg0 : tensor<2x8xf32>", *body.strip().split("\n")]
        lines.append(f"%9 = {dialect}.tanh {last}, {last if dialect == 'hlo' else '%0, %0'} : tensor<2x3xf32>")
        return after(name, function("f", "".join(f"{line}{location}\n" for line in lines)))

    dialect = "low" if is_all_lowered else "hlo"
    text = section("A", "hlo", PRODUCT, "%1") + section("B", dialect, LOWERED_PRODUCT, "%4")
    text += section("C", dialect, LOWERED_PRODUCT.replace("low.matmul", "gpu.mma"), "%4")
    forwards = told(text, "dot_general")
    assert [op.split()[2] for _, op in forwards] == ["hlo.dot_general", "low.matmul", "gpu.mma"]
    assert told(text, "gpu.mma") == forwards


def test_a_vectorized_op_is_followed_through_its_body_and_not_its_write():
    old = """
        %0 = acme.map %arg0 : tensor<8xf32> {
        ^bb0(%in: f32):
          %1 = math.tanh %in : f32
          acme.yield %1 : f32
        }
        return %0 : tensor<8xf32>
        """
    new = """
        %0 = low.transfer_read %arg0 : vector<8xf32>
        %1 = math.tanh %0 : vector<8xf32>
        %2 = low.transfer_write %1, %arg1 : tensor<8xf32>
        return %2 : tensor<8xf32>
        """
    text = after("A", function("f", old)) + after("Vectorize", function("f", new))
    assert told(text, "acme.map")[1][1] == "%1 = math.tanh %0 : vector<8xf32>"


def test_a_helper_is_made_from_the_op_that_it_serves():
    old = function("f", f"{PRODUCT.replace('%0', '%arg0')}\nreturn %1 : i32")
    text = after("A", old) + after("B", function("f", f"{LOWERED_PRODUCT.replace('%0', '%arg0')}return %4 : i32"))
    assert told(text, "tensor.cast")[-1][0] == "made by B (section 2), from hlo.dot_general, with 3 other ops"


def test_an_op_is_followed_into_an_outlined_function_and_back():
    work = 'low.matmul %arg0, %arg1 : tensor<8xf32> loc("m.py":1:0)'
    call = '%0 = flow.dispatch @kernel(%arg0, %arg1) : tensor<8xf32> loc("m.py":1:0)'
    old = module(function("main", f"%0 = {work}\nreturn %0 : i32"))
    new = module(function("kernel", f"%7 = {work}\nflow.store %7"), function("main", f"{call}\nreturn %0 : i32"))
    text = after("A", old) + after("Outline", new)
    assert told(text, "low.matmul")[-1] == (
        "moved by Outline (section 2)",
        "%7 = low.matmul %arg0, %arg1 : tensor<8xf32>",
    )
    assert told(text, "low.matmul", 1) == told(text, "low.matmul")


def test_in_a_large_function_only_an_excerpt_is_read_and_the_story_is_the_same(monkeypatch):
    def section(name, loop, divide, extra=""):
        layer = f"""
            %a@ = acme.load %arg0 : f32 loc("m.py":1:0)
            {loop} {{
              %q = {divide} %a@, %arg1 : f32 loc("m.py":2:0){extra}
              acme.store %q : f32 loc("m.py":3:0)
            }} loc("m.py":4:0)"""
        filler = "".join(f'\n            acme.note {n} loc("m.py":9:{n})' for n in range(20))
        return after(name, function("f", "".join(layer.replace("@", str(n)) + filler for n in range(3))))

    text = section("A", "acme.loop", "acme.div") + section("B", "acme.loop", "acme.div", "\n              acme.more")
    text += section("C", "low.loop", "acme.div") + section("D", "low.loop", "low.fdiv")
    whole, sizes, read = told(text, "acme.div", 1), [], Viewer.read
    monkeypatch.setattr(narrowing, "SMALLEST", 0)
    monkeypatch.setattr(Viewer, "read", lambda self, code, *rest: sizes.append(len(code)) or read(self, code, *rest))
    assert told(text, "acme.div", 1) == told(text, "low.fdiv", 1) == whole
    assert whole[-1] == ("replaced by D (section 4)", "%q = low.fdiv %a1, %arg1 : f32")
    assert max(sizes) < len(text) / 12


@pytest.mark.parametrize("first", ["%0 = acme.one %arg0 : i32\n", ""])
def test_the_ops_of_a_wrapper_are_not_made_from_those_that_it_wraps(first):
    body = f"{first}%1 = acme.two %arg1 : i32\nreturn %1 : i32"
    wrapper = "%0 = call @_main(%arg0, %arg1) : (i32, i32) -> i32\n%1 = hal.export %0 : i32\nreturn %1 : i32"
    text = after("A", module(function("main", body)))
    text += after("Wrap", module(function("main", wrapper), function("_main", body)))
    assert told(text, "hal.export") == [("made by Wrap (section 2)", "%1 = hal.export %0 : i32")]
    assert told(text, "acme.two")[-1][1] == "%1 = acme.two %arg1 : i32"


@pytest.mark.parametrize(("name", "lead"), [("relu", "%2"), ("tanh", "%4"), ("exp", "%6")])
def test_a_chain_that_is_lowered_between_casts_is_followed_without_locations(name, lead):
    old = """
        %0 = acme.relu %arg0 : !acme.t<4>
        %1 = acme.tanh %0 : !acme.t<4>
        %2 = acme.exp %1 : !acme.t<4>
        return %2 : !acme.t<4>
        """
    new = "%1 = acme.to_builtin_tensor %arg0 : tensor<4xf32>\n"
    for n in (2, 4, 6):
        new += f"%{n} = low.map{n} %{n - 1} : tensor<4xf32>\n%{n + 1} = low.cast %{n} : tensor<4xf32>\n"
    new += "%8 = acme.from_builtin_tensor %7 : !acme.t<4>\nreturn %8 : !acme.t<4>"
    text = after("A", function("f", old, "%arg0: !acme.t<4>")) + after("Lower", function("f", new, "%arg0: !acme.t<4>"))
    assert told(text, f"acme.{name}")[1][1].startswith(f"{lead} = low.map")


@pytest.mark.parametrize("lines", [("llvm.fmul %arg0, %arg0", "CALL(%0)"), ("CALL(%arg0)", "llvm.fmul %0, %0")])
def test_an_op_that_becomes_an_intrinsic_is_not_followed_through_its_scaling(lines):
    call = 'llvm.call_intrinsic "llvm.nvvm.ex2.approx.f32"'
    typed = [each.replace("CALL", call) + (" : (f32) -> f32" if "CALL" in each else " : f32") for each in lines]
    old = '%1 = math.exp %arg0 : f32 loc("k.py":1:1)\n'
    new = "".join(f'%{index} = {each} loc("k.py":1:1)\n' for index, each in enumerate(typed))
    text = "".join(
        after(name, function("f", f"{body}return %1 : f32", "%arg0: f32")) for name, body in (("A", old), ("B", new))
    )
    assert call in told(text, "math.exp")[1][1]

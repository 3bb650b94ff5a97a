import pytest

from mlird.passes.stories import story
from mlird.passes.trace import trace
from mlird.text.diagnostics import Refusal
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
    text = after("A", module(caller, callee)) + after("Fold", inlined) + after("Inline", module(inlined))
    assert told(text, "acme.two")[-1][0] == "moved by Inline (section 3)"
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

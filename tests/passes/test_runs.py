import json

import pytest

from mlird.cli.main import main
from mlird.passes.runs import Runs
from mlird.passes.wording import outcome_as_json
from support.dumps import HELPER, LOWERED, ONCE, PIPELINE, TWICE, after, before, dump_of, module


def compared(old, new):
    found = outcome_as_json(Runs(dump_of(*old), dump_of(*new)).outcome())
    return [
        (each := found[key]) and (each["pass"], each["oldSection"], each["newSection"]) for key in ("first", "meet")
    ]


def run(**ops):
    return [after(name.rstrip("_"), op) for name, op in ops.items()]


def test_other_names_are_no_difference():
    assert compared([PIPELINE], [PIPELINE.replace("%0", "%sum")]) == [None, None]


def test_the_runs_part_and_meet_again():
    old, new = run(A=TWICE, B=ONCE, C=ONCE, D=LOWERED), run(A=TWICE, B=TWICE, C=TWICE, D=LOWERED)
    assert compared(old, new) == [("B", 2, 2), ("D", 4, 4)]


def test_a_pass_that_one_run_lacks_counts_only_if_it_changed_something():
    full = run(A=TWICE, Idle=TWICE, B=ONCE, C=LOWERED)
    assert compared(full, run(A=TWICE, B=ONCE, C=LOWERED)) == [None, None]
    assert compared(full, run(A=TWICE, Idle=TWICE, C=LOWERED)) == [("B", 3, None), ("C", 4, 3)]
    assert compared(run(A=TWICE, C=LOWERED), full) == [("B", None, 3), ("C", 2, 4)]


def test_a_repeated_pass_is_paired_with_its_first_run():
    assert compared(run(A=TWICE, B=ONCE, B_=ONCE, C=ONCE), run(A=TWICE, B=ONCE, C=ONCE)) == [None, None]


def test_functions_may_take_their_turns_in_any_order():
    start, turns = after("A", module(HELPER, TWICE)), [after("B", HELPER), after("B", ONCE)]
    assert compared([start, *turns], [start, *reversed(turns)]) == [None, None]


def test_another_function_that_is_the_same_is_no_meeting():
    old = [after("B", ONCE), after("C", ONCE), after("M", module(HELPER, ONCE)), after("D", HELPER)]
    new = [each.replace("arith.muli %0, %0", "acme.square %0") for each in old]
    assert compared(old, new) == [("B", 1, 1), None]


def test_a_function_that_one_run_lacks_is_a_difference():
    assert compared([after("A", HELPER), after("A", ONCE)], [after("A", ONCE)])[0] == ("A", 1, None)


def test_in_before_dumps_it_is_the_earlier_pass_or_the_input():
    def first(*ops):
        old, new = ([before(name, op) for name, op in zip("ABC", each, strict=True)] for each in (ops, [TWICE] * 3))
        found = outcome_as_json(Runs(dump_of(*old), dump_of(*new)).outcome())["first"]
        return found["pass"], found["when"], found["certain"]

    assert first(TWICE, TWICE, ONCE) == ("B", "after", True)
    assert first(ONCE, ONCE, ONCE) == ("A", "before", False)


def test_a_before_dump_and_an_after_dump_of_one_run_are_the_same():
    start, end = module(HELPER, TWICE), module(HELPER, ONCE)
    old = [before("B", TWICE), before("Inliner", end), before("Canonicalizer", ONCE), before("End", end)]
    new = [after("B", ONCE), after("Canonicalizer", ONCE), after("Inliner", end), after("End", end, failed=True)]
    assert compared([before("A", start), *old], [after("A", start), *new]) == [None, None]


def test_across_kinds_of_banner_only_a_difference_that_lasts_is_believed():
    old = run(A=TWICE, Inner=TWICE, Outer=ONCE, Next=ONCE, End=ONCE)
    new = [before(name, TWICE) for name in ("A", "Outer", "Inner")] + [before("Next", ONCE), before("End", ONCE)]
    assert compared(old, new) == [None, None]
    new[-2:] = [before("Next", LOWERED), before("End", LOWERED)]
    assert outcome_as_json(Runs(dump_of(*old), dump_of(*new)).outcome())["first"]["certain"] is False


def test_a_pass_that_fails_in_one_run_parts_them():
    assert compared([after("A", ONCE), after("B", ONCE, failed=True)], run(A=ONCE, B=ONCE))[0] == ("B", 2, 2)


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)

    def call(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return main(["compare", "old", "new", *arguments]), capsys.readouterr().out

    return call


def test_the_command_shows_one_diff_and_exits_as_diff_does(compare):
    old = "".join(run(A=ONCE, B=ONCE))
    status, out = compare({"old": old, "new": "".join(run(A=ONCE, B=LOWERED))}, "-U0")
    assert (status, out.splitlines()) == (
        1,
        [
            "the runs part at B on func.func @main (section 2)",
            "--- old (section 2)",
            "+++ new (section 2)",
            "@@ -12,1 +12,1 @@ @main",
            "-  %1 = arith.muli %0, %0 : i32",
            "+  %1 = acme.square %0 : i32",
            "they don't meet again",
        ],
    )
    assert compare({"new": old}) == (0, "the IR is the same after each of 2 common passes\n")
    assert compare({"new": after("Other", ONCE), "old": after("A", ONCE)})[0] == 2


def test_two_caches_of_kernels(compare):
    files = {"old/X/k.ttir": ONCE, "old/X/k.ttgir": ONCE, "new/Y/k.ttir": ONCE, "new/Y/k.ttgir": LOWERED}
    status, out = compare({name: module(op) for name, op in files.items()}, "--format", "json")
    assert (status, json.loads(out)["first"]["pass"]) == (1, "ttgir")


DEAD = HELPER.replace("@helper", "private @dead")
EVERY = [
    *(after(name, DEAD) for name in ("CSE", "Hoist")),
    *(after(name, TWICE) for name in ("Tidy", "CSE", "Hoist")),
    after("CSE", ONCE),
    *(after(name, module(ONCE)) for name in ("Sweep", "Lower", "Check")),
    after("Lower", module(LOWERED)),
]
CHANGES = [EVERY[each] for each in (2, 5, 6, 9)]


@pytest.mark.parametrize("order", [1, -1])
def test_one_run_does_not_part_from_its_dump_of_changes(order):
    found = outcome_as_json(Runs(*(dump_of(*each) for each in (EVERY, CHANGES)[::order])).outcome())
    assert (found["first"], found["otherFlags"]) == (None, True)
    assert [each["target"] for each in found["uncompared"]] == ["func.func @dead"]


def test_another_run_parts_from_a_dump_of_changes():
    other = [each.replace("acme.square", "acme.cube") for each in CHANGES]
    assert compared(EVERY, other) == [("Lower", 10, 4), None]


def test_one_run_does_not_part_from_its_dump_of_a_chosen_pass():
    every = run(CSE=TWICE, Tidy=ONCE, CSE_=ONCE, Lower=LOWERED, CSE__=LOWERED)
    found = outcome_as_json(Runs(dump_of(*every), dump_of(*every[::2])).outcome())
    assert (found["first"], found["otherFlags"], len(found["uncompared"])) == (None, True, 2)


def test_a_dump_of_changes_may_lack_a_function_that_one_with_both_banners_starts_with():
    inputs = [DEAD, DEAD, TWICE, TWICE, TWICE, TWICE, *[module(ONCE)] * 4]
    both = [before(each.split()[5], op) + each for each, op in zip(EVERY, inputs, strict=True)]
    assert compared(both, CHANGES) == [None, None]


def both(name, old, new):
    return before(name, old) + after(name, new)


def test_threads_may_take_inner_modules_in_any_order():
    one, other = module(HELPER), module(ONCE)
    top = after("A", module(one, other))
    assert compared([top, *run(B=one, B_=other)], [top, *run(B=other, B_=one)]) == [None, None]


def test_a_log_that_is_cut_off_does_not_part_from_the_whole():
    whole = run(A=TWICE, B=ONCE, C=ONCE, D=LOWERED)
    cut = [*whole[:2], whole[2][:-40]]
    assert compared(whole, cut) == compared(cut, whole) == [None, None]
    assert compared(whole, [whole[0], after("C", TWICE), whole[3][:-40]])[0] == ("B", 2, None)


def test_a_pass_that_was_given_other_ir_is_not_where_the_runs_part():
    old, new = ([both("CSE", TWICE, ONCE), both("CSE", op, op)] for op in (ONCE, LOWERED))
    first = outcome_as_json(Runs(dump_of(*old), dump_of(*new)).outcome())["first"]
    assert (first["when"], first["certain"]) == ("before", False)
    old, new = ([before("Outer", TWICE), both("CSE", op, op), after("Outer", op)] for op in (ONCE, LOWERED))
    assert compared(old, new)[0] == ("Outer", 4, 4)


def test_one_run_does_not_part_from_both_banners_of_a_chosen_pass():
    first, second = both("CSE", TWICE, ONCE) + both("CSE", HELPER, HELPER), both("CSE", LOWERED, LOWERED)
    lower = both("Lower", module(ONCE, HELPER), module(LOWERED, HELPER))
    assert compared([first, lower, second], [first, second]) == [None, None]

import pytest

from mlird.passes.failures import failures_of
from mlird.passes.wording import failure_as_json, failure_title
from support.dumps import ERROR, FAILING, HELPER, LOWERED, ONCE, after, before, dump_of, function, line_of, module

CRASH = "PLEASE submit a bug report to the project.\nStack dump:\n0.\tProgram arguments: acme-opt a.mlir\n"
ASSERTION = "acme-opt: Lower.cpp:7: void lower(): Assertion `isLegal' failed."
TRACEBACK = 'Traceback (most recent call last):\n  File "k.py", line 3\n    run()\nRuntimeError: no luck\n'


def failures(*parts):
    return [failure_as_json(each) for each in failures_of(dump_of(*parts))]


@pytest.mark.parametrize("margin", ["", "[rank0]: "])
def test_a_failure_has_its_message_its_op_its_source_and_a_command(margin):
    assert failures(*(margin + line for line in FAILING.splitlines(True))) == [
        {
            "section": 6,
            "pass": "Finish",
            "crashed": False,
            "message": "'acme.square' op has no lowering",
            "op": {
                "file": "dump.mlir",
                "line": line_of(FAILING, "= acme.square", 1) + 1,
                "text": "%1 = acme.square %0 : i32",
            },
            "source": {"file": "model.py", "line": 2, "column": 12, "text": "return x * x"},
            "command": "mlird passes - --input 6 | mlir-opt --pass-pipeline='builtin.module(finish)'",
            "alsoFailed": [],
        }
    ]


def test_the_passes_that_ran_a_failed_one_are_no_failures_of_their_own():
    other = LOWERED.replace("@main", "@other")
    chains = [
        ERROR
        + after("Lower", op, failed=True)
        + after("Driver", op, failed=True)
        + after("Top", module(op), failed=True)
        for op in (LOWERED, other)
    ]
    found = failures(*chains, TRACEBACK)
    assert [(each["section"], each["alsoFailed"], each["command"]) for each in found] == [
        (1, [2, 3], None),
        (4, [5, 6], None),
    ]
    assert all(each["message"] for each in found)


@pytest.mark.parametrize(
    ("first", "marked"), [('"model.py":1:1', "%1 = acme.square %0 : i32"), ('"model.py":2:12', None)]
)
def test_an_op_is_marked_only_if_no_other_fits(first, marked):
    body = f'%0 = acme.square %arg0 : i32 loc({first})\n%1 = acme.square %0 : i32 loc("model.py":2:12)'
    [found] = failures(ERROR, after("Lower", function("f", body), failed=True))
    assert (found["op"] and found["op"]["text"]) == marked


@pytest.mark.parametrize(
    ("log", "message", "crashed"),
    [
        (CRASH, "the compiler crashed", True),
        (f"{ASSERTION}\n{CRASH}", ASSERTION, True),
        ("LLVM ERROR: out of luck\n", "LLVM ERROR: out of luck", True),
        ("Segmentation fault (core dumped)\n", "Segmentation fault (core dumped)", True),
        (TRACEBACK, "RuntimeError: no luck", False),
        (f'loc("k.py":3:4): error: no layout\n{TRACEBACK}', "no layout", False),
    ],
)
def test_what_follows_the_last_section_counts(log, message, crashed):
    [unnamed] = failures(after("A", ONCE), log)
    assert (unnamed["pass"], unnamed["message"], unnamed["crashed"], unnamed["command"]) == (
        None,
        message,
        crashed,
        None,
    )
    [named] = failures(before("A", ONCE), before("B", ONCE), log)
    assert (named["pass"], named["message"]) == ("B", message) and "--input 2" in named["command"]


def test_a_crash_between_the_passes_of_another_is_that_ones():
    dump = dump_of(before("Outer", module(HELPER)), before("A", HELPER), after("A", HELPER), CRASH)
    assert [failure_title(each) for each in failures_of(dump)] == ["Outer crashed on builtin.module (section 1)"]


def test_a_warning_or_the_output_is_no_failure():
    assert failures(after("A", ONCE), "a.mlir:1:1: warning: slow\n", function("f", 'acme.say "error: Aborted"')) == []


@pytest.mark.parametrize(
    "parts",
    [
        [before("CSE", ONCE), before("Finish", ONCE)],
        [before("CSE", ONCE), after("CSE", ONCE), before("Finish", ONCE), after("Finish", ONCE)],
    ],
)
def test_the_parse_error_of_the_next_tool_is_not_that_of_the_last_pass(parts):
    (found,) = failures_of(dump_of(*parts, "out.mlir:3:10: error: custom op 'acme.square' is unknown\n"))
    assert failure_title(found) == f"the compiler failed after Finish (section {len(parts)})"
    assert (found.command, found.lacks_banners) == ("", False)

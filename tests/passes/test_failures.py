import pytest

from mlird.cli.main import main
from mlird.passes.extract import flag_of
from mlird.passes.failures import failures_of
from mlird.passes.options import options_in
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
            "lacksOptions": True,
            "guessesTool": True,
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


@pytest.mark.parametrize("op", ['acme.say "error: Aborted"', 'cf.assert %0, "Assertion x failed"'])
def test_a_warning_or_the_output_is_no_failure(op):
    assert failures(after("A", ONCE), "a.mlir:1:1: warning: slow\n", function("f", op)) == []


F, G, H = (function(name, f"%0 = acme.{op} %arg0 : i32") for name, op in ("fx", "gx", "hy"))


def errors(*ops):
    return "".join(f"a.py:{line}:1: error: 'acme.{op}' op is bad {line}\n" for line, op in enumerate(ops, 1))


def failed(*ops):
    return [after("Lower", op, failed=True) for op in ops]


UNTOLD = "one of the errors below section 2; --mlir-disable-threading makes a dump that tells which"


@pytest.mark.parametrize(
    ("parts", "ends"),
    [
        ([*failed(F), after("Lower", G), errors("x")], ["bad 1"]),
        ([*failed(H, F), errors("x", "y")], ["bad 2", "bad 1"]),
        ([*failed(F, H), errors("x", "y"), after("Outer", module(F, H), failed=True)], ["bad 1", "bad 2"]),
        ([after("A", module(F, G)), *failed(G, F), errors("x", "x")], ["bad 2", "bad 1"]),
        ([*failed(G, F), errors("x", "x")], [UNTOLD, UNTOLD]),
        ([*failed(F), errors("x"), *failed(G), errors("y", "x")], ["'acme.y' op is bad 1", "'acme.x' op is bad 1"]),
    ],
)
def test_errors_that_threads_held_back_go_to_their_passes(parts, ends):
    assert all(each["message"].endswith(end) for each, end in zip(failures(*parts), ends, strict=True))


@pytest.mark.parametrize("ops", [(F, H), (module(F), module(H))])
def test_a_pass_in_another_thread_is_no_caller(ops):
    first, second = ops
    starts = [before("Lower", op) for op in ops]
    dump = dump_of(before("A", module(*ops)), after("A", module(*ops)), *starts, *failed(second, first))
    assert len(failures_of(dump)) == 2 and not dump.blame.nesting.parents


def test_the_failures_of_two_threads_keep_their_callers():
    found = failures(*failed(F, G), *(after("Driver", op, failed=True) for op in (F, G)))
    assert [each["alsoFailed"] for each in found] == [[3], [4]]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([before("A", F), errors("x"), before("A", H), before("B", H)], [(1, "A")]),
        ([before("A", F), errors("x"), before("B", F)], []),
        ([before("A", F), before("B", F), before("A", G), errors("x")], [(3, "A")]),
        ([before("A", F), before("B", F), before("A", H), before("B", H), errors("y")], [(4, "B")]),
        # With threads, the error is printed last whichever function it is of.
        ([before("A", F), before("A", H), before("B", H), errors("x")], [(3, None)]),
        ([before("A", F), before("B", F), before("A", G), before("B", G), errors("x")], [(4, None)]),
        ([before("A", F), before("B", F), CRASH.replace("a.mlir", "--mlir-print-ir-before=a,b")], [(2, None)]),
    ],
)
def test_a_before_dump_goes_on_with_the_other_functions_after_a_failure(parts, expected):
    assert [(each["section"], each["pass"]) for each in failures(*parts)] == expected


def test_the_note_of_a_reproducer_is_the_message_if_there_is_no_other():
    running = "Pipeline failed while executing [`B` on 'func.func' operation: @main]"
    log = "a.mlir:0:0: error: Failures have been detected while processing an MLIR pass pipeline\n"
    [found] = failures(after("A", ONCE), log, f"a.mlir:0:0: note: {running}: reproducer generated at `r.mlir`\n")
    assert found["message"] == running


def test_a_crash_before_any_banner_is_not_listed_as_a_pass(tmp_path, capsys):
    (tmp_path / "log").write_text(CRASH)
    assert main(["passes", str(tmp_path / "log")]) == 2
    assert "no pass is printed; the log says: the compiler crashed" in capsys.readouterr().err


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


def verifier_error(file, line, name="arith.muli"):
    place = f"{file}:4:10"
    note = f'{place}: note: see current operation: %1 = "{name}"(%0, %0) : (i32, i32) -> i32'
    return f"{place}: error: '{name}' op is wrong\n{line}\n         ^\n{note}\n"


@pytest.mark.parametrize(
    ("log", "blamed"),
    [
        (verifier_error("out.mlir", "    %1 = arith.muli %0, %0 : i32"), None),
        (verifier_error("<stdin>", "    %1 = arith.muli %0, %0 : i32"), None),
        (verifier_error("<stdin>", "    %sq = acme.square %0 : i32", "acme.square"), None),
        (module(ONCE) + ERROR, None),
        (verifier_error("in.mlir", "    %product = arith.muli %a, %a : i32"), "Finish"),
        (verifier_error("in.mlir", "  %1 = arith.muli %0, %0 : i32"), "Finish"),
        (verifier_error("in.mlir", "    %1 = arith.muli %0, %0 : i32", "acme.square"), "Finish"),
        (ERROR, "Finish"),
    ],
)
def test_a_verifier_error_that_may_be_in_the_output_is_not_that_of_the_last_pass(log, blamed):
    [found] = failures(before("CSE", ONCE), before("Finish", ONCE), log)
    assert found["pass"] == blamed and (blamed or not found["op"])


REPRODUCER = '{-#\n  external_resources: {\n    mlir_reproducer: {\n      pipeline: "%s"\n    }\n  }\n#-}\n'


@pytest.mark.parametrize(
    ("above", "below", "options"),
    [
        ("", "", None),
        ("", REPRODUCER % "builtin.module(func.func(cse),finish{a=1  b={x,y} },finish-up{c})", "{a=1 b={x,y}}"),
        ("+ mlir-opt --finish\n", REPRODUCER % "any(finish{a=1})", "{a=1}"),
        ("Pass Manager with 2 passes:\nbuiltin.module(\n  cse,\n  finish{a=1}\n)\n", "", "{a=1}"),
        ("$ mlir-opt-22 a.mlir --pass-pipeline='builtin.module(cse, finish{a=1})'\n", "", "{a=1}"),
        ("+ acme-opt -finish='a=1 b' a.mlir\n", "", "{a=1 b}"),
        ("", 'Stack dump:\n0.\tProgram arguments: acme a.mlir "--finish=a=1 b"\n', "{a=1 b}"),
        ("+ mlir-opt --finish a.mlir\n", "", ""),
        ("+ mlir-opt --finish=a=1 --cse --finish=a=2\n", "", "{a=2}"),
        ("+ mlir-opt --cse --finish=a=1 --finish=a=2\n", "", None),
        ("", REPRODUCER % "builtin.module(cse,func.func(finish{a=1}),finish{a=2})", "{a=2}"),
    ],
)
def test_the_command_has_the_options_that_the_log_tells(above, below, options):
    [found] = failures(above, after("CSE", module(ONCE)), ERROR, after("Finish", module(ONCE), failed=True), below)
    assert found["command"].endswith(f"'builtin.module(finish{options or ''})'")
    assert found["lacksOptions"] == (options is None)


@pytest.mark.parametrize("title", ["Finish Failed: finish", "CSE Failed (cse)"])
def test_a_pass_without_options_lacks_none(title):
    [found] = failures(after("A", ONCE), f"// -----// IR Dump After {title} //----- //\n{ONCE}")
    assert found["command"] and not found["lacksOptions"]


THRICE = "+ mlir-opt --pass-pipeline='builtin.module(cse,finish{a=1},cse,finish{a=2},finish{a=3})'\n"


@pytest.mark.parametrize(
    ("sections", "flag"),
    [
        ([after(name, module(ONCE)) for name in ("CSE", "Finish", "CSE")], "--finish=a=2"),
        ([after(name, module(ONCE)) for name in ("CSE", "Finish", "CSE", "Finish")], "--finish=a=3"),
        ([when(name, module(ONCE)) for name in ("CSE",) for when in (before, after)] + [before("Finish", module(ONCE))],
         "--finish=a=1"),
        # Passes that changed nothing may be left out.
        ([after("CSE", module(LOWERED)), after("Finish", module(ONCE))], "--finish"),
    ],
)  # fmt: skip
def test_the_passes_before_it_tell_which_of_a_pipeline_a_pass_is(sections, flag):
    dump = dump_of(THRICE, *sections, after("Finish", module(ONCE), failed=True))
    assert flag_of(dump.sections[-1], options_in(dump, dump.sections[-1])) == flag
    assert failures_of(dump)[0].options.is_ambiguous == (flag == "--finish")


@pytest.mark.parametrize("names", [["dump.mlir"], ["dump.mlir", "rep.mlir"], ["rep.mlir", "dump.mlir"]])
def test_a_reproducer_gives_the_options_and_is_no_pass(names, tmp_path, monkeypatch, capsys):
    note = "a.mlir:0:0: note: Pipeline failed: reproducer generated at `rep.mlir`\n" * (len(names) == 1)
    (tmp_path / "dump.mlir").write_text(FAILING + note)
    (tmp_path / "rep.mlir").write_text(module(ONCE) + REPRODUCER % "builtin.module(finish{a=1})")
    monkeypatch.chdir(tmp_path)
    assert main(["passes", *names]) == 0
    output = capsys.readouterr().out
    assert "(finish{a=1})" in output and "options are from rep.mlir" in output and "6 sections" in output


def test_a_local_reproducer_tells_nothing_of_an_earlier_run_of_its_pass():
    sections = [after("Finish", module(ONCE)), after("CSE", module(ONCE)), after("Finish", module(ONCE), failed=True)]
    dump = dump_of(*sections, REPRODUCER % "builtin.module(finish{a=1})")
    sections = dump.section(1), dump.section(3)
    assert [flag_of(each, options_in(dump, each)) for each in sections] == ["--finish", "--finish=a=1"]


@pytest.mark.parametrize(
    ("log", "first_pass", "op", "config", "tool", "is_guess"),
    [
        ("", "A", "secret.reveal", "", "heir-opt", True),
        ("", "A", "hal.fence", "", "iree-opt", True),
        ("", "IREE-Tile", "torch.aten.mm", "", "iree-opt", True),
        ("", "A", 'acme.op loc("util.py":1:1)', "", "mlir-opt", True),
        ("", "A", "tt.dot", 'opt-tool = "acme-opt"', "acme-opt", True),
        ("+ a-opt x.mlir | bin/b-opt-22 --mlir-print-ir-after-all | c-opt\n", "A", "tt.dot", "", "bin/b-opt-22", False),
    ],
)
def test_the_tool_of_the_command(log, first_pass, op, config, tool, is_guess, tmp_path, monkeypatch):
    (tmp_path / "mlird.toml").write_text(config)
    monkeypatch.chdir(tmp_path)
    code = module(function("f", op))
    [found] = failures(log, after(first_pass, code), after("Finish", code, failed=True))
    assert (found["command"].split()[6], found["guessesTool"]) == (tool, is_guess)

import subprocess

import pytest

from mlird.cli.main import main
from mlird.passes.extract import extract
from mlird.passes.pictures import text_of
from mlird.passes.search import find
from mlird.passes.stories import story
from mlird.passes.trace import trace
from mlird.passes.wording import caveat, doubt_on, is_notable, section_as_json
from mlird.text.diagnostics import Refusal
from support.dumps import (
    HELPER,
    INLINED,
    LOWERED,
    ONCE,
    TWICE,
    after,
    before,
    counting,
    dump_of,
    function,
    line_of,
    module,
    outcomes,
)
from support.mlir import ORACLE, needs_oracle

OLD, NEW = module(HELPER, TWICE), module(INLINED)
INLINER = {
    "before": [
        before("Inliner", OLD),
        *(before("Canonicalizer", each) for each in (HELPER, TWICE, ONCE, INLINED)),
        before("Finish", NEW),
    ],
    "after": [
        after("Start", OLD),
        *(after("Canonicalizer", each) for each in (HELPER, ONCE, INLINED)),
        after("Inliner", NEW),
    ],
    "both": [
        before("Inliner", OLD),
        before("Canonicalizer", TWICE),
        after("Canonicalizer", ONCE),
        before("Canonicalizer", INLINED),
        after("Canonicalizer", INLINED),
        after("Inliner", NEW),
    ],
}
MIXED = "changed, maybe by its caller"


def column(dump, key):
    return [section_as_json(dump, each)[key] for each in dump.sections]


@pytest.mark.parametrize(
    ("kind", "inliner", "changed", "ran_by"),
    [
        ("before", 1, [True, None, True, None, False, None], [None, 1, 1, 1, 1, None]),
        ("after", 5, [None, False, True, None, True], [None, 5, 5, 5, None]),
        ("both", 6, [False, False, True, False, False, True], [None, 6, 6, 6, 6, None]),
    ],
)
def test_the_inliner_gets_its_work_and_that_of_the_passes_that_it_runs(kind, inliner, changed, ran_by):
    dump = dump_of(*INLINER[kind])
    assert (column(dump, "changed"), column(dump, "ranBy")) == (changed, ran_by)
    assert outcomes(dump)[inliner - 1] == "changed, -4 ops"
    assert find(dump, "call").vanishes.section.number == inliner
    assert "arith.muli %0, %1" in extract(dump, dump.section(inliner), as_input=True)
    line = line_of("".join(INLINER[kind]), "call @helper")
    assert trace(dump, dump.section(1), line).end.by.number == inliner


def test_a_pass_is_listed_above_those_that_it_ran():
    dump = dump_of(*INLINER["after"])
    assert [(each.number, depth) for each, depth in dump.blame.nesting.as_tree(dump.sections)] == [
        (1, 0), (5, 0), (2, 1), (3, 1), (4, 1),
    ]  # fmt: skip


def test_both_banners_tell_of_any_pass_that_runs_others_on_its_own_op():
    dump = dump_of(before("Outer", TWICE), before("CSE", ONCE), after("CSE", ONCE), after("Outer", ONCE))
    assert outcomes(dump) == ["ends in 4", "ends in 3", "unchanged", "changed, -1 op"]


def test_the_canonicalizer_is_not_blamed_for_a_new_dialect():
    start = "".join(after(name, ONCE) for name in "ABCD")
    text = start + after("Canonicalizer", LOWERED) + after("Outer", LOWERED) + after("Last", LOWERED)
    dump = dump_of(text)
    assert outcomes(dump)[3:] == ["unchanged", MIXED, "ran others", "unchanged"]
    step, phrase = story(trace(dump, dump.section(5), line_of(text, "acme.square")))[1]
    assert doubt_on(dump, dump.section(5)) == ", maybe by its caller"
    assert step.by is None and "does not tell" in phrase


def test_the_canonicalizer_is_not_blamed_for_a_new_function():
    start = [before(name, module(ONCE)) for name in ("A", "B", "C", "D", "Outer", "Canonicalizer")]
    dump = dump_of(*start, before("Last", module(ONCE, HELPER.replace("@helper", "@born"))))
    assert outcomes(dump)[3:6] == ["unchanged", "ran others", MIXED]


def test_a_function_that_missed_the_first_pass_shows_that_an_earlier_pass_is_at_work():
    born = HELPER.replace("@helper", "@born")
    steps = [("Split", module(TWICE)), ("Tidy", TWICE), ("Sweep", born), ("Sweep", ONCE), ("End", module(born, ONCE))]
    assert outcomes(dump_of(*(before(*each) for each in steps)))[1] == MIXED
    steps = [("Outline", module(TWICE)), ("Tidy", TWICE), ("Tidy", born), ("End", module(born, ONCE))]
    assert outcomes(dump_of(*(before(*each) for each in steps)))[1] == "changed, -1 op"


def test_a_named_linalg_op_may_become_math():
    old, new = (function("f", f"{op} %arg0\nreturn %arg0 : i32") for op in ("linalg.exp", "%0 = math.exp"))
    assert outcomes(dump_of(after("A", old), after("ConvertLinalgToLoops", new)))[1] == "changed"


def test_in_a_dump_of_one_chosen_pass_nothing_is_known():
    dump = dump_of(after("CSE", TWICE), after("CSE", ONCE), after("CSE", ONCE))
    assert column(dump, "changed") == [None] * 3
    assert all(is_notable(dump, each) for each in dump.sections)
    with pytest.raises(Refusal, match=r"not in the dump.*--mlir-print-ir-before=cse"):
        extract(dump, dump.section(2), as_input=True)


def test_a_change_that_cse_cannot_make_shows_that_passes_are_left_out():
    dump = dump_of(after("Tile", ONCE), after("CSE", LOWERED), after("Tile", TWICE))
    assert outcomes(dump) == ["first sight", "unknown", "unknown"]


def test_the_banners_of_two_passes_do_not_make_a_pair():
    assert column(dump_of(before("A", TWICE), after("B", ONCE)), "changed") == [None, None]


def test_a_function_that_was_not_there_shows_that_a_later_pass_is_at_work():
    born = HELPER.replace("@helper", "@born")
    dump = dump_of(
        after("A", OLD), after("Tidy", born), after("Tidy", ONCE), after("Split", module(HELPER, ONCE, born))
    )
    assert outcomes(dump) == ["first sight", "first sight", MIXED, "changed, +1 op"]


@needs_oracle
@pytest.mark.parametrize(
    "flags", [["after-all"], ["before-all"], ["before-all", "after-all"], ["after-all", "module-scope"]]
)
def test_the_real_inliner(flags):
    command = [ORACLE, "--symbol-dce", "--inline", "--cse", "--mlir-disable-threading"]
    command += [f"--mlir-print-ir-{each}" for each in flags]
    dump = dump_of(subprocess.run(command, input=OLD, capture_output=True, text=True, check=True).stderr)
    assert find(dump, "call").vanishes.section.name == "Inliner"


def lowered_to(old, new, *others):
    def holding(op):
        return f"func.func @f() {{\n  {op}\n  return\n}}\n"

    names = ["CSE", "Lower-Affine", *others]
    return dump_of(*(after(name, holding(new if index else old)) for index, name in enumerate(names)))


@pytest.mark.parametrize("others", [(), ("Canonicalizer", "Convert-SCF-to-CF", "Convert-CF-to-LLVM")])
@pytest.mark.parametrize(("old", "new"), [('"linalg.matmul"', '"scf.for"'), ('"affine.for"', '"llvm.br"')])
def test_a_lowering_that_does_what_it_cannot_proves_that_passes_are_left_out(old, new, others):
    dump = lowered_to(f"{old}() : () -> ()", f"{new}() : () -> ()", *others)
    assert set(outcomes(dump)[1:]) == {"unknown"}
    with pytest.raises(Refusal, match="leaves out"):
        extract(dump, dump.section(2), as_input=True)


def test_a_lowering_that_does_its_own_work_is_believed():
    assert outcomes(lowered_to('"affine.for"() : () -> ()', '"scf.for"() : () -> ()'))[1] == "changed"


@pytest.mark.parametrize(
    ("name", "old", "new", "outcome"),
    [
        ("Convert-Vector-to-SCF", "linalg.matmul", "scf.for", "unknown"),
        ("Convert-Vector-to-SCF", "vector.transfer_read", "llvm.load", "unknown"),
        ("Convert-Math-to-Libm", "acme.one", "acme.two", "unknown"),
        ("Convert-Vector-to-SCF", "vector.transfer_read", "scf.for", "changed"),
        ("Convert-Acme-to-Low", "acme.one", "low.one", "changed"),
    ],
)
def test_among_few_passes_a_lowering_is_believed_only_in_what_its_flag_names(name, old, new, outcome):
    old, new = (function("f", f'"{op}"() : () -> ()') for op in (old, new))
    dump = dump_of(after("CSE", old), after(name, new))
    assert (outcomes(dump)[1], dump.blame.may_leave_out_passes) == (outcome, outcome == "changed")


def test_the_canonicalizer_twice_in_a_row_shows_that_passes_are_left_out():
    dump = dump_of(after("Canonicalizer", TWICE), after("Canonicalizer", ONCE), after("Lower", LOWERED))
    assert column(dump, "changed") == [None] * 3


@pytest.mark.parametrize(("flag", "changed"), [("after=a,lower", None), ("after-all", True)])
def test_a_command_line_in_the_log_tells_whether_passes_are_left_out(flag, changed):
    dump = dump_of(f"+ mlir-opt --mlir-print-ir-{flag}\n", after("A", ONCE), after("Lower", LOWERED))
    assert (column(dump, "changed")[1], dump.blame.may_leave_out_passes) == (changed, False)


@pytest.mark.parametrize("when", [before, after])
def test_the_count_of_rounds_is_the_work_of_no_inner_pass(when):
    iterator, start = "IREE-Util-Fixed-Point-Iterator", [when(name, NEW) for name in "ABC"]
    rounds = [when(name, counting(number, NEW)) for number in (0, 1) for name in ("Fold", "Fuse")]
    sections = [when(iterator, NEW), *rounds] if when is before else [*rounds, when(iterator, NEW)]
    dump = dump_of(*start, *sections, when("End", NEW))
    expected = [False, False, None, False, None] if when is before else [None, False, None, False, False]
    assert column(dump, "changed")[3:8] == expected


def test_an_adaptor_does_nothing_by_itself():
    sections = [after(name, module(TWICE)) for name in "ABCD"] + [after("Op-Pipeline-Adaptor", module(ONCE))]
    assert outcomes(dump_of(*sections))[4] == MIXED


def test_a_pass_that_makes_a_module_does_not_get_the_work_of_the_passes_on_that():
    old, new = (module(each).replace("module", "gpu.module @kernels") for each in (TWICE, ONCE))
    dump = dump_of(before("Outline", module(HELPER)), before("CSE", old), before("End", module(HELPER, new)))
    assert outcomes(dump)[:2] == ["changed, +7 ops", "changed, -1 op"]


@needs_oracle
@pytest.mark.parametrize(
    "runner",
    [
        "inline{default-pipeline=cse}",
        "inline{default-pipeline=linalg-generalize-named-ops max-iterations=1}",
        "sparsification-and-bufferization",
    ],
)
def test_one_kind_of_banner_never_contradicts_both(runner):
    text = OLD.replace("func.func @helper", "func.func private @helper").replace(
        "module {", "module {\nfunc.func @g(%t: tensor<4xf32>) -> tensor<4xf32> { return %t : tensor<4xf32> }"
    )

    def dump_with(*kinds):
        command = [ORACLE, f"--pass-pipeline=builtin.module(symbol-dce,strip-debuginfo,{runner},lower-affine,sccp)"]
        command += ["--mlir-disable-threading", *(f"--mlir-print-ir-{each}-all" for each in kinds)]
        return dump_of(subprocess.run(command, input=text, capture_output=True, text=True, check=True).stderr)

    both = dump_with("before", "after")
    for kind in ("before", "after"):
        dump = dump_with(kind)
        truths = (both.verdict(both.blame.last_of(s)) for s in both.sections if s.is_before == (kind == "before"))
        for section, truth in zip(dump.sections, truths, strict=True):
            changed, growth = dump.verdict(section)
            assert changed in (None, truth.changed) and growth in (None, truth.growth), section.name


PRIVATE = function("square", "%0 = arith.subi %arg0, %arg1 : i32\nreturn %0 : i32").replace("@", "private @")
CALLER = function("main", "%0 = call @square(%arg0, %arg1) : (i32, i32) -> i32\nreturn %0 : i32")
MERGED = PRIVATE.replace("private @square", "@main")
DEAD = HELPER.replace("@helper", "private @dead")


def last_words(dump, section, line):
    return story(trace(dump, dump.section(section), line))[-1][1]


def test_a_function_that_the_first_sight_of_its_module_lacks_was_removed():
    sections = [after("CSE", each) for each in (PRIVATE, DEAD, CALLER)] + [after("Merge", module(MERGED))]
    dump = dump_of(*sections, after("Lower", module(MERGED.replace("arith.subi", "acme.sub"))))
    assert [find(dump, text).vanishes.section.number for text in ("@dead", "@square", "arith.subi")] == [4, 4, 5]
    assert "".join(text_of(dump.texts, dump.blame.change(dump.section(4)).old)) == module(PRIVATE, DEAD, CALLER)
    assert "only the ops printed before it are compared" in caveat(dump, dump.section(4))
    assert story(trace(dump, dump.section(1), 2))[1][1] == "moved by Merge (section 4)"
    assert last_words(dump, 2, line_of("".join(sections), "@dead")) == "removed or rewritten by Merge (section 4)"


def test_a_pass_may_leave_its_module_empty():
    dump = dump_of(after("CSE", DEAD), after("Symbol-DCE", "module {\n}\n"))
    assert (outcomes(dump)[1], find(dump, "@dead").vanishes.section.number) == ("changed", 2)


def test_a_public_function_may_live_on_beside_the_module_that_lacks_it():
    dump = dump_of(after("CSE", MERGED), after("CSE", HELPER), after("Lower", module(HELPER)))
    found = find(dump, "arith.subi")
    assert (found.vanishes, found.missed_in.number) == (None, 3)
    assert caveat(dump, dump.section(3)).endswith("it may have removed func.func @main")
    assert last_words(dump, 1, 2).endswith("section 3 lacks its function, and the dump does not tell why")


@pytest.mark.parametrize("later", [PRIVATE, module(PRIVATE, module(HELPER))])
def test_a_function_that_shows_up_again_was_not_removed(later):
    dump = dump_of(after("CSE", PRIVATE), after("CSE", HELPER), after("Lower", module(HELPER)), after("End", later))
    found = find(dump, "arith.subi")
    assert (found.vanishes, found.missed_in, dump.verdict(dump.section(3)).changed) == (None, None, None)


def test_a_pass_that_only_runs_others_is_not_said_to_have_done_their_work():
    def executable(op):
        return module(module(op)).replace("module", "hal.executable @e", 1)

    sections = [after(name, executable(ONCE)) for name in "ABC"] + [after("D", module(ONCE))]
    sections += [after(name, module(LOWERED)) for name in ("Op-Pipeline-Adaptor", "IREE-Convert-To-LLVM")]
    dump = dump_of(*sections, after("IREE-HAL-Translate-All-Executables", executable(LOWERED)))
    assert find(dump, "arith.muli").vanishes.section.number == 5
    step, phrase = story(trace(dump, dump.section(1), line_of(sections[0], "arith.muli")))[1]
    assert step.by is None and phrase.endswith(
        "after Op-Pipeline-Adaptor (section 5), maybe by its caller IREE-Convert-To-LLVM (section 6), "
        "within IREE-HAL-Translate-All-Executables (section 7)"
    )


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("func.call", 2), ("func.call @helper", 1), ("func.return", 2), ("builtin.module", 2), ("emitc.return", 1),
        ("emitc.call", 0), ("func.module", 0),
    ],
)  # fmt: skip
def test_an_op_is_found_where_it_is_printed_without_its_dialect(text, count):
    loop = function("loop", "scf.execute_region {\n  func.call @other() : () -> ()\n}\nreturn %arg0 : i32")
    dump = dump_of(after("A", module(ONCE, module(loop), HELPER.replace("func.func", "emitc.func"))))
    assert sum(each.after for each in find(dump, text).sightings) == count


def holding(ops, name="f"):
    return function(name, "\n".join(f'"{op}"() : () -> ()' for op in ops.split()))


@pytest.mark.parametrize(
    ("name", "old", "new", "is_believed"),
    [
        ("Symbol-DCE", "arith.addi arith.muli", "arith.addi arith.muli", True),
        ("Symbol-DCE", "arith.addi arith.muli", "arith.addi", False),
        ("CSE", "arith.addi arith.addi arith.muli", "arith.addi arith.muli", True),
        ("CSE", "arith.addi arith.addi arith.muli", "arith.muli arith.muli", False),
        ("Loop-Invariant-Code-Motion", "arith.addi arith.muli", "arith.muli", False),
        ("Lower-Affine", "affine.for", "arith.constant scf.for", True),
        ("Lower-Affine", "affine.for", "scf.for scf.for", False),
        ("Lower-Affine", "affine.for arith.addi", "arith.constant", True),
        ("Convert-SCF-to-CF", "arith.constant scf.for", "arith.constant arith.constant cf.br", True),
        ("Convert-SCF-to-CF", "arith.constant arith.constant scf.for", "arith.constant cf.br", False),
    ],
)
def test_among_passes_of_mlir_one_that_goes_past_its_limits_shows_that_others_are_left_out(name, old, new, is_believed):
    dead = [holding("acme.op", "dead")] * (name == "Symbol-DCE")
    others = ["One-Shot-Bufferize", "Affine-Loop-Tile", "Mem2Reg", "Linalg-Fuse-Elementwise-Ops"]
    sections = [after(each, module(holding(old), *dead)) for each in others]
    dump = dump_of(*sections, after(name, module(holding(new))))
    assert column(dump, "changed")[1:] == ([False, False, False, True] if is_believed else [None] * 4)


def test_the_first_sight_of_a_module_may_show_work_that_its_pass_cannot_do():
    dump = dump_of(after("CSE", PRIVATE), after("CSE", TWICE), after("Symbol-DCE", module(ONCE)))
    assert outcomes(dump)[2] == "unknown"


def test_an_op_is_not_said_to_be_removed_if_its_function_may_have_been_inlined():
    call = "call @square(%arg0, %arg1) : (i32, i32) -> i32"
    old = function("main", f"%0 = {call}\n%1 = {call}\nreturn %1 : i32")
    new = old.replace(call, "arith.subi %arg0, %arg1 : i32")
    text = after("A", module(PRIVATE, DEAD, old)) + after("Canonicalizer", new) + after("Inliner", module(new))
    assert last_words(dump_of(text), 1, line_of(text, "arith.subi")) == "removed or rewritten by Inliner (section 3)"
    assert last_words(dump_of(text), 1, line_of(text, "@dead")) == "removed by Inliner (section 3)"


def test_find_sees_what_happens_between_chosen_passes_with_both_banners():
    dump = dump_of(*(when("CSE", op) for op in (ONCE, LOWERED) for when in (before, after)))
    assert find(dump, "acme.square").appears == (dump.section(3), 1, None)
    gone = find(dump, "arith.muli")
    assert (gone.vanishes, gone.missed_in) == (None, dump.section(3))


def test_no_difference_in_a_part_of_the_ir_is_no_verdict(tmp_path):
    (tmp_path / "dump.mlir").write_text(after("A", ONCE) + after("B", module(HELPER, ONCE)))
    assert main(["diff", str(tmp_path / "dump.mlir"), "--section", "2"]) == 2


def vm_module(*names):
    return module(*(function(name, "return %arg0 : i32") for name in names)).replace("module", "vm.module @module")


def test_the_inner_modules_of_two_executables_are_kept_apart():
    sources = [module(function(name, "return %arg0 : i32")) for name in "fg"]
    parts = [
        before("Top", module(*(module(op).replace("module", f"acme.exe @e{i}", 1) for i, op in enumerate(sources))))
    ]
    for name, source in zip("fg", sources, strict=True):
        made, grown = vm_module(name), vm_module(name, "init", "exit", "more")
        parts += [before("Convert", source), before("A", made), before("B", module(made)), before("Grow", made)]
        parts += [before("C", module(grown))]
    sections = dump_of(*parts).sections
    earlier = [{span.section for link in each.links for span in link.old} for each in sections[6:]]
    assert earlier == [{0}, set(), {6, 7}, {8}, {8, 9}]


def test_a_function_that_loses_most_of_its_ops_is_not_taken_for_its_namesake():
    dead = "%0 = gpu.block_id x\n" * 9
    kernels = [[function("kernel", f"{unused}%1 = acme.{op} %arg0 : i32") for op in "ab"] for unused in (dead, "")]
    holders = (module(op).replace("module", f"gpu.module @kernel{'_0' * i}") for i, op in enumerate(kernels[0]))
    dump = dump_of(after("Outline", module(*holders)), *(after("Tidy", op) for op in kernels[1]))
    assert outcomes(dump)[1:] == ["changed, -9 ops"] * 2
    assert "acme.a" not in extract(dump, dump.section(3), as_input=True)


def inner_module(op):
    return module(op).replace("module", "module @inner", 1)


@pytest.mark.parametrize("first", [module(), module(inner_module(TWICE))], ids=["made", "there"])
def test_a_pass_gets_no_work_that_is_done_two_levels_down_right_after_it(first):
    inner = inner_module(ONCE)
    dump = dump_of(before("Outer", first), before("Deep", TWICE), before("Middle", inner), before("End", module(inner)))
    outcome = "".join(text_of(dump.texts, dump.blame.change(dump.section(1)).new))
    assert outcome == module(inner_module(TWICE))
    assert outcomes(dump)[1:3] == ["changed, -1 op", "unchanged"]


def test_an_op_is_not_taken_for_the_module_around_it_that_has_its_symbol():
    old, new = (module(*ops).replace("module", "vm.module @inner", 1) for ops in ([HELPER], [HELPER, DEAD, PRIVATE]))
    dump = dump_of(after("Start", inner_module(old)), after("Idle", old), after("Add", new))
    assert "".join(text_of(dump.texts, dump.blame.change(dump.section(3)).old)) == old


@pytest.mark.parametrize("line", ["WARNING:absl:slow", "E0102 10:11:12 slow"])
def test_the_work_of_a_section_that_log_text_cuts_off_goes_to_no_other_pass(line):
    sections = [
        ("Start", module(TWICE)),
        ("Work", module(ONCE).replace("\n", f"\n{line}\n", 1)),
        ("Idle", module(ONCE)),
    ]
    assert outcomes(dump_of(*(after(*each) for each in sections))) == ["first sight", "cut off", "unknown"]
    assert outcomes(dump_of(*(before(*each) for each in sections)))[0] == "unknown"


def test_callers_of_a_pretty_location_belong_to_their_op():
    def located(text):
        return text.replace("\n", ' "add"("f"(m.py:3:4)\n at "main"(m.py:9:0))\n')

    old, new = (head + "\n" + located(rest) for head, _, rest in (each.partition("\n") for each in (TWICE, ONCE)))
    whole = module(old).replace("\n   at ", "\n at ")
    dump = dump_of(after("Start", whole), after("Idle", old), after("CSE", new))
    assert outcomes(dump) == ["first sight", "unchanged", "changed, -1 op"]

import gzip
import lzma
from textwrap import indent

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.ide.mlir.formatting import formatting
from mlird.passes import dump as dump_module
from mlird.passes import files, sections
from mlird.passes.diff import Diff
from mlird.passes.dump import Dump
from mlird.passes.extract import extract
from mlird.passes.search import find
from mlird.text.diagnostics import Refusal
from mlird.view.generic import print_generic
from support.dumps import HELPER, LOWERED, ONCE, PIPELINE, TWICE, after, before, dump_of, function, module, outcomes
from support.mlir import analyse, check_valid, errors_of

OUTCOMES = ["first sight", "unchanged", "changed, -1 op", "unchanged", "changed", "failed, unchanged"]
SAVED = [
    lambda text: "".join(
        f"2027-01-02T03:04:{n % 60:02}.1234567Z {line}" for n, line in enumerate(text.splitlines(True))
    ),
    lambda text: "".join(f"#12 {n / 4:g} {line}" for n, line in enumerate(text.splitlines(True))),
    lambda text: "".join(f"{n:6}\t{line}" for n, line in enumerate(text.splitlines(True), 1)),
    lambda text: "".join(f"[rank0]: {line}" for line in text.splitlines(True)),
    lambda text: "".join(f"E       {line}" for line in text.splitlines(True)),
    lambda text: "".join(f"\x1b[1;31m{line}\x1b[0m\n" for line in text.splitlines()),
]


def read(*paths, **options):
    dump = Dump(list(map(str, paths)), **options)
    dump.update()
    return dump


def test_each_section_is_compared_with_the_last_sight_of_its_op():
    dump = dump_of(PIPELINE)
    assert outcomes(dump) == OUTCOMES
    assert [(each.name, each.target, each.line) for each in dump.sections[:3]] == [
        ("Prepare", "builtin.module", 0),
        ("CSE", "func.func @helper", 14),
        ("CSE", "func.func @main", 19),
    ]


def test_in_a_before_dump_the_change_belongs_to_the_earlier_pass():
    dump = dump_of(
        before("Prepare", module(HELPER, TWICE)),
        before("CSE", HELPER),
        before("CSE", TWICE),
        before("Lower", module(HELPER, ONCE)),
        before("Finish", module(HELPER, LOWERED)),
    )
    assert outcomes(dump) == ["unchanged", "unchanged", "changed, -1 op", "changed", "outcome not shown"]


def test_a_pass_with_both_banners_has_its_change_listed_once():
    dump = dump_of(before("CSE", TWICE), after("CSE", ONCE), before("Lower", ONCE), after("Lower", LOWERED))
    assert [dump.verdict(each).changed for each in dump.sections] == [False, True, False, True]


def test_a_module_at_first_sight_is_compared_by_the_functions_that_were_seen():
    assert outcomes(dump_of(after("CSE", ONCE), after("Lower", module(HELPER, LOWERED))))[1] == "changed"
    assert outcomes(dump_of(after("CSE", ONCE), after("Lower", module(HELPER, ONCE))))[1] == "first sight"


def test_functions_of_one_name_in_two_modules_are_told_apart():
    def named(name, op):
        return module(op).replace("module", f"module @{name}", 1)

    other = function("main", "%0 = acme.one : i32\n%1 = acme.two %0 : i32\nreturn %1 : i32")
    dump = dump_of(
        after("Start", module(named("a", TWICE), named("b", other))), after("CSE", ONCE), after("CSE", other)
    )
    assert outcomes(dump)[1:] == ["changed, -1 op", "unchanged"]


def test_new_numbers_aliases_and_locations_are_no_change():
    old = "#map = affine_map<(d0) -> (d0)>\n" + function(
        "f", "%0 = acme.op {m = #map} : i32 loc(#loc1)\nreturn %0 : i32"
    )
    new = old.replace("#map", "#map3").replace("%0", "%x").replace("#loc1", '"a.py":1:2')
    other = old.replace("(d0)>", "(d0 + 1)>")
    assert outcomes(dump_of(after("A", old), after("B", new), after("C", other)))[1:] == ["unchanged", "changed"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: "  %1 = acme.rest : i32\n  }\n}\n\n" + text,
        *SAVED,
        lambda text: text.rstrip(),
        lambda text: text.replace("\n\n// -----//", "\n\n[3/9] naïve log text {\nwarning: slow\n// -----//"),
    ],
)
def test_a_dump_as_people_save_it_reads_like_the_clean_one(spoil):
    def shown(dump):
        return [hunk.lines for hunk in Diff(*map(dump.listing, dump.section(3).change)).hunks()]

    dump = dump_of(spoil(PIPELINE))
    assert outcomes(dump) == OUTCOMES
    assert shown(dump) == shown(dump_of(PIPELINE))
    assert errors_of(analysis := analyse(spoil(PIPELINE))) == []
    assert formatting(analysis, "  ", range(10**6)).edits == []


@pytest.mark.parametrize("judging", [False, True])
def test_a_dump_of_several_chunks_keeps_its_lines(tmp_path, judging):
    (path := tmp_path / "dump.mlir").write_text(PIPELINE * 700)
    dump = read(path, judging=judging)
    assert [each.line for each in dump.sections[::6]] == list(
        range(0, 700 * PIPELINE.count("\n"), PIPELINE.count("\n"))
    )
    assert outcomes(dump)[-5:] == OUTCOMES[1:]


def test_a_compressed_dump_is_read(tmp_path):
    (path := tmp_path / "dump.mlir.xz").write_bytes(lzma.compress(PIPELINE.encode()))
    assert outcomes(read(path)) == OUTCOMES


def test_a_tree_folder_is_read_in_the_order_of_the_passes(tmp_path):
    files = {
        "9_prepare.mlir": after("Prepare", module(HELPER, TWICE)),
        "func_func_main/9_0_cse.mlir": after("CSE", ONCE),
        "10_lower.mlir": after("Lower", module(HELPER, LOWERED)),
    }
    for name, text in files.items():
        (path := tmp_path / "builtin_module_no-symbol-name" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    dump = read(tmp_path)
    assert [each.name for each in dump.sections] == ["Prepare", "CSE", "Lower"]
    assert outcomes(dump) == ["first sight", "changed, -1 op", "changed"]
    from_its_module = read(tmp_path / "builtin_module_no-symbol-name")
    assert [each.name for each in from_its_module.sections] == ["Prepare", "CSE", "Lower"]


def test_in_a_tree_folder_the_inliner_gets_its_work_on_each_function(tmp_path):
    inlined = ONCE.replace("call @helper(%1, %arg1) : (i32, i32) -> i32", "arith.addi %1, %1 : i32")
    files = {
        "func_func_a/0_0_cse.mlir": after("CSE", ONCE),
        "func_func_a/0_1_canonicalize.mlir": after("Canonicalizer", inlined),
        "func_func_b/0_0_cse.mlir": after("CSE", HELPER),
        "func_func_b/0_1_canonicalize.mlir": after("Canonicalizer", HELPER),
        "1_inline.mlir": after("Inliner", module(inlined)),
    }
    for name, text in files.items():
        (path := tmp_path / "builtin_module_no-symbol-name" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert outcomes(read(tmp_path))[1] == "changed, maybe by its caller"


def test_the_stages_of_each_triton_kernel_are_read_in_order(tmp_path):
    for folder, kernel in (("ZZ", "add"), ("AA", "mul")):
        (tmp_path / folder).mkdir()
        for stage, op in (("ttgir", ONCE), ("ttir", TWICE), ("source", TWICE), ("llir", "; LLVM\n")):
            (tmp_path / folder / f"{kernel}.{stage}").write_text(module(op))
    dump = read(tmp_path)
    assert [each.name for each in dump.sections] == ["source", "ttir", "ttgir"] * 2
    assert outcomes(dump) == ["first sight", "unchanged", "changed, -1 op"] * 2


def test_a_stage_of_catalyst_comes_after_its_passes_and_gets_their_changes(tmp_path):
    (tmp_path / "2_Lower").mkdir()
    written = {"1_AfterFront": TWICE, "2_Lower/2_Tidy": ONCE, "2_Lower/10_ToLLVM": LOWERED, "2_AfterLower": LOWERED}
    for name, op in written.items():
        (tmp_path / f"{name}.mlir").write_text(module(op))
    dump = read(tmp_path)
    assert [each.name for each in dump.sections] == ["Front", "Tidy", "ToLLVM", "Lower"]
    assert outcomes(dump) == ["first sight", "changed, -1 op", "changed", "changed, -1 op"]


def test_an_alias_of_several_lines_is_not_taken_for_the_op():
    alias = "#all = #acme.parts<[\n    dense<1> : tensor<2xi8>,\n]>\n"
    old = alias + module(function("f", "acme.use {a = #all}"))
    dump = dump_of(after("A", old), after("B", old.replace("dense<1>", "dense<2>")))
    assert (dump.section(2).target, outcomes(dump)[1]) == ("builtin.module", "changed")
    assert "#all = #acme.parts<[ dense<1> : tensor<2xi8>, ]>" in extract(dump, dump.section(2), as_input=True)


def test_files_without_banners_are_phases(tmp_path):
    for name, op in (("m.1.input.mlir", TWICE), ("m.2.flow.mlir", ONCE), ("m.10.vm.mlir", ONCE)):
        (tmp_path / name).write_text(module(HELPER, op))
    dump = read(tmp_path)
    assert [each.name for each in dump.sections] == ["input", "flow", "vm"]
    assert outcomes(dump) == ["first sight", "changed, -1 op", "unchanged"]


def test_a_growing_dump_ends_as_if_it_were_read_at_once(tmp_path):
    path = tmp_path / "dump.mlir"
    dump = Dump([str(path)], judging=True)
    for size in [*range(0, len(PIPELINE), 37), len(PIPELINE)]:
        path.write_text(PIPELINE[:size])
        dump.update()
        assert outcomes(dump) == outcomes(read(path)), size
    assert outcomes(dump) == OUTCOMES
    assert not dump.update()


@pytest.mark.parametrize(("name", "pack"), [("dump.mlir", bytes), ("dump.mlir.gz", gzip.compress)])
def test_a_dump_that_is_written_anew_is_read_anew(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(after("Old", TWICE).encode()))
    dump = read(path)
    path.write_bytes(pack(PIPELINE.encode()))
    assert dump.update()
    assert outcomes(dump) == OUTCOMES
    assert not dump.update()
    path.unlink()
    with pytest.raises(Refusal, match="can't be read"):
        dump.update()


def test_a_section_that_is_cut_off_has_no_verdict():
    assert outcomes(dump_of(after("A", TWICE), after("B", ONCE)[:-30])) == ["first sight", "cut off"]


def test_find_tells_where_a_name_comes_and_goes():
    dump = dump_of(PIPELINE)

    def found(text):
        sightings, _, vanishes, _ = find(dump, text)
        return [
            (each.section.number, each.before, each.after) for each in sightings
        ], vanishes and vanishes.section.number

    assert found("acme.square") == ([(5, 0, 1)], None)
    assert found("arith.muli") == ([(1, None, 1), (5, 1, 0)], 5)
    assert found("arith.addi") == ([(1, None, 2), (3, 2, 1)], None)
    assert found("arith.add") == ([], None)


def test_find_looks_behind_aliases_but_not_into_locations():
    old = function("f", 'acme.op loc("f16")')
    new = "!t = tensor<4xf16>\n" + function("f", "acme.op : !t")
    sightings = find(dump_of(after("A", old), after("B", new)), "f16").sightings
    assert [(each.section.name, each.before, each.after) for each in sightings] == [("B", 0, 1)]


def test_an_alias_that_a_section_spells_out_is_still_found():
    aliased = "#mma = #acme.mma<v = 3>\n" + module(function("f", "acme.op : tensor<4xf32, #mma>"))
    spelled = function("f", "acme.op : tensor<4xf32, #acme.mma<v = 3>>")
    found = find(dump_of(after("A", aliased), after("B", spelled), after("C", function("f", "acme.op"))), "#mma")
    assert [(each.section.name, each.before, each.after) for each in found.sightings] == [("A", None, 1), ("C", 1, 0)]


@pytest.mark.parametrize("as_input", [False, True])
def test_a_function_is_shown_inside_the_ops_around_it(as_input):
    inner = module(HELPER, TWICE).replace("module", 'module @kernels attributes {acme.target = "gfx942"}', 1)
    dump = dump_of(after("A", module(inner)), after("Look", TWICE), after("CSE", ONCE))
    shown = extract(dump, dump.section(3), as_input=as_input)
    assert "--pass-pipeline='builtin.module(builtin.module(func.func(cse)))'" in shown
    assert 'module {\n  module @kernels attributes {acme.target = "gfx942"} {\n    func.func @main' in shown
    check_valid(shown)


def test_a_module_inside_another_op_is_shown_with_its_dialect():
    inner = "acme.binary @b {\n" + indent(f"builtin.{module(HELPER, TWICE)}", "  ") + "}\n"
    dump = dump_of(after("A", module(inner)), after("B", module(HELPER, ONCE)))
    assert "  acme.binary @b {\n    builtin.module {\n" in extract(dump, dump.section(2))


def test_a_shown_function_is_valid_input_with_its_callees():
    dump = dump_of(PIPELINE)
    shown, given = (extract(dump, dump.section(3), as_input=each) for each in (False, True))
    assert "// The pass's flag: --cse\n// Or, nested: --pass-pipeline='builtin.module(func.func(cse))'\n" in shown
    assert ONCE in shown and TWICE in given
    check_valid(shown)
    check_valid(given)


def test_a_failed_pass_is_compared_by_its_meaning():
    generic = print_generic(module(HELPER, ONCE), bundled_registry(frozenset()))
    assert (
        outcomes(dump_of(after("A", module(HELPER, ONCE)), after("B", generic, failed=True)))[1] == "failed, unchanged"
    )
    assert outcomes(dump_of(after("A", module(HELPER, TWICE)), after("B", generic)))[1] == "changed, -1 op"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf_16_is_named(tmp_path, encoding):
    (path := tmp_path / "dump.mlir").write_text(PIPELINE, encoding)
    with pytest.raises(Refusal, match=r"in UTF-16.*Save it as UTF-8"):
        read(path)


def test_what_is_past_a_limit_or_is_no_text_is_refused(monkeypatch, tmp_path):
    (path := tmp_path / "dump.mlir").write_bytes(b"ML\xefR\0")
    with pytest.raises(Refusal, match="binary"):
        read(path)
    monkeypatch.setattr(dump_module, "MAX_SECTIONS", 2)
    with pytest.raises(Refusal, match=r"dump\.mlir:20: a dump may have 2 sections"):
        dump_of(PIPELINE)
    with open(path, "wb") as stream:
        stream.write(b"a log line\n" * 1000)
        stream.truncate(sections.MAX_FILE_SIZE + 1)
    with pytest.raises(Refusal, match=r"dump\.mlir:1: no banner follows within 256 MiB"):
        read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [(after("A", HELPER).encode() * 60_000, "may have 50,000 sections"), (b"log\n" * (2 << 20), "over 5 MiB")],
    ids=["many", "large"],
)
def test_a_packed_dump_past_a_limit_is_refused_with_no_copy(monkeypatch, tmp_path, content, message):
    (path := tmp_path / "dump.mlir.gz").write_bytes(gzip.compress(content, 1))
    monkeypatch.setattr(files, "MAX_SECTIONS", 50_000)
    monkeypatch.setattr(files, "MAX_FILE_SIZE", 5 << 20)
    monkeypatch.delattr(files.DumpFile, "of_stream")
    with pytest.raises(Refusal, match=message):
        read(path)

"""The cache, and files that don't compile."""

import pytest

from mlird.ods.salvage import without_statement
from mlird.workspace.choices import Choices
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen import workers
from support.projects import codes, dialect, learnt, needs_llvm, notices, op, own_ops, program, using, write


@pytest.fixture
def imported(monkeypatch):
    """The names of the folders that were not in the cache."""
    names, run_jobs = [], workers.run_jobs

    def record(jobs):
        names.extend(job["folder"].rpartition("/")[2] for job in jobs)
        return run_jobs(jobs)

    monkeypatch.setattr(workers, "run_jobs", record)
    return names


@needs_llvm
def test_only_what_depends_on_a_change_is_imported_again(root, imported):
    base = dialect("a")
    write(root, {"a/Base.td": base, "b/Ops.td": f'include "a/Base.td"\n{op("b")}', "c/C.td": dialect("c", op("c"))})
    assert own_ops(learnt(root)) == ["a.b", "c.c"]
    assert own_ops(learnt(write(root, {"a/Base.td": base}))) == ["a.b", "c.c"]
    assert imported == ["a", "b", "c"]
    assert own_ops(learnt(write(root, {"a/Base.td": dialect("z")}))) == ["c.c", "z.b"]
    assert imported[3:] == ["a", "b"]


@needs_llvm
def test_a_damaged_cache(root, cache_folder, imported):
    learnt(write(root, {"A.td": dialect("a", op("sound"))}))
    [entry] = cache_folder.iterdir()
    sound = entry.read_bytes()
    for damaged in (sound[:100], sound.replace(b"sound", b"wrong")):
        entry.write_bytes(damaged)
        assert own_ops(learnt(root)) == ["a.sound"]
        assert entry.read_bytes() == sound


@needs_llvm
def test_a_cache_that_cannot_be_written(root, cache_folder):
    write(cache_folder.parent, {"mlird": "a file is in the way"})
    assert own_ops(learnt(write(root, {"A.td": dialect("a", op("a"))}))) == ["a.a"]


@needs_llvm
def test_an_error_keeps_the_last_good_definitions(root):
    workspace = learnt(write(root, {"A.td": dialect("a", op("a"))}))
    learnt(write(root, {"A.td": dialect("a", "/* é */ def X : Gone;", op("b"))}), workspace)
    [notice] = notices(workspace)
    assert (notice.path, notice.line, notice.column, notice.code) == (root / "A.td", 2, 16, "tablegen")
    assert own_ops(workspace) == ["a.a"]
    learnt(write(root, {"A.td": dialect("a", op("b"))}), workspace)
    assert (own_ops(workspace), notices(workspace)) == (["a.b"], [])


@needs_llvm
def test_files_for_a_newer_mlir_give_what_they_can(root):
    ops = ['include "mlir/Interfaces/Future.td"', op("load"), op("loads", traits="FutureTrait"), op("store")]
    write(root, {"inc/a/A.td": dialect("a", 'include "a/Ops.td"'), "inc/a/Ops.td": "\r\n".join(ops).encode()})
    workspace = learnt(root)
    assert own_ops(workspace) == ["a.load", "a.store"]
    assert [(each.path.name, each.line) for each in notices(workspace)] == [("Ops.td", 0)]
    place = workspace.registry_for(None).op("a.store").documentation
    assert (place.path, place.line) == (str(root / "inc/a/Ops.td"), 3)
    assert codes(workspace, using("a.loads")) == []


@pytest.mark.parametrize(
    ("text", "line", "left"),
    [
        (b'def A;\ndef B : C<"};", [{ } }]> {\n  let x = 1; }\ndef D;', 2, b"def A;\n\n\ndef D;"),
        (b"#ifndef X\ndef A : B<[]>; // ;\n#endif", 1, b"#ifndef X\n // ;\n#endif"),
        (b'include "a"\ninclude "b"\ndef A;', 1, b'include "a"\n\ndef A;'),
        (b"def A {\ndef B;", 1, None),
    ],
)
def test_leaving_out_a_statement(text, line, left):
    blanked = without_statement(text, line, 3)
    assert (blanked and blanked.split()) == (left and left.split())
    assert blanked is None or list(map(len, blanked.split(b"\n"))) == list(map(len, text.split(b"\n")))


@needs_llvm
def test_definitions_that_only_mlir_tblgen_would_refuse(root):
    formats = ["$gone", "oilist()", "(` `^)?", "functional-type($x)", "qualified()", "type()", "`open", "$x $x"]
    ops = [op(f"odd{number}").replace("$x attr-dict", text) for number, text in enumerate(formats)]
    ops += [
        'def A : Op<D, "loose"> { let arguments = (ins 1:$n, "text", ?:$gap, D:$d, I32); let results = (outs D); }',
        'def B : Op<D, "unrelated", [AllTypesMatch<["x", "y"]>, HasParent<"">]> { let regions = (region I32:$r); }',
    ]
    workspace = learnt(write(root, {"A.td": dialect("a", *ops, op("fine"))}))
    assert len(own_ops(workspace)) == len(ops) + 1
    assert [notice.line for notice in sorted(notices(workspace), key=lambda each: each.line)] == [
        *range(2, 2 + len(formats))
    ]
    for name in own_ops(workspace):
        assert "internal-error" not in codes(workspace, using(name))
    assert codes(workspace, using("a.fine", "f32")) == ["type-mismatch"]


@needs_llvm
def test_relative_includes_and_crlf(root, imported):
    described = op("b").replace("let arg", "let description = [{\n    One.\n\n    Two.\n  }]; let arg")
    ops = f'include "../a/Base.td"\n{described}'.replace("\n", "\r\n").encode()
    write(root, {"a/Base.td": dialect("a"), "b/Ops.td": ops})
    for _ in ("imported", "cached"):
        assert learnt(root).registry_for(None).op("a.b").documentation.description == "One.\n\nTwo."
    assert imported == ["a", "b"]


@needs_llvm
def test_lit_tests_of_tablegen_say_nothing(root):
    files = {"a/A.td": "// RUN: a\n" + dialect("test", op("make")), "b/B.td": "// RUN: not b\n" + dialect("b", "def;")}
    workspace = learnt(write(root, files))
    assert (notices(workspace), codes(workspace, using("test.take"))) == ([], [])


@needs_llvm
def test_a_crash_of_tblgen_is_told_and_not_cached(root, tmp_path, cache_folder):
    crashing = program(tmp_path / "tblgen", "os.kill(os.getpid(), signal.SIGKILL)")
    write(root, {"A.td": dialect("a", op("a"))})
    [notice] = notices(learnt(root, Workspace(choices=Choices(tblgen=str(crashing)))))
    assert notice.path == root / "A.td" and "crashed" in notice.message
    assert not cache_folder.exists()


@needs_llvm
def test_syntax_in_cpp_may_build_the_parent_that_an_op_needs(root):
    region = "let regions = (region AnyRegion:$body);"
    definitions = [
        f'def OuterOp : Op<D, "outer"> {{ {region} let hasCustomAssemblyFormat = 1; }}',
        f'def InnerOp : Op<D, "inner"> {{ {region} }}',
        'def EndOp : Op<D, "end", [Terminator, HasParent<"InnerOp">]> { let assemblyFormat = "attr-dict"; }',
    ]
    workspace = learnt(write(root, {"A.td": dialect("a", *definitions)}))
    assert codes(workspace, "a.outer {\n  a.end\n}") == []
    assert codes(workspace, '"a.outer"() ({\n  a.end\n}) : () -> ()') == ["invalid-parent"]

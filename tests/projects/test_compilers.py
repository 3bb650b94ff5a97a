"""What the user's compiler tells of ops that mlird can't read."""

import os
import subprocess
from pathlib import Path

import pytest

from mlird.ide.mlir.hover import hover
from mlird.ide.mlir.inlay_hints import inlay_hints
from mlird.ide.mlir.rename import rename
from mlird.text.diagnostics import Refusal
from mlird.view.operations import View, Viewer
from mlird.workspace.config import Config
from mlird.workspace.documents.document import Document
from mlird.workspace.documents.printing import generic_form
from mlird.workspace.languages import Language
from mlird.workspace.programs.inquiry import Consultation
from mlird.workspace.project import Choices, Workspace
from mlird.workspace.tablegen.learning import Project
from support.compilers import ACME, acme_opt, runs_of
from support.lsp_client import RICH_CAPABILITIES, LspClient, position, span
from support.oracles import iree_opt, python_with
from support.projects import program, write

SITE = ".venv/lib/python3.11/site-packages"


@pytest.fixture(autouse=True)
def no_other_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def tool(root):
    return acme_opt(root / "build/bin")


def document(root, text, trusted=True, config=None, without=(), **choices):
    workspace = Workspace(frozenset(without), trusted=trusted, default_root=root, choices=Choices(**choices))
    workspace.adopt(Project(root, config or Config()))
    return Document(workspace, text, Language.MLIR, root / "a.mlir")


def consulted(*arguments, **options):
    """The analysis."""
    file = document(*arguments, **options)
    file.refresh()
    Consultation(file.workspace, file.path)(file.analysis)
    return file.analysis


def headline(analysis, name):
    return hover(analysis, analysis.buffer.text.index(name)).markdown.split("\n")[1]


def replace(analysis, old, new):
    start = analysis.buffer.text.index(old)
    analysis.edit(start, start + len(old), new)
    analysis.refresh()


def test_hover_hints_rename_and_the_view(root, tool):
    analysis = consulted(root, ACME)
    assert [headline(analysis, name) for name in ("%a", "%b", "%inner")] == ["%a : i8", "%b : i16", "%inner : i8"]
    assert '"acme.widen"(%a) <{signed}> : (i8) -> i16' in hover(analysis, ACME.index("widen")).markdown
    assert [hint.label for hint in inlay_hints(analysis, 0, len(ACME))] == [": i8", ": i16", ": i16"]
    assert [len(rename(analysis, ACME.index(name), "x")) for name in ("%a", "%inner")] == [3, 2]
    with pytest.raises(Refusal, match="guess"):
        rename(consulted(root, ACME, trusted=False), ACME.index("%inner"), "x")

    view = View(analysis.trees[0], ACME, Viewer(analysis.registry), account_of=analysis.account_of)
    _, _, first, scope, second, end = view.walk()
    assert (list(view.attributes(first)), end.name, view.is_implied(end)) == (["signed"], "acme.end", True)
    assert [value.type.text for value in view.operands(second)] == ["i8"]
    assert [use.op for use in view.users(view.operands(first)[0])] == [first, scope]


def test_the_generic_form_keeps_the_names(root, tool):
    assert generic_form(document(root, ACME), "-").split("\n")[2:-2] == [
        '  %b = "acme.widen"(%a) <{signed}> : (i8) -> i16',
        '  "acme.scope"(%a) ({',
        "  ^bb0(%inner: i8):",
        '    %c = "acme.widen"(%inner) <{signed}> : (i8) -> i16',
        '    "acme.end"() : () -> ()',
        "  }) : (i8) -> ()",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ACME.replace("\n", "\r\n"),
        "// é expected-error {{x}}\n" + ACME.replace(": i8", ': i8 loc("é.py":1:1)'),
        f"%z = acme.source\n// -----\n{ACME}",
        f"compiling\n// -----// IR Dump After CSE (cse) //----- //\n{ACME}",
    ],
)
def test_text_as_people_save_it(root, tool, text):
    assert headline(consulted(root, text), "%b") == "%b : i16"


def test_an_account_stays_with_each_op_that_an_edit_leaves_alone(root, tool):
    analysis = consulted(root, "!t = i8\n" + ACME + "%d = acme.source of !t\n")
    replace(analysis, "%b = acme.widen %a : i8", "acme.new (\n%b = acme.widen %a : i32")
    assert (headline(analysis, "%c"), "i16" in headline(analysis, "%b")) == ("%c : i16", False)
    assert headline(analysis, "%d") == "%d : i8"
    replace(analysis, "!t = i8", "!t = f32")
    assert headline(analysis, "%d") != "%d : i8"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("os.kill(os.getpid(), 9)", "crashed"),
        ("time.sleep(600)", "did not finish"),
        ("sys.exit('<stdin>:1:1: error: no such op')", "refuses the text: no such op"),
        ("print('{{{ %')", "told too little"),
        ("""print('%0 = "acme.other"() : () -> i1 loc("<stdin>":1:6)')""", "told too little"),
    ],
)
def test_a_bad_compiler_costs_only_its_answers(root, tmp_path, body, reason):
    config = Config(opt_timeout=0.2 if "sleep" in body else 60)
    options = {"config": config, "opt_tool": str(program(tmp_path / "bad-opt", body))}
    assert consulted(root, ACME, **options).accounts == {}
    with pytest.raises(Refusal, match=f"syntax is not known; and bad-opt {reason}"):
        generic_form(document(root, ACME, **options), "-")


@pytest.mark.parametrize("folder", ["my project/build/bin", "my project/.venv/bin", "path"])
def test_it_is_found_by_its_dialects_and_runs_only_with_trust(root, tmp_path, folder):
    write(root, {f"{SITE}/acme-1.dist-info/RECORD": "../../../bin/acme-opt,,\n"})
    program(root / "build/bin/a-opt", "print('Available Dialects: builtin,other')")
    tool = acme_opt(tmp_path / folder)
    assert (consulted(root, ACME, trusted=False).accounts, runs_of(tool)) == ({}, [])
    assert (consulted(root, "module {}\n").accounts, runs_of(tool)) == ({}, [])
    assert headline(consulted(root, ACME), "%b") == "%b : i16"


def test_it_runs_none_of_the_passes_that_the_verifier_does(root, tool):
    consulted(root, ACME, config=Config(opt_tool=str(tool), opt_arguments=("--cse", "--irdl-file", "a", "-inline")))
    [arguments] = runs_of(tool)
    assert arguments.startswith("--irdl-file a --mlir-print-op-generic")


def started(client, root, **options):
    capabilities = RICH_CAPABILITIES | {"experimental": {"mlirdStatus": True}}
    client.initialize(capabilities, rootUri=root.as_uri(), initializationOptions=options)


def wait_for_hover(client, uri, line, wanted):
    while wanted not in client.ask("hover", uri, position=position(line, 1))["contents"]["value"]:
        client.wait_for_method("workspace/inlayHint/refresh")


def test_a_found_compiler_gives_types_in_the_section_that_is_looked_at(root, tool):
    banner = "// -----// IR Dump After CSE (cse) //----- //\n"
    with LspClient() as client:
        started(client, root, trusted=True)
        uri = client.open((root / "dump.mlir").as_uri(), f"{banner}acme.crash\n{banner}{ACME}")
        wait_for_hover(client, uri, 4, "%b : i16")
        client.wait_for_method("mlird/status", lambda each: each["tool"] == "acme-opt gives types")

        client.change(uri, 2, span(4, 22, 23), "32")
        wait_for_hover(client, uri, 4, "%b : i64")
        client.change(uri, 3, span(3, 0, 0), "%w = acme.wrong\n")
        client.wait_for_method("mlird/status", lambda each: "refuses the text: no such op" in each["tool"])
        assert "%b : i64" in client.ask("hover", uri, position=position(5, 1))["contents"]["value"]
        assert (client.errors(uri, 3), client.log) == ([], "")


def test_a_named_compiler_gives_diagnostics_while_typing(root, tmp_path):
    with LspClient() as client:
        started(client, root, optTool=str(acme_opt(tmp_path / "tools")))
        uri = client.open((root / "a.mlir").as_uri(), f"{ACME}// -----\nacme.crash\n")
        wait_for_hover(client, uri, 1, "%b : i16")
        client.change(uri, 2, span(6, 5, 10), "wrong")
        client.wait_for_method("textDocument/publishDiagnostics", lambda each: "no such op" in str(each))


STREAM = """\
util.func public @f(%buffer: !stream.resource<transient>, %size: index) -> !stream.timepoint {
  %zero = arith.constant 0 : index
  %done = stream.cmd.execute with(%buffer as %held: !stream.resource<transient>{%size}) {
    stream.cmd.dispatch @elsewhere::@kernel {
      rw %held[%zero for %size] : !stream.resource<transient>{%size}
    }
  } => !stream.timepoint
  util.return %done : !stream.timepoint
}
"""


@pytest.mark.skipif(not iree_opt(), reason="needs IREE")
def test_iree_reads_the_generic_form_as_the_same_ir(root):
    def printed(text):
        command = [iree_opt(), "--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=0"]
        return subprocess.check_output([*command, "--mlir-print-op-generic"], input=text, text=True)

    generic = generic_form(document(root, STREAM, python=python_with("iree-base-compiler")), "-")
    assert ("%held" in generic, printed(generic)) == (True, printed(STREAM))


@pytest.mark.parametrize("version", [19, 22])
def test_mlirs_own_tool_in_each_part(root, version):
    if not os.path.exists(tool := f"/usr/bin/mlir-opt-{version}"):
        pytest.skip(f"needs {Path(tool).name}")
    part = "func.func @f(%x: vector<{}xi8>) {{\n  %{} = arith.cmpi eq, %x, %x : vector<{}xi8>\n  return\n}}\n"
    text = "// -----\n".join([part.format(2, "a", 2), "arith.nothing\n", part.format(3, "b", 3)])
    analysis = consulted(root, text, without=["arith"], opt_tool=tool)
    assert [headline(analysis, name) for name in ("%a", "%b")] == ["%a : vector<2xi1>", "%b : vector<3xi1>"]


@pytest.mark.skipif(not python_with("jaxlib"), reason="needs jaxlib")
def test_bindings_in_a_child(root):
    part = "func.func @f(%x: tensor<2xcomplex<f32>>) {\n  %a = mhlo.add %x, %x : tensor<2xcomplex<f32>>\n  return\n}\n"
    analysis = consulted(root, f"mhlo.nothing\n// -----\n{part}", python=python_with("jaxlib"))
    assert analysis.account_of(analysis.op_at(analysis.buffer.text.index("%a"))).source.startswith("jaxlib")

"""What worked with a release works with every later one. Add to these lists; never take from them."""

import json
import subprocess

import pytest

from mlird.directives.codes import CODES as LIT_CODES
from mlird.sema.codes import CODES
from mlird.text.diagnostics import Severity
from mlird.toy.codes import CODES as TOY_CODES
from mlird.workspace.config import read_config
from support.lsp_client import MLIRD, LspClient
from support.projects import write

CODES_OF_0_1 = """
syntax invalid-literal duplicate-attribute unknown-op unknown-type unknown-attribute unlisted-op unlisted-syntax
ignored-text generic-only unknown-dialect undefined-value undefined-block undefined-symbol undefined-alias
redefined-value redefined-block redefined-symbol redefined-alias result-number type-mismatch dominance isolated-value
missing-terminator misplaced-terminator wrong-terminator invalid-parent invalid-successor operand-count result-count
successor-count region-count block-count block-arguments missing-attribute attribute-value operand-type result-type
type-relation call-mismatch return-mismatch yield-mismatch branch-mismatch symbol-kind op-rule unused-value unused-alias
unreachable-block nesting-too-deep toy-syntax toy-ragged-literal toy-unknown-variable toy-unknown-function
toy-unknown-struct toy-unknown-member toy-redefinition toy-member-access toy-member-shape toy-subtraction toy-recursion
toy-argument-count toy-no-value toy-type-mismatch toy-shape-mismatch toy-element-count toy-size-too-large
toy-earlier-chapter toy-duplicate-member toy-unreachable toy-odd-number toy-builtin-name toy-main-signature
toy-ignored-text opt-tool opt-tool-failed
"""
CODES_OF_0_2 = """
compiler-message misspelt-dialect missing-tool test-failed filecheck-misspelt filecheck-missing-colon
filecheck-inactive-prefix filecheck-unused-prefix filecheck-undefined-variable filecheck-invalid-variable
filecheck-unclosed filecheck-empty-pattern filecheck-no-previous filecheck-label-variable
"""
CODES_OF_TRANSFORM_SCRIPTS = "unmatched-name consumed-handle"
CONFIG_VERSION_1 = """\
td-files = ["td/*.td"]
td-exclude = ["td/Old.td"]
includes = ["td"]
without = ["tosa"]
tblgen = "llvm-tblgen-22"
opt-tool = "build/acme-opt"
opt-arguments = ["--acme"]
opt-timeout = 2.5

[severity]
unlisted-op = "error"
unused-value = "off"
opt-tool-failed = "hint"
"""
TOY = "def main() {\n  print([1, 2]);\n}\n"


@pytest.fixture
def mlird(tmp_path):
    write(tmp_path, {"a.toy": TOY, "b.mlir": '"a.b"(%x) : (i32) -> ()\n'})
    return lambda line: subprocess.run([*MLIRD, *line.split()], cwd=tmp_path, capture_output=True, text=True, input="")


@pytest.mark.parametrize("level", ["error", "warning", "information", "hint", "off"])
def test_every_code_is_a_key_under_severity(tmp_path, level):
    codes = {
        *CODES_OF_0_1.split(),
        *CODES_OF_0_2.split(),
        *CODES_OF_TRANSFORM_SCRIPTS.split(),
        *CODES,
        *TOY_CODES,
        *LIT_CODES,
    }
    write(tmp_path, {"mlird.toml": "[severity]\n" + "".join(f'{code} = "{level}"\n' for code in codes)})
    config, notices = read_config(tmp_path)
    assert notices == []
    assert config.severity == dict.fromkeys(codes, None if level == "off" else Severity[level.upper()])


def test_the_keys_that_0_2_added_to_mlird_toml(tmp_path):
    write(tmp_path, {"mlird.toml": 'exclude = ["old"]\nbuild-folder = "out"\ntest-timeout = 5\n'})
    config, notices = read_config(tmp_path)
    assert (config.exclude, config.build_folder, config.test_timeout, notices) == (("old",), "out", 5, [])


def test_the_keys_for_tests_that_0_3_added_to_mlird_toml(tmp_path):
    write(tmp_path, {"mlird.toml": 'filecheck-options = ["--enable-var-scope"]\ntest-memory = 500\n'})
    config, notices = read_config(tmp_path)
    assert (config.filecheck_options, config.test_memory, notices) == (("--enable-var-scope",), 500, [])


def test_version_1_of_mlird_toml_opens_whole(tmp_path):
    write(tmp_path, {"mlird.toml": CONFIG_VERSION_1, "td/A.td": "", "td/Old.td": ""})
    config, notices = read_config(tmp_path)
    assert notices == []
    assert {str(tmp_path / "td/A.td"), str(tmp_path / "td/Old.td")} == set(config.td_files)
    assert (config.td_exclude, config.includes) == ((str(tmp_path / "td/Old.td"),), (str(tmp_path / "td"),))
    assert (config.without, config.tblgen, config.opt_tool) == (("tosa",), "llvm-tblgen-22", "build/acme-opt")
    assert (config.opt_arguments, config.opt_timeout) == (("--acme",), 2.5)
    levels = {code: level and level.name for code, level in config.severity.items()}
    assert levels == {"unlisted-op": "ERROR", "unused-value": None, "opt-tool-failed": "HINT"}


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("--version", 0),
        ("--without tosa check --include . --tblgen x --opt-tool x --trust --language toy --format text a.toy", 0),
        ("check b.mlir", 1),
        ("check gone.mlir", 2),
        ("check --fix --embedded .", 1),
        ("rename --check a.b a.c .", 1),
        ("generic --debuginfo --language toy a.toy", 0),
        ("generic --kernel 1 a.toy", 1),
        ("emit --infer-shapes --debuginfo a.toy", 0),
        ("graph b.mlir:1 --depth 1 --blocks --format dot", 0),
        ("stats b.mlir:1 --top 3 --format json", 0),
        ("dialects --format text .", 0),
        ("compare -U1 --color never --format json b.mlir b.mlir", 0),
        ("slice b.mlir:1 --forward --depth 1", 0),
        ("strip --constants --resources --locations --longer-than 9 b.mlir", 0),
        ("reduce b.mlir --output c.mlir --match a.b --timeout 9 --jobs 1 -- cat {}", 0),
        ("--stdio", 1),
        ("serve", 1),
    ],
)
def test_commands_and_their_statuses(mlird, line, status):
    assert mlird(line).returncode == status


def test_the_keys_of_json_reports(mlird):
    report = json.loads(mlird("check --format json b.mlir gone.mlir").stdout)
    assert report.keys() >= {"files", "errors", "warnings", "diagnostics", "failures", "notices"}
    place = {"file": "b.mlir", "line": 1, "column": 7, "endLine": 1, "endColumn": 9}
    [error] = [each for each in report["diagnostics"] if each["severity"] == "error"]
    assert error.items() >= (place | {"code": "undefined-value", "related": []}).items() and error["message"]
    assert report["failures"][0].keys() >= {"file", "message"}
    listed = json.loads(mlird("dialects --format json").stdout)
    assert listed["dialects"][0].keys() >= {"name", "origin", "ops", "knownSyntax"} and listed["notices"] == []
    assert isinstance(listed["obstacles"], list)


def test_the_servers_settings_and_command():
    settings = {
        "without": ["arith"],
        "includes": [],
        "tblgen": "",
        "optTool": "",
        "inlayHints": False,
        "trusted": False,
    }
    with LspClient() as client:
        client.initialize(initializationOptions=settings)
        assert client.errors(client.open("untitled:a", "%0 = arith.addii : i32", "mlir")) == []
        assert "tensor<2xf64>" in client.command(
            "mlird.emitToy", client.open("untitled:b", TOY, "toy"), {"inferShapes": True}
        )
        assert [each for each in client.unclaimed if each.get("method") == "window/showMessage"] == []

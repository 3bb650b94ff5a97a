import json
import re
import subprocess
import sys

import pytest

from mlird import __version__
from mlird.text.limits import MAX_FILE_SIZE

GOOD = "def main() {\n  print(1);\n}\n"
BAD = "def main() {\n  print(typo);\n}\n"


def test_a_clean_file_exits_with_0(mlird):
    done = mlird("check", "a.toy", files={"a.toy": GOOD})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "1 file checked: 0 errors, 0 warnings\n")


@pytest.mark.parametrize("text", [BAD, "\ufeff" + BAD.replace("\n", "\r\n").rstrip()], ids=["clean", "windows"])
def test_an_error_is_shown_in_its_line(mlird, text):
    done = mlird("check", "é b.toy", files={"é b.toy": text})
    heading, *excerpt = done.stdout.splitlines()
    assert done.returncode == 1
    assert re.fullmatch(r"é b\.toy:2:9: error: .*typo.* \[toy-unknown-variable\]", heading)
    assert excerpt == ["  print(typo);", "        ^~~~"]


def test_json_from_standard_input(mlird):
    done = mlird("check", "--format", "json", "--language", "toy", "-", "gone.toy", stdin=BAD)
    found = json.loads(done.stdout)
    assert "typo" in found["diagnostics"][0].pop("message")
    place = {"file": "<stdin>", "line": 2, "column": 9, "endLine": 2, "endColumn": 13}
    assert found == {
        "files": 1,
        "errors": 1,
        "warnings": 0,
        "diagnostics": [{**place, "severity": "error", "code": "toy-unknown-variable", "related": []}],
        "failures": [{"file": "gone.toy", "message": "can't be read: No such file or directory"}],
        "notices": [],
    }
    assert done.returncode == 2


def test_a_folder_is_reported_in_order_and_each_file_once(mlird):
    names = [f"src/{folder}/{number}.toy" for folder in "ab" for number in range(10)]
    done = mlird("check", "src", names[0], files=dict.fromkeys([*names, "src/.git/x.toy", "src/notes.txt"], BAD))
    assert re.findall(r"(?m)^(\S+):2:9", done.stdout.replace("\\", "/")) == names
    assert (done.returncode, done.stderr) == (1, "20 files checked: 20 errors, 0 warnings\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ML\xefR\x0d\x00", "bytecode is damaged"),
        (b"\x7fELF\x00\x01", "a binary file"),
        (b"\x1f\x8b\x08\x00\x00", "compressed. Unpack it first: 'gzip -dc FILE'"),
        (b"\xfd7zXZ\x00\x00\x04", "'xz -dc FILE'"),
    ],
)
def test_an_unusable_file_names_its_cause_and_the_others_are_checked(mlird, content, cause):
    done = mlird("check", "a.mlir", "b.toy", files={"a.mlir": content, "b.toy": BAD})
    assert done.returncode == 2
    assert re.match(f"mlird: a.mlir: .*{cause}", done.stderr)
    assert "b.toy:2:9" in done.stdout


def test_a_latin_1_byte_is_an_error_only_in_code(mlird):
    done = mlird("check", "a.mlir", files={"a.mlir": b'// caf\xe9\n"a.b"() {s = "\xe9"} : () -> \xe9 // \xe9\n'})
    assert re.findall(r"(?m)^a.mlir:(\d+:\d+): error", done.stdout) == ["2:27"]
    assert done.returncode == 1


def test_a_folder_without_sources_is_not_a_success(mlird):
    done = mlird("check", ".", files={"notes.txt": ""})
    assert done.returncode == 2
    assert "no files that end in .mlir" in done.stderr


def test_a_file_over_the_limit_gets_one_diagnostic(mlird, tmp_path):
    with (tmp_path / "huge.mlir").open("wb") as sparse:
        sparse.truncate(MAX_FILE_SIZE + 1)
    done = mlird("check", "huge.mlir")
    assert done.returncode == 1
    assert re.fullmatch(r"huge.mlir:1:1: error: .*256 MB.* \[file-too-large\]\n", done.stdout)


def test_mlir_with_and_without_a_dialect(mlird):
    files = {"a.ttir": 'func.func @f() {\n  "arith.addi"() : () -> ()\n  return\n}\n'}
    assert re.match(r"a.ttir:2:\d+: error", mlird("check", "a.ttir", files=files).stdout)
    assert mlird("check", "--without", "arith", "a.ttir").returncode == 0
    assert mlird("--without", "arith", "check", "a.ttir").returncode == 0


@pytest.mark.parametrize("name", ["toyy", "toy,func"])
def test_leaving_out_a_dialect_that_is_not_there_is_a_warning(mlird, name):
    done = mlird("check", "--without", name, "--without", "arith", "-")
    assert (done.returncode, re.findall("no dialect '(.*?)'", done.stderr)) == (0, [name])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_closed_output():
    command = ["sh", "-c", '"$0" -m mlird check - >&-', sys.executable]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "mlird: standard output is closed\n")


def test_version_and_wrong_usage(mlird):
    assert mlird("--version").stdout == f"mlird {__version__}\n"
    assert mlird("check").returncode == 2


def test_checking_does_not_load_the_protocol_libraries():
    script = "import sys; from mlird.cli.main import main; main(['check', '--language=toy', '-']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], input=GOOD, capture_output=True, text=True).stdout.split()
    assert "mlird.toy.analysis" in modules
    assert not {"pygls", "lsprotocol"} & set(modules)

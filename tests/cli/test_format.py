import os
import shutil
import subprocess

import pytest

from support.lsp_client import MLIRD, LspClient, span

RAGGED = b"func.func @f() {\n      // caf\xe9\n\t return\n }"
TIDY = b"func.func @f() {\n  // caf\xe9\n  return\n}"


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_only_the_indentation_changes(mlird, tmp_path, start):
    ends = {"lf.mlir": b"\n", "crlf.mlir": b"\r\n", "cr.mlir": b"\r"}
    files = {name: start + RAGGED.replace(b"\n", end) for name, end in ends.items()}
    done = mlird("format", ".", files=files | {"a.toy": "def main() {\nprint(1);\n}\n"})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "4 files read: 4 changed\n")
    for name, end in ends.items():
        assert (tmp_path / name).read_bytes() == start + TIDY.replace(b"\n", end)
    assert (tmp_path / "a.toy").read_text() == "def main() {\n  print(1);\n}\n"
    assert sorted(os.listdir(tmp_path)) == sorted([*ends, "a.toy"])


def test_a_file_is_replaced_in_one_step_and_keeps_its_mode_and_its_links(mlird, tmp_path):
    real, link, tidy = tmp_path / "real.txt", tmp_path / "link.mlir", tmp_path / "tidy.mlir"
    real.write_bytes(RAGGED)
    real.chmod(0o750)
    link.symlink_to(real.name)
    tidy.write_bytes(TIDY)
    untouched = tidy.stat().st_ino
    with real.open("rb") as reader:
        assert mlird("format", ".").returncode == 0
        assert reader.read() == RAGGED
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (TIDY, 0o750, True)
    assert tidy.stat().st_ino == untouched


def test_check_shows_a_diff_and_changes_nothing(mlird, tmp_path):
    ragged = "func.func @f() {\nreturn\n}\n"
    done = mlird("format", "--check", "a.mlir", "b.mlir", files={"a.mlir": ragged, "b.mlir": TIDY})
    assert done.stdout == "--- a.mlir\n+++ a.mlir\n@@ -1,3 +1,3 @@\n func.func @f() {\n-return\n+  return\n }\n"
    assert (done.returncode, done.stderr) == (1, "2 files read: 1 would change\n")
    assert (tmp_path / "a.mlir").read_text() == ragged
    assert mlird("format", "--check", "b.mlir").returncode == 0


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_patch_takes_the_diff(tmp_path):
    path, gap = tmp_path / "my file.mlir", b"\n// gap" * 9 + b"\n"
    path.write_bytes(RAGGED + gap + RAGGED)
    diff = subprocess.run([*MLIRD, "format", "--check", path.name], cwd=tmp_path, capture_output=True).stdout
    subprocess.run(["patch", "-p0", "-F0"], cwd=tmp_path, input=diff, check=True)
    assert (diff.count(b"@@ -"), path.read_bytes()) == (2, TIDY + gap + TIDY)


def test_standard_input():
    done = subprocess.run([*MLIRD, "format", "-"], input=RAGGED.replace(b"\n", b"\r\n"), capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, TIDY.replace(b"\n", b"\r\n"), b"")


def test_a_file_that_is_unusable_or_excluded_stays_and_stops_no_other(mlird, tmp_path):
    files = {"a.mlir": b" \0\xff\xfe ", "b.mlir": RAGGED, "c.mlir": RAGGED, "d.mlir": b"func.func @f() {\nreturn\n"}
    done = mlird("format", "--exclude", "c.mlir", "gone.mlir", ".", files=files)
    assert (
        done.returncode == 2 and "gone.mlir: can't be read" in done.stderr and "a.mlir: this is a binary" in done.stderr
    )
    assert {name: (tmp_path / name).read_bytes() for name in files} == files | {"b.mlir": TIDY}


def test_only_mlir_and_toy_are_written_to(mlird, tmp_path):
    files = {"tool.py": b"def f():\n    return 1\n", "Makefile": b"all:\n\ttrue\n", "a.txt": RAGGED, "b.MLIR": RAGGED}
    done = mlird("format", *files, files=files)
    assert done.returncode == 2 and "tool.py: left alone" in done.stderr and "1 file read: 1 changed" in done.stderr
    assert {name: (tmp_path / name).read_bytes() for name in files} == files | {"b.MLIR": TIDY}
    assert mlird("format", "--language", "mlir", "a.txt").returncode == 0
    assert (tmp_path / "a.txt").read_bytes() == TIDY


def test_a_read_only_file_stays(mlird, tmp_path):
    (tmp_path / "a.mlir").write_bytes(RAGGED)
    (tmp_path / "a.mlir").chmod(0o444)
    done = mlird("format", "a.mlir")
    assert (done.returncode, done.stderr) == (2, "mlird: a.mlir: can't be written: it is read-only\n")
    assert (tmp_path / "a.mlir").read_bytes() == RAGGED


@pytest.mark.parametrize(("config", "step"), [("", "  "), ("indent = 3", "   ")])
def test_the_editor_and_the_command_agree(mlird, tmp_path, config, step):
    text = "a.r {\na.b 1\n}\n// -----\na.r {\na.c 1\n"
    done = mlird("format", "a.mlir", files={"a.mlir": text, "mlird.toml": config})
    assert (tmp_path / "a.mlir").read_text() == text.replace("a.b", step + "a.b")
    with LspClient() as client:
        client.initialize(rootUri=tmp_path.as_uri())
        uri = client.open((tmp_path / "a.mlir").as_uri(), text)
        edits = client.ask("formatting", uri, options={"tabSize": 8, "insertSpaces": False})
        assert edits == [{"range": span(1, 0, 0), "newText": step}]
        message = "mlird: a.mlir:5: this part is not formatted, because its braces don't match"
        assert client.wait_for_method("window/showMessage")["message"] == done.stderr.splitlines()[0] == message
        assert client.command("mlird.indentation", uri) == (step if config else None)


def test_one_ragged_line_in_a_large_printed_file_is_found(mlird, tmp_path):
    tidy = "func.func @f() {\n" + "".join(f"  %c{n} = arith.constant 0 : i32\n" for n in range(7000)) + "  return\n}\n"
    done = mlird("format", ".", files={"a.mlir": tidy, "b.mlir": tidy.replace("  %c6000", "   %c6000")})
    assert (done.stderr, (tmp_path / "b.mlir").read_text()) == ("2 files read: 1 changed\n", tidy)

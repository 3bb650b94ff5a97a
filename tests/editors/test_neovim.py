"""The installed server in headless Neovim, which counts columns in UTF-8."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.dumps import PIPELINE, line_of


def visit(nvim, file, text, *arguments, script="neovim.lua"):
    file.write_text(text, encoding="utf-8")
    finished = subprocess.run(
        [nvim, "--clean", "--headless", "-n", "-l", Path(__file__).with_name(script), sys.executable, file, *arguments],
        env=os.environ | {"XDG_STATE_HOME": str(file.parent), "XDG_CACHE_HOME": str(file.parent)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=90,
        encoding="utf-8",
    )
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def test_mlir_after_non_ascii_text(nvim, tmp_path):
    before_definition = '  "acme.note"() {text = "é🙂"} : () -> ()  '
    text = f"""\
func.func @f(%a: i32) {{
{before_definition}%sum = arith.addi %a, %a : i32
  "acme.note"() {{text = "漢字🙂"}} : () -> ()  %product = arith.muli %sum, %missing : i32
  return
}}
"""
    seen = visit(nvim, tmp_path / "a.mlir", text, "%sum,")
    assert seen["errors"] == ["%missing"]
    assert "%sum" in seen["hover"]
    assert "i32" in seen["hover"]
    assert seen["definition"] == [2, len(before_definition.encode())]


def test_toy_after_non_ascii_text(nvim, tmp_path):
    text = "# é漢🙂\ndef main() {\n  var row = [1, 2]; # 🙂\n  print(row * missing);\n}\n"
    seen = visit(nvim, tmp_path / "a.toy", text, r"row \*")
    assert seen["errors"] == ["missing"]
    assert "tensor<2xf64>" in seen["hover"]
    assert seen["definition"] == [3, 6]


def test_a_pass_dump(nvim, tmp_path):
    seen = visit(nvim, tmp_path / "dump.mlir", PIPELINE, script="neovim_dump.lua")
    assert seen["outline"][1:3] == ["2 After CSE @helper", "3 After CSE @main"]
    assert seen["next_change"] == line_of(PIPELINE, "After CSE", 1) + 1
    assert seen["callee"] == line_of(PIPELINE, "func @helper", 1) + 1
    assert seen["birth"] == line_of(PIPELINE, "acme.square") + 1
    assert [line.split()[3] for line in seen["diff"][2:] if line[0] in "+-"] == ["arith.muli", "acme.square"]

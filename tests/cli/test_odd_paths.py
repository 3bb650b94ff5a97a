import os
import subprocess

import pytest

from support.lsp_client import MLIRD, TIMEOUT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and file descriptors")


def test_a_named_pipe_in_a_folder_is_skipped(mlird, tmp_path):
    os.mkfifo(tmp_path / "pipe.mlir")
    result = mlird("check", ".", files={"a.mlir": "module {}"})
    assert (result.returncode, result.stderr) == (0, "1 file checked: 0 errors, 0 warnings\n")


def test_the_parent_of_a_link_is_that_of_its_target(mlird, tmp_path):
    (tmp_path / "link").symlink_to("real/inner")
    files = {"real/inner/keep": "", "real/a.mlir": "a.b %missing", "a.mlir": "module {}"}
    assert "[undefined-value]" in mlird("check", "link/../a.mlir", files=files).stdout


def test_an_empty_name_is_no_file(mlird):
    result = mlird("check", "")
    assert result.returncode == 2 and "No such file" in result.stderr


def test_closed_standard_input(tmp_path):
    command = ["sh", "-c", '"$@" <&-', "sh", *MLIRD, "check", "-"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 2 and result.stderr.startswith("mlird: <stdin>: can't be read")

"""An editor that is too old skips its tests, and does not hang them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(os.name != "posix", reason="needs a script with a #! line")
def test_an_old_neovim_is_skipped(tmp_path):
    old = tmp_path / "nvim"
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "NVIM v0.7.2" && echo "LuaJIT 2.1.0"\n')
    old.chmod(0o755)
    command = [sys.executable, "-m", "pytest", "-rs", "-pno:cacheprovider", Path(__file__).with_name("test_neovim.py")]
    environment = os.environ | {"MLIRD_NVIM": str(old), "MLIRD_REQUIRE_EDITORS": ""}
    assert "needs nvim 0.11 or later" in subprocess.check_output(command, env=environment, text=True)

import subprocess

import pytest

from support.lsp_client import MLIRD, TIMEOUT


@pytest.fixture
def mlird(tmp_path):
    """Runs the command in a folder that holds `files`."""

    def run(*arguments, files=None, stdin=""):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        command = [*MLIRD, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8", timeout=TIMEOUT
        )

    return run

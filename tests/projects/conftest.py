import shutil
import subprocess

import pytest

from support.lsp_client import MLIRD, TIMEOUT
from support.projects import PIX


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/mlird"


@pytest.fixture
def root(tmp_path):
    """An empty checkout."""
    (tmp_path / "my project/.git").mkdir(parents=True)
    return tmp_path / "my project"


@pytest.fixture
def pix(root):
    shutil.copytree(PIX, root, dirs_exist_ok=True)
    return root


@pytest.fixture
def mlird(root):
    def run(*arguments, cwd=root, stdin=""):
        command = [*MLIRD[:1], "-P", *MLIRD[1:], *arguments]
        return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", timeout=TIMEOUT)

    return run

"""No process that mlird has started outlives it."""

import os
import select
import signal
import subprocess
import time

import pytest

from support.lsp_client import MLIRD, TIMEOUT, LspClient
from support.projects import dialect, needs_llvm, op, program, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and named pipes")


class HungTool:
    """A script whose own child hangs too. Both hold a named pipe open, so its end tells that all have gone."""

    def __init__(self, folder):
        os.mkfifo(folder / "alive")
        self.pipe = os.open(folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
        body = (
            f"pipe = os.open({str(folder / 'alive')!r}, os.O_WRONLY)\nos.fork() or os.write(pipe, b'x')\ntime.sleep(99)"
        )
        self.path = str(program(folder / "hung-opt", body))

    def read(self):
        assert select.select([self.pipe], [], [], TIMEOUT)[0]
        return os.read(self.pipe, 100)

    def has_started(self):
        return bool(self.read())

    def has_ended(self):
        while self.read():
            pass
        os.close(self.pipe)
        return True


@pytest.mark.parametrize(("name", "files"), [("SIGINT", 1), ("SIGHUP", 1), ("SIGTERM", 20), ("SIGINT", 20)])
def test_the_command(root, tmp_path, name, files):
    tool = HungTool(tmp_path)
    write(root, {f"{n}.mlir": "module {}" for n in range(files)})
    command = [*MLIRD, "check", "--opt-tool", tool.path, "."]

    def heed_signal():
        signal.signal(signal.Signals[name], signal.SIG_DFL)

    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, preexec_fn=heed_signal) as process:
        assert tool.has_started()
        process.send_signal(signal.Signals[name])
        # This also waits for every worker that holds standard output open.
        assert process.communicate(timeout=TIMEOUT)[0] == b""
    assert tool.has_ended()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_the_server(root, tmp_path, name):
    tool = HungTool(tmp_path)
    with LspClient() as client:
        client.initialize(rootUri=root.as_uri(), initializationOptions={"optTool": tool.path})
        uri = client.open((root / "a.mlir").as_uri(), "module {}")
        client.errors(uri)
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        assert tool.has_started()
        client.process.send_signal(signal.Signals[name])
        assert tool.has_ended()


@needs_llvm
def test_an_import_leaves_no_folder_behind(root, tmp_path):
    tool, scratch = HungTool(tmp_path), tmp_path / "scratch"
    scratch.mkdir()
    write(root, {"Ops.td": dialect("acme", op("a")), "a.mlir": "module {}"})
    command = [*MLIRD, "check", "--tblgen", tool.path, "a.mlir"]
    with subprocess.Popen(command, cwd=root, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        assert tool.has_started() and os.listdir(scratch)
        process.terminate()
    assert tool.has_ended()
    deadline = time.monotonic() + TIMEOUT
    while os.listdir(scratch) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert os.listdir(scratch) == []

"""What an editor learns from a run of a test, and how runs are bounded."""

import os
from itertools import accumulate

import pytest

from support.lit import LIT_CONFIGURATION, is_running, needs_filecheck, wait_until, waiting_test
from support.lsp_client import LspClient, span

RUN = "// RUN: mlir-opt %s --split-input-file | FileCheck %s\n"


@pytest.fixture(scope="module")
def client():
    with LspClient() as client:
        client.initialize(initializationOptions={"trusted": True})
        yield client


@pytest.fixture
def opened(client, tmp_path):
    def open_test(text, name="a.mlir"):
        (tmp_path / "mlird.toml").touch()
        (tmp_path / name).write_text(text)
        return client.open((tmp_path / name).as_uri(), text)

    return open_test


def chunks(**directives):
    parts = (f"// CHECK: {pattern}\nfunc.func private @{name}(i32)\n" for name, pattern in directives.items())
    return RUN + "// -----\n".join(parts)


def statuses(outcome):
    return {key: each["status"] for key, each in outcome["chunks"].items()}


@needs_filecheck
def test_a_run_of_a_file_judges_the_chunks_that_a_failure_would_hide(client, opened):
    uri = opened(chunks(a="@a", b="absent([[T:.*]])", c="@c([[T]])", d="absent", e="@e"))
    outcome = client.command("mlird.runTest", uri, None, True)
    assert statuses(outcome) == {"@a#1": "passed", "@b#1": "failed", "@d#1": "failed", "@e#1": "passed"}
    assert (outcome["status"], "minimal lit configuration" in outcome["caveat"]) == ("failed", True)


@needs_filecheck
def test_a_chunks_id_outlives_an_unsaved_edit_and_a_pass_clears_all_chunks(client, opened):
    uri = opened(chunks(a="@a", b="absent"))
    _, broken = client.command("mlird.testChunks", uri)
    client.change(uri, 2, span(1, 0, 0), "func.func private @new()\n// -----\n")
    outcome = client.command("mlird.runTest", uri, broken["id"], True)
    assert (statuses(outcome), outcome["failures"][0]["range"]["start"]["line"]) == ({"@b#1": "failed"}, 6)

    client.change(uri, 3, span(5, 0, 0, 8), "")
    assert "no longer" in client.error(client.send_command("mlird.runTest", uri, broken["id"]))["message"]
    outcome = client.command("mlird.runTest", uri, "@a#1", True)
    assert (outcome["file"]["status"], statuses(outcome)) == ("passed", {"@new#1": "passed", "@a#1": "passed"})


@pytest.mark.parametrize("ending", ["cancel", "close", "edit"])
def test_a_run_ends_with_its_request_or_its_text(client, opened, tmp_path, ending):
    uri = opened(waiting_test())
    request = client.send_command("mlird.runTest", uri)
    wait_until(lambda: is_running(tmp_path))
    if ending == "cancel":
        client.notify("$/cancelRequest", {"id": request})
    elif ending == "close":
        client.close(uri)
    else:
        client.change(uri, 2, span(1, 0, 0), "\n")
    assert ("canceled" if ending == "cancel" else "edited or closed") in client.error(request)["message"]
    wait_until(lambda: not is_running(tmp_path))


@pytest.mark.parametrize(("file_count", "most"), [(1, 1), (4, os.cpu_count())])
def test_runs_wait_for_a_core_and_for_their_file(client, opened, tmp_path, file_count, most):
    text = "// RUN: echo 1 >> %S/steps && sleep 0.2 && echo -1 >> %S/steps\n"
    uris = [opened(text, f"{number}.mlir") for number in range(file_count)]
    requests = [client.send_command("mlird.runTest", uri, None, True) for uri in uris * (4 // file_count)]
    assert [client.result(each)["status"] for each in requests] == ["passed"] * 4
    assert max(accumulate(map(int, (tmp_path / "steps").read_text().split()))) <= most


def test_only_the_runs_of_one_series_share_a_loaded_configuration(client, opened, tmp_path):
    (tmp_path / "lit.cfg.py").write_text(LIT_CONFIGURATION + "open(__file__ + '.loads', 'a').write('x')\n")
    uri = opened("// RUN: true\n")
    for name in ("first", "second"):
        requests = [client.send_command("mlird.runTest", uri, None, True, name) for _ in range(3)]
        assert [client.result(each)["status"] for each in requests] == ["passed"] * 3
    assert (tmp_path / "lit.cfg.py.loads").read_text() == "xx"


def test_a_deleted_test_is_not_listed_although_it_is_open(client, opened, tmp_path):
    uri = opened("// RUN: true\n")
    assert uri in client.command("mlird.findTests")
    (tmp_path / "a.mlir").unlink()
    assert uri not in client.command("mlird.findTests")

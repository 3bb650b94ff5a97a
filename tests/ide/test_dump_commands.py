import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlird.ide.dumps import Dumps, Subject
from mlird.passes.diff import Diff
from mlird.passes.pictures import listing_of
from mlird.text.diagnostics import Refusal
from support.dumps import FAILING, HELPER, LOWERED, ONCE, PIPELINE, after, function, module

GO_ON = threading.Event()


def subject(text):
    return Subject("dump.mlir", 1, text)


def test_the_op_that_a_failure_blames_is_marked_in_its_pane():
    panes = Dumps().panes(subject(FAILING), 6, GO_ON)
    blamed = panes["blamed"]
    assert panes[blamed["side"]].split("\n")[blamed["line"]].strip() == "%1 = acme.square %0 : i32"


@pytest.mark.parametrize(
    ("side", "words", "phrase"), [("new", "acme.square", "made by Lower"), ("old", "muli", "first seen")]
)
def test_an_op_is_traced_from_a_pane(side, words, phrase):
    dumps = Dumps()
    lines = dumps.panes(subject(PIPELINE), 6 if side == "new" else 5, GO_ON)[side].split("\n")
    line = next(number for number, text in enumerate(lines) if words in text)
    assert dumps.birth_in_pane(subject(PIPELINE), 6 if side == "new" else 5, side, line, GO_ON).phrase.startswith(
        phrase
    )


def test_no_old_name_shows_on_the_right():
    old = "#map = affine_map<(d0) -> (d0)>\n" + function("f", "acme.op {m = #map} loc(#loc)") + '#loc = loc("a":1:1)\n'
    new = old.replace("(d0)>", "(d0 + 1)>").replace(":1:1", ":2:2")
    panes = Dumps().panes(subject(after("A", old) + after("B", new)), 2, GO_ON)
    assert "#map_old = affine_map<(d0) -> (d0)>" in panes["old"] and "old" not in panes["new"]


def test_one_file_of_a_tree_opens_the_tree(tmp_path):
    (tree := tmp_path / "builtin_module_m").mkdir()
    (tree / "0_a.mlir").write_text(after("A", module(HELPER, ONCE)))
    (tree / "1_b.mlir").write_text(after("B", module(HELPER, LOWERED)))
    found = Dumps().passes(Subject(str(tree / "1_b.mlir")), "", GO_ON)
    assert (found["name"], [each["changed"] for each in found["sections"]]) == ("builtin_module_m", [None, True])


# Each stage is replaced in a module that is never compiled. Making a `Diff` is all comparison.
@pytest.mark.parametrize(("name", "stage"), [("passes.pictures.listing_of", listing_of), ("ide.dumps.Diff", Diff)])
def test_a_cancelled_command_stops_in_the_stage_that_it_is_in(monkeypatch, name, stage):
    body = "".join(f"%{n} = acme.op {n} : i32\n" for n in range(3000))
    text, stop, finished = (
        after("A", function("f", body)) + after("B", function("f", f"acme.new\n{body}")),
        threading.Event(),
        [],
    )

    def cancelling(*arguments):
        stop.set()
        finished.append(stage(*arguments))

    monkeypatch.setattr(f"mlird.{name}", cancelling)
    with pytest.raises(Refusal, match="cancelled"):
        Dumps().panes(subject(text), 2, stop)
    assert finished == []


def test_a_cancelled_command_does_not_wait_for_another(monkeypatch):
    dumps, stop, is_busy, may_end = Dumps(), threading.Event(), threading.Event(), threading.Event()
    monkeypatch.setattr("mlird.ide.dumps.failures_of", lambda dump: [] if is_busy.set() or may_end.wait() else None)
    with ThreadPoolExecutor() as pool:
        pool.submit(dumps.passes, subject(PIPELINE), "", GO_ON)
        is_busy.wait()
        waiting = pool.submit(dumps.panes, subject(PIPELINE), 3, stop)
        stop.set()
        try:
            assert isinstance(waiting.exception(60), Refusal)
        finally:
            may_end.set()

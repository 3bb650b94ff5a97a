import sys

import pytest

from mlird.cli import progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_run_shows_progress_only_on_a_terminal(is_terminal, capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(progress, "monotonic", lambda: now)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    line = progress.ProgressLine(4)
    line.finish_file()
    now = 1
    line.advance_file(0.2)
    line.clear()
    shown = "checking:  30%, 1 of 4 files"
    assert capsys.readouterr().err == (f"\r{shown}\r{' ' * len(shown)}\r" if is_terminal else "")

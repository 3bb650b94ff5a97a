"""Asks an op's real syntax what may come next, by reading its text so far with a trial word at the end."""

from __future__ import annotations

from mlird.ide.mlir.place import REACH, text_before
from mlird.ir.form import Kind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import NOT_CODE

# No syntax has this character, so the first fault tells how far the reading got.
_STOP = "`"


class Lookahead:
    def __init__(self, analysis: MlirAnalysis, op: Op, offset: int) -> None:
        self._trials = analysis.trials(op)
        head = analysis.buffer.slice(*op.span())
        code = NOT_CODE.sub(lambda match: "" if match[0][0] == "/" else match[0], text_before(analysis, op, offset))
        # On one line, the parser takes nothing for the start of the next op.
        self._text = head + code.replace("\r", " ").replace("\n", " ")
        is_readable = op.form.kind in (Kind.OP, Kind.ALIAS) and 0 < len(head) <= len(self._text) < REACH
        reading = self._trials.with_text(self._text + _STOP, len(self._text)) if is_readable else None
        self.is_known = reading is not None and reading.fault == len(self._text)
        """The op has a syntax that we can read, and its text so far follows it."""
        self.keywords = reading.keywords if reading else []
        """Those that the syntax looks for at the cursor."""

    def takes(self, trial: str) -> bool:
        """Whether this may come next."""
        return not self.is_known or self._reach(trial) != 0

    @property
    def takes_new_value(self) -> bool:
        """Whether a name is declared here. Only a use may pick a result by its number."""
        return self._reach("%trial#0") == len("%trial")

    def _reach(self, trial: str) -> int | None:
        """How much of the trial is read before the first fault. None if that lies elsewhere, or if there is none."""
        fault = self._trials.with_text(self._text + trial + _STOP).fault
        return None if fault is None or fault < len(self._text) else min(fault - len(self._text), len(trial))

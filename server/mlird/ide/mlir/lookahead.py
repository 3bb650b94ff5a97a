"""Asks an op's real syntax what may come next, by reading its text so far with a trial word at the end."""

from __future__ import annotations

from mlird.ide.mlir.place import REACH, text_before
from mlird.ir.form import Form, Kind, MarkKind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.aliases import AliasScope
from mlird.syntax.parser import Parser
from mlird.syntax.patterns import NOT_CODE
from mlird.syntax.scanner import TooDeep

# No syntax has this character, so the first fault tells how far the reading got.
_STOP = "`"


class Lookahead:
    def __init__(self, analysis: MlirAnalysis, op: Op, offset: int) -> None:
        self._analysis, self._op = analysis, op
        head = analysis.buffer.slice(*op.span())
        code = NOT_CODE.sub(lambda match: "" if match[0][0] == "/" else match[0], text_before(analysis, op, offset))
        # On one line, the parser takes nothing for the start of the next op.
        self._text = head + code.replace("\r", " ").replace("\n", " ")
        self.keywords: list[str] = []
        """Those that the syntax looks for at the cursor."""
        is_readable = op.form.kind in (Kind.OP, Kind.ALIAS) and 0 < len(head) <= len(self._text) < REACH
        self.is_known = is_readable and self._reach("", self.keywords) == 0
        """The op has a syntax that we can read, and its text so far follows it."""

    def takes(self, trial: str) -> bool:
        """Whether this may come next."""
        return not self.is_known or self._reach(trial) != 0

    @property
    def takes_new_value(self) -> bool:
        """Whether a name is declared here. Only a use may pick a result by its number."""
        return self._reach("%trial#0") == len("%trial")

    def _reach(self, trial: str, keywords: list[str] | None = None) -> int | None:
        """How much of the trial is read before the first fault. None if that lies elsewhere, or if there is none."""
        parser = _parser(self._analysis, self._op, self._text + trial + _STOP)
        parser.watched = len(self._text)
        faults = (mark.start for mark in _statement(parser).form.marks if mark.kind is MarkKind.FAULT)
        first = min(faults, default=-1) - len(self._text)
        if keywords is not None:
            keywords += filter(str.isidentifier, dict.fromkeys(parser.wanted))
        return min(first, len(trial)) if first >= 0 else None


def read_again(analysis: MlirAnalysis, op: Op, text: str) -> Op:
    """The op that this text would be in the place of `op`."""
    return _statement(_parser(analysis, op, text))


def _parser(analysis: MlirAnalysis, op: Op, text: str) -> Parser:
    assert op.block is not None
    unit = analysis.unit_at(op.offset)
    parser = Parser(text, analysis.registry, AliasScope(unit.aliases, op.offset - unit.start), lambda: 0)
    parser.setting = op.block.region.setting
    return parser


def _statement(parser: Parser) -> Op:
    try:
        return parser.statement()
    except TooDeep:
        return Op(Form(Kind.JUNK), [], 0, 0, None)

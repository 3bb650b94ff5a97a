"""Puts a question to the right compiler. Whatever that does costs nothing but its answers."""

from __future__ import annotations

import threading
from collections.abc import Generator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from mlird.ir.tree import Tree
from mlird.sema.accounts import Accounts
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.aliases import digest
from mlird.workspace.programs.compilers import Compiler, Compilers
from mlird.workspace.programs.finding import Unavailable
from mlird.workspace.programs.questions import Part, Question, part_of, read_print
from mlird.workspace.programs.running import Failed, Outcome

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

_T = TypeVar("_T")

_MOST_KEPT = 32_000_000
"""Characters of prints."""


@dataclass(frozen=True, slots=True)
class Reply:
    compiler: Compiler
    question: Question
    printed: Tree | None
    keys: Sequence[object]
    """One for each part, and for this version of the compiler."""
    trouble: str
    """Why it may tell nothing, to follow the compiler's name."""

    def accounts(self, analysis: MlirAnalysis) -> Generator[None, None, Accounts]:
        if self.printed is None:
            return {}
        return (yield from self.question.accounts(self.printed, analysis, self.compiler.name))


class Inquiry:
    """Keeps the last prints, by the compiler's version and the text. Several threads may use it."""

    def __init__(self, *, keeps_weights: bool = False) -> None:
        self._keeps_weights = keeps_weights
        self._prints: dict[tuple[Compiler, str], Outcome] = {}
        self._dialects: dict[Compiler, Set[str]] = {}

    def ask(
        self,
        compilers: Compilers,
        parts: Sequence[Part],
        asked: Set[object] = frozenset(),
        stop: threading.Event | None = None,
    ) -> Reply | None:
        """None if there is no compiler, or if `asked` has the keys of all the parts."""
        unread, used = {name for each in parts for name in each.unread}, {name for each in parts for name in each.used}
        limits = compilers.limits(stop)
        compiler = compilers.choose(unread, used, limits, self._dialects)
        new = {key: part for part in parts if (key := (compiler, digest(part.text))) not in asked}
        if compiler is None or not new:
            return None
        question = Question(list(new.values()))
        try:
            whole = compiler, digest(question.text)
            if (outcome := self._prints.get(whole)) is None:
                outcome = compiler.print_parts(question.text, limits, keeps_weights=self._keeps_weights)
                self._keep(whole, outcome)
            printed = read_print(outcome.output, stop)
        except Failed as failure:
            return Reply(compiler, question, None, list(new), str(failure))
        said = outcome.log.partition("error: ")[2].partition("\n")[0][:200]
        trouble = (
            f"refuses the text: {said}" if said else str(outcome.failure()) if outcome.status else "told too little"
        )
        return Reply(compiler, question, printed, list(new), trouble)

    def _keep(self, key: tuple[Compiler, str], outcome: Outcome) -> None:
        prints = self._prints | {key: outcome}
        size = sum(len(each.output) + len(each.log) for each in prints.values())
        self._prints = prints if size <= _MOST_KEPT else {}


class Consultation:
    """For a command, which asks about a whole file and waits."""

    def __init__(self, workspace: Workspace, path: Path | None) -> None:
        self._workspace, self._path = workspace, path
        self.remark = ""
        """What to add to a refusal, for want of an account."""

    def __call__(self, analysis: MlirAnalysis) -> None:
        parts = [part for chunk in analysis.chunks if (part := _finished(part_of(analysis, chunk)))]
        if not parts:
            return
        compilers = Compilers(self._workspace, self._path)
        try:
            compilers.named()
        except Unavailable as cause:
            self.remark = f"; and {cause}"
            return
        if reply := Inquiry(keeps_weights=True).ask(compilers, parts):
            analysis.accounts = _finished(reply.accounts(analysis))
            self.remark = f"; and {reply.compiler.name} {reply.trouble}"
        elif compilers.programs.untrusted:
            self.remark = "; with --trust, mlird asks an installed compiler that has the dialect"


def _finished(slices: Generator[None, None, _T]) -> _T:
    try:
        while True:
            next(slices)
    except StopIteration as end:
        result: _T = end.value
        return result

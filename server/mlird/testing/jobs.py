"""Work on a test that takes a copy of its document, so that it can go on in any thread."""

from __future__ import annotations

import threading

from mlird.directives.table import Directives
from mlird.ide.results import TextEdit
from mlird.ir.registry import Registry
from mlird.sema.analysis import MlirAnalysis
from mlird.testing.blocks import Source
from mlird.testing.checks import check_edits, function_at
from mlird.testing.outcome import Outcome
from mlird.testing.runner import Runner
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal
from mlird.toy.analysis import ToyAnalysis
from mlird.workspace.analysis import Language
from mlird.workspace.document import Document


def directives_of(document: Document) -> Directives:
    return Directives(Buffer(document.buffer.text), "#" if document.language is Language.TOY else "//")


class CheckWriter:
    """Only `run` may be called on another thread, since registries are shared."""

    def __init__(self, document: Document, runner: Runner, offset: int | None) -> None:
        """With an offset, it is for the function there."""
        self._runner, self._offset, self._directives = runner, offset, directives_of(document)
        self._registry: Registry = document.workspace.registry_for(document.path)
        self._is_toy = document.language is Language.TOY

    def run(self, stop: threading.Event | None = None) -> Outcome:
        return self._runner.run(self._directives, None, stop, record=True)

    def edits(self, outcome: Outcome | None = None) -> list[TextEdit]:
        buffer = self._directives.buffer
        source: Source = ToyAnalysis(buffer) if self._is_toy else MlirAnalysis(buffer, self._registry)
        source.refresh()
        function = None if self._offset is None else function_at(source, self._offset)
        if self._offset is not None and function is None:
            raise Refusal("there is no function here", self._offset, self._offset)
        return check_edits(source, outcome or self.run(), self._registry, str(self._runner.path), function)


def output_of(outcome: Outcome) -> str:
    """What a recorded run gave FileCheck, with the reason if it failed."""
    failures = "".join(f"// {line}\n" for each in outcome.failures for line in each.text.splitlines())
    if not outcome.outputs:
        return failures + "".join(f"// {line}\n" for line in (outcome.remark or outcome.log).splitlines())
    if len(outcome.outputs) == 1:
        return failures + outcome.outputs[0].text
    titled = (f"// For {', '.join(each.call.prefixes)}:\n{each.text}" for each in outcome.outputs)
    return failures + "// -----\n".join(titled)

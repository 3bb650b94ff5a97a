"""Work on a test that takes a copy of its document, so that it can go on in any thread."""

from __future__ import annotations

from mlird.directives.table import Directives
from mlird.testing.outcome import Outcome
from mlird.text.buffer import Buffer
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language


def directives_of(document: Document) -> Directives:
    return Directives(Buffer(document.buffer.text), "#" if document.language is Language.TOY else "//")


def output_of(outcome: Outcome) -> str:
    """What a recorded run gave FileCheck, with the reason if it failed."""
    failures = "".join(f"// {line}\n" for each in outcome.failures for line in each.text.splitlines())
    if not outcome.outputs:
        return failures + "".join(f"// {line}\n" for line in (outcome.remark or outcome.log).splitlines())
    if len(outcome.outputs) == 1:
        return failures + outcome.outputs[0].text
    titled = (f"// For {', '.join(each.call.prefixes)}:\n{each.text}" for each in outcome.outputs)
    return failures + "// -----\n".join(titled)

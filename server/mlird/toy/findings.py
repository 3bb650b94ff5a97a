"""Diagnostics that hold on to nodes instead of offsets, and so stay right while the text around them moves."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from mlird.text.diagnostics import Diagnostic, Related, Severity
from mlird.text.spelling import nearest
from mlird.toy.tree import Node, Token

# Each search for a near name reads every candidate, so only this many are made for one list of findings.
_MAX_SUGGESTIONS = 25
_MAX_SUGGESTED_LENGTH = 100


@dataclass(frozen=True, slots=True)
class ToyFinding:
    node: Node
    code: str
    message: str
    severity: Severity = Severity.ERROR
    related: tuple[tuple[Node, str], ...] = ()
    suggestion: str | None = None
    faded_through: Node | None = None
    """The last node of a stretch of dead text that starts at `node`."""

    def diagnostic(self) -> Diagnostic:
        related = tuple(Related(node.start, node.end, message) for node, message in self.related)
        end = (self.faded_through or self.node).end
        faded = self.faded_through is not None
        return Diagnostic(self.node.start, end, self.code, self.message, self.severity, related, faded, self.suggestion)


def warning(node: Node, code: str, message: str, *related: tuple[Node, str]) -> ToyFinding:
    return ToyFinding(node, code, message, Severity.WARNING, related)


def earlier_chapter(node: Node, what: str, *related: tuple[Node, str]) -> ToyFinding:
    return warning(node, "toy-earlier-chapter", f"only chapters 1 to 6 of the tutorial accept {what}", *related)


def redefinition(kind: str, name: Token, first: Token) -> ToyFinding:
    related = ((first, "first defined here"),)
    return ToyFinding(name, "toy-redefinition", f"{kind} '{name.text}' is already defined", related=related)


def misspelled(name: Token, code: str, message: str, candidates: Iterable[str], findings_so_far: int) -> ToyFinding:
    affordable = findings_so_far < _MAX_SUGGESTIONS and len(name.text) <= _MAX_SUGGESTED_LENGTH
    suggestion = nearest(name.text, candidates) if affordable else None
    # Any two one-letter names are one edit apart, which is good enough for a quick fix but not for a claim.
    if suggestion and len(name.text) > 1:
        message += f"; did you mean '{suggestion}'?"
    return ToyFinding(name, code, message, suggestion=suggestion)

"""Locations as `--mlir-pretty-debuginfo` prints them, with no `loc(...)` around them. MLIR can't read these back."""

from __future__ import annotations

from mlird.ir.form import MarkKind
from mlird.skeleton.patterns import STRING
from mlird.syntax.scanner import ParseError, Scanner
from mlird.text.regex import regex

_FILE = regex(r'(?!//)([^\n"()\[\]{},%=]{1,1000}?):([0-9]{1,10}+):([0-9]{1,10}+)( to [0-9]*+:[0-9]++)?')
_ALIAS = regex(r"#loc[0-9]*+(?![\w$.<-])")
_FUSED = regex(r"(<[^\n]{1,1000}?>)?\[(?!\])")
_NAME = regex(STRING)
_END = regex(r"[,)]|[ \t\r]*+(?:\n|\Z)")


def optional_pretty_location(p: Scanner) -> str | None:
    """One that fills the rest of the line or of an argument. Gives what `loc(...)` would hold."""
    if p.on_new_line():
        return None
    state, marks = (p.pos, p.end, p.depth), len(p.marks)
    try:
        body = _location(p)
        if _END.match(p.text, p.end):
            return body
    except ParseError:
        pass
    p.pos, p.end, p.depth = state
    del p.marks[marks:]
    return None


def _location(p: Scanner) -> str:
    p.descend()
    callee = _frame(p)
    found = f"callsite({callee} at {_location(p)})" if p.accept("at") else callee
    p.depth -= 1
    return found


def _frame(p: Scanner) -> str:
    if p.accept("[unknown]"):
        return "unknown"
    if match := p.take(_ALIAS):
        p.mark(MarkKind.ALIAS, *match.span(), match[0])
        return match[0]
    if match := p.take(_NAME):
        if not p.text.startswith("(", p.end):
            return match[0]
        p.expect("(")
        inner = _location(p)
        p.expect(")")
        return f"{match[0]}({inner})"
    if match := p.take(_FILE):
        p.mark(MarkKind.FILE, *match.span(), (match[1], int(match[2]), int(match[3])))
        path = match[1].replace("\\", "\\\\")
        return f'"{path}":{match[2]}:{match[3]}{match[4] or ""}'
    if match := p.take(_FUSED):
        parts = p.separated(lambda: _location(p))
        p.expect("]")
        return f"fused{match[1] or ''}[{', '.join(parts)}]"
    p.expected("a location")

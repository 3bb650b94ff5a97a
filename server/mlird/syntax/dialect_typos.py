"""Tells a misspelt dialect from one that we have no definitions for."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from mlird.ir.form import Finding
from mlird.ir.registry import Registry
from mlird.text.diagnostics import Severity
from mlird.text.spelling import edit_distance

_SHORT_NAME = 3


def judge_dialect(registry: Registry, sigil: str, name: str, find: Callable[[str], object]) -> Finding | None:
    """`find` looks up an op, a type or an attribute. A warning, since any name may be some project's dialect."""
    prefix, dot, rest = name.partition(".")
    if not dot or prefix in registry.loaders:
        return None
    for meant in _near_dialects(registry, prefix):
        if find(f"{meant}.{rest}"):
            guess = f"{sigil}{meant}.{rest}"
            message = f"mlird knows no dialect '{prefix}', so this is not verified; did you mean '{guess}'?"
            return Finding("misspelt-dialect", message, severity=Severity.WARNING, suggestion=guess)
    return None


def _near_dialects(registry: Registry, written: str) -> Iterator[str]:
    for known in sorted(registry.loaders):
        if abs(len(known) - len(written)) > 1 or edit_distance(written, known, 1) > 1:
            continue
        is_slip = sorted(written) == sorted(known) or set(written) == set(known)
        # Forks share their original's ops, and are named like `mhlo` beside `chlo`, or `linalgx`.
        is_fork = written[:1] != known[:1] or (written[:-1] == known and written[-1] in "x0123456789")
        if is_slip or not (is_fork or len(known) <= _SHORT_NAME):
            yield known

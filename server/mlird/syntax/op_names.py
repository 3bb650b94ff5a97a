"""What to say about an op's name that no definition has."""

from __future__ import annotations

import re

from mlird.ir.form import Finding
from mlird.ir.registry import Registry
from mlird.text.diagnostics import Severity
from mlird.text.spelling import nearest

_DIGITS = re.compile(r"\d+")
_LONG_NAME = 14


def judge_missing_op(registry: Registry, name: str, written: str) -> Finding | None:
    """`name` has its dialect, if there is one; `written` is what the text says."""
    dialect = registry.dialect_of(name) if "." in name else None
    if "." not in written:
        return _judge_bare_name(registry, name, written)
    if dialect is None:
        return None
    guess = nearest(name, dialect.ops, 2 if len(name) - len(dialect.name) > _LONG_NAME else 1)
    # Sizes in a name tell real ops apart, and new ones appear with each version.
    if guess and _DIGITS.sub("0", guess) != _DIGITS.sub("0", name):
        return Finding("unknown-op", f"there is no op '{name}'; did you mean '{guess}'?", suggestion=guess)
    if dialect.extensible:
        return None
    message = f"'{name}' is not an op of the '{dialect.name}' dialect in {dialect.origin}, so it is not verified"
    return Finding("unlisted-op", message, severity=Severity.WARNING, suggestion=nearest(name, dialect.ops, 3))


def _judge_bare_name(registry: Registry, name: str, written: str) -> Finding | None:
    for prefix in ("func", "builtin"):
        if registry.op(full := f"{prefix}.{written}"):
            return Finding("unknown-op", f"'{written}' needs its dialect here: write '{full}'", suggestion=full)
    if name == written:
        return Finding("unknown-op", f"there is no op '{written}'; an op's name starts with its dialect and a dot")
    dialect = registry.dialect_of(name)
    if dialect is None:
        return None
    guess = nearest(written, [each.partition(".")[2] for each in dialect.ops])
    hint = f"; did you mean '{guess}'?" if guess else f" in the '{dialect.name}' dialect"
    return Finding("unknown-op", f"there is no op '{written}'{hint}", suggestion=guess)

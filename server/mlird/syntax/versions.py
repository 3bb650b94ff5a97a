"""Tells a misspelled op from one that belongs to another version of its dialect."""

from __future__ import annotations

from mlird.ir.definitions import Dialect
from mlird.ir.form import Finding, Form, MarkKind
from mlird.ir.glossary import Glossary
from mlird.ir.registry import Registry
from mlird.syntax.dialect_typos import judge_dialect
from mlird.syntax.novelties import is_of_other_version, is_typo
from mlird.syntax.old_forms import judge_old_text, new_name_of
from mlird.text.diagnostics import Severity
from mlird.text.regex import regex
from mlird.text.spelling import nearest

_DIGITS = regex(r"\d+")
_LONG_NAME = 14
_HANDLES = ("!transform.", "!pdl.operation")
_TARGETS = ("nvvm", "rocdl")
# Old articles and tests write the ops of these dialects with no prefix.
_ONCE_STANDARD = ("arith", "cf", "math", "memref", "tensor")


def judge_missing_op(registry: Registry, name: str, written: str, is_generic: bool = False) -> Finding | None:
    """`name` has its dialect, if there is one; `written` is what the text says."""
    dialect = registry.dialect_of(name) if "." in name else None
    if dialect is not None and dialect.partial:
        return None
    if "." not in written:
        return _judge_bare_name(registry, name, written)
    if (dialect is None or dialect.bundled) and (new := new_name_of(registry, name)):
        message = f"'{name}' is an older name, so it is not verified; the op is now '{new}'"
        return Finding("unlisted-op", message, severity=Severity.WARNING, suggestion=new, is_certain=True)
    if is_generic and (old := judge_old_text(registry, name, name, 0)):
        return old[1]
    if dialect is None:
        return _judge_by_glossary(registry.glossary, name) or judge_dialect(registry, "", name, registry.op)
    guess = None if is_generic and dialect.allows_unknown_ops else _misspelt_op(dialect, name)
    # MLIR's own extensions are all in the catalog. What a project adds to a dialect at run time is in no file.
    if guess and (dialect.bundled or not dialect.extensible):
        return Finding("unknown-op", f"there is no op '{name}'; did you mean '{guess}'?", suggestion=guess)
    if dialect.extensible and not guess:
        return None
    return unlisted_op(dialect, name, nearest(name, dialect.ops, 3))


def unlisted_op(dialect: Dialect, name: str, guess: str | None) -> Finding:
    message = f"'{name}' is not an op of the '{dialect.name}' dialect in {dialect.origin}, so it is not verified"
    return Finding("unlisted-op", message, severity=Severity.WARNING, suggestion=guess)


def judge_unprefixed_transform(registry: Registry, form: Form) -> Finding | None:
    """`structured.match` reads as an op of another dialect, so its name alone proves nothing."""
    names = (mark.value for mark in form.marks if mark.kind is MarkKind.DIALECT_NAME)
    is_in_script = form.name.startswith("apply_") or any(name.startswith(_HANDLES) for name in names)
    if not (is_in_script and "." in form.name and registry.op(full := f"transform.{form.name}")):
        return None
    return Finding(
        "unknown-op", f"'{form.name}' needs its dialect here: write '{full}'", suggestion=full, is_certain=True
    )


def _misspelt_op(dialect: Dialect, name: str) -> str | None:
    mnemonic = name.partition(".")[2]
    # The intrinsics of a target are many, alike, and added with each chip.
    is_long = len(mnemonic) >= _LONG_NAME and not (dialect.name in _TARGETS and _DIGITS.search(name))
    guess = nearest(name, dialect.ops, 2 if is_long else 1)
    if guess is None or is_of_other_version(name):
        return None
    return guess if is_typo(mnemonic, guess.partition(".")[2]) else None


def _judge_by_glossary(glossary: Glossary, name: str) -> Finding | None:
    """A warning, since the list may lack ops."""
    dialect = name.partition(".")[0]
    names = glossary.names(dialect)
    guess = None if name in names else nearest(name, names, 1)
    if guess is None or _DIGITS.sub("", guess) == _DIGITS.sub("", name):
        return None
    message = f"{glossary.origin(dialect)} lists no op '{name}'; did you mean '{guess}'?"
    return Finding("unlisted-op", message, severity=Severity.WARNING, suggestion=guess)


def _judge_bare_name(registry: Registry, name: str, written: str) -> Finding | None:
    for prefix in ("func", "builtin"):
        if registry.op(full := f"{prefix}.{written}"):
            return Finding(
                "unknown-op", f"'{written}' needs its dialect here: write '{full}'", suggestion=full, is_certain=True
            )
    for prefix in _ONCE_STANDARD:
        if registry.op(full := f"{prefix}.{written}"):
            return Finding("unknown-op", f"there is no op '{written}'; did you mean '{full}'?", suggestion=full)
    if name == written:
        return Finding("unknown-op", f"there is no op '{written}'; an op's name starts with its dialect and a dot")
    dialect = registry.dialect_of(name)
    if dialect is None:
        return None
    guess = nearest(written, [each.partition(".")[2] for each in dialect.ops])
    hint = f"; did you mean '{guess}'?" if guess else f" in the '{dialect.name}' dialect"
    return Finding("unknown-op", f"there is no op '{written}'{hint}", suggestion=guess)

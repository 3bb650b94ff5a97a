"""Makes an error lead to the right fix. The parser knows only what it expected; here each likely fix is tried."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from mlird.ir.form import Kind
from mlird.ir.types import INDEX, FloatType, IntegerType, Type
from mlird.sema.names import find_owner
from mlird.sema.op_guesses import Fit, guess_ops
from mlird.sema.trials import Change, Trials
from mlird.skeleton.patterns import BARE_ID
from mlird.syntax.literals import NUMBER, number_misfit
from mlird.text.diagnostics import Diagnostic
from mlird.text.regex import regex
from mlird.text.spelling import nearest

ADVISED = frozenset({"unknown-op", "invalid-parent", "syntax", "invalid-literal"})
MOST_ADVISED = 10
"""How many of a file's errors are worth the trials."""

_CURLY_QUOTES = regex(r'@?[“”„](?P<text>[^“”„"\r\n]{0,400}+)[“”"]?')
_NUMBER = regex(NUMBER)
_WORD = regex(BARE_ID)
_WHOLE_FLOAT = regex(r"(-?[0-9]++)\.0*+")
_TRIAL = "%mlird.trial"
_REACH = 500
_MOST_NUMBERS = 8


class Number(NamedTuple):
    """A number that stands where only a value may."""

    start: int
    end: int
    constant: str | None
    """What follows `arith.constant` to define it, if its type is known and suits it."""
    type: Type | None


def advised(trials: Trials, error: Diagnostic) -> Diagnostic:
    """`trials` are those of the op at the error."""
    if trials.op.block is None or trials.op.form.kind is Kind.LABEL or trials.op.offset > error.start:
        return error
    if error.code in ("unknown-op", "invalid-parent"):
        return _other_op(trials, error)
    if error.suggestion:
        return error
    for advise in (_straight_quotes, _other_dialect, _value, _number_kind, _keyword):
        if found := advise(trials, error):
            return found
    return error


def _other_op(trials: Trials, error: Diagnostic) -> Diagnostic:
    fits = guess_ops(trials, error.start, error.end, error.suggestion)
    best = next(iter(fits), None)
    # A guess from the spelling alone gives way to one that fits better. Without one, only a valid op is named.
    if best is None or fits[best] >= (fits.get(error.suggestion, Fit.VALID) if error.suggestion else Fit.READABLE):
        return error
    if error.code == "invalid-parent":
        return replace(error, message=f"{error.message}; did you mean '{best}'?", suggestion=best)
    written = trials.buffer.slice(error.start, error.end)
    return replace(error, message=f"there is no op '{written}' here; did you mean '{best}'?", suggestion=best)


def _other_dialect(trials: Trials, error: Diagnostic) -> Diagnostic | None:
    """In a function, `constant 7 : i64` is read as `func.constant`."""
    op, (start, end) = trials.op, trials.op.span()
    written = trials.buffer.slice(start, end)
    if op.form.definition is None or "." in written or trials.with_changes([]).fault is None:
        return None
    meant = next((name for name, fit in guess_ops(trials, start, end).items() if fit is Fit.VALID), None)
    if meant is None:
        return None
    message = f"'{written}' means '{op.name}' here, which is not written like this; did you mean '{meant}'?"
    return replace(error, start=start, end=end, message=message, suggestion=meant)


def _straight_quotes(trials: Trials, error: Diagnostic) -> Diagnostic | None:
    quoted = _CURLY_QUOTES.match(trials.buffer.slice(error.start, error.start + _REACH))
    if quoted is None:
        return None
    sigil = "@" * quoted[0].startswith("@")
    straight = f'{sigil}"{quoted["text"]}"'
    message = f"'{quoted[0][len(sigil)]}' is a typographic quote: write '{straight}'"
    return replace(error, end=error.start + quoted.end(), message=message, suggestion=straight, is_certain=True)


def _value(trials: Trials, error: Diagnostic) -> Diagnostic | None:
    """A list of values that may be empty ends at the first thing that is none, so the parser asks for its bracket."""
    found = trials.buffer.slice(error.start, min(error.end, error.start + _REACH))
    message = f"expected a value such as '%name', but found '{found}'"
    if numbers := numbers_for_values(trials, error):
        definition = f", as in 'arith.constant {numbers[0].constant}'" if numbers[0].constant else ""
        return replace(error, message=f"{message}; an op must define the number first{definition}")
    is_name = _WORD.fullmatch(found) and find_owner(trials.op, f"%{found}")
    if is_name and _mends(trials, error, _TRIAL):
        return replace(error, message=f"{message}; did you mean '%{found}'?", suggestion=f"%{found}")
    return None


def numbers_for_values(trials: Trials, error: Diagnostic) -> list[Number]:
    """The number at a syntax error, if a value must stand there, and the op's later ones of that kind."""
    changes: list[Change] = []
    position, form = error.start, None
    while error.code == "syntax" and position > trials.op.offset and len(changes) < _MOST_NUMBERS:
        number = _NUMBER.match(trials.buffer.slice(position, position + _REACH))
        if number is None:
            break
        # Only a use may pick a result by its number. Where a name is declared, a constant would not help.
        tried = [*changes, (position, position + number.end(), f"{_TRIAL}{len(changes)}#0")]
        reading = trials.with_changes(tried)
        growth = sum(len(text) - (end - start) for start, end, text in tried)
        fault = None if reading.fault is None else trials.op.offset + reading.fault - growth
        if fault is not None and fault <= position:
            break
        changes, form = tried, reading.form
        if fault is None:
            break
        position = fault
    if form is None or (form.certain and f"{_TRIAL}0" not in (form.names[slot] for slot in form.operands)):
        return []
    types = {f"{form.names[slot]}#0": each for slot, each in zip(form.operands, form.operand_types, strict=False)}
    found = [(start, end, types.get(name) if form.certain else None) for start, end, name in changes]
    return [Number(start, end, _constant(trials.buffer.slice(start, end), type), type) for start, end, type in found]


def _constant(literal: str, type: Type | None) -> str | None:
    literal = "".join(literal.split())
    if isinstance(type, FloatType) and literal.removeprefix("-").isdigit():
        literal += ".0"
    is_number = type is INDEX or isinstance(type, IntegerType | FloatType)
    return f"{literal} : {type}" if type and is_number and not number_misfit(literal, type) else None


def _number_kind(trials: Trials, error: Diagnostic) -> Diagnostic | None:
    """`0` for a float, or `1.0` for an integer."""
    found = trials.buffer.slice(error.start, min(error.end, error.start + _REACH))
    whole = _WHOLE_FLOAT.fullmatch(found)
    other = whole[1] if whole else f"{found}.0"
    is_wrong_kind = error.code == "invalid-literal" and _NUMBER.fullmatch(other) and _mends(trials, error, other)
    if not is_wrong_kind:
        return None
    # `200 : i8` is -56. A number keeps its sign in just those types that hold its complement too.
    return replace(error, suggestion=other, is_certain=not whole or _mends(trials, error, str(~int(other))))


def _keyword(trials: Trials, error: Diagnostic) -> Diagnostic | None:
    found = trials.buffer.slice(error.start, min(error.end, error.start + _REACH))
    if error.code != "syntax" or not _WORD.fullmatch(found):
        return None
    meant = nearest(found, trials.with_changes([], watched=error.start).keywords)
    if meant is None or not _mends(trials, error, meant):
        return None
    message = f"'{trials.op.name}' has no '{found}' here; did you mean '{meant}'?"
    return replace(error, message=message, suggestion=meant)


def _mends(trials: Trials, error: Diagnostic, text: str) -> bool:
    """Whether the op is read beyond this text, when that replaces what the error marks."""
    reading = trials.with_changes([(error.start, error.end, text)])
    return reading.form.certain if reading.fault is None else trials.op.offset + reading.fault > error.start

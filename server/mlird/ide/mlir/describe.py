"""Short texts about ops and values that several features show."""

from __future__ import annotations

from contextlib import suppress
from itertools import accumulate, takewhile
from textwrap import dedent

from mlird.ide.markdown import escape, shorten, shorten_constants
from mlird.ide.mlir.cursor import declaration_of_value, written_number
from mlird.ide.mlir.declared import best_form, declared_type, guessed_type
from mlird.ide.mlir.search import occurrences
from mlird.ir.attributes import ArrayAttr, DenseArrayAttr, TypeAttr
from mlird.ir.definitions import Field
from mlird.ir.form import Unknown
from mlird.ir.tree import Op, Value
from mlird.ir.types import DYNAMIC, DialectType, FunctionType, Type, UnknownType, function
from mlird.sema.analysis import MlirAnalysis
from mlird.text.buffer import Buffer
from mlird.text.regex import regex

_LONGEST_EXCERPT = 1_200
_MOST_LINES = 8
_MOST_USES_TRIED = 20
_LINE_BREAK = regex(r"\r\n?|\n")
_TOOL_COMMENT = regex(r"[A-Z][A-Z0-9_-]*(?:\{\w+\})?:|expected-|-----|[=*-]{3}")


def excerpt(buffer: Buffer, start: int, end: int) -> str:
    """Text of any length as a few short lines, without its indentation."""
    if end - start > _LONGEST_EXCERPT:
        text = f"{buffer.slice(start, start + _LONGEST_EXCERPT // 2)}…{buffer.slice(end - _LONGEST_EXCERPT // 4, end)}"
    else:
        text = buffer.slice(start, end)
    lines = _LINE_BREAK.split(text.rstrip())
    if len(lines) > 1:
        column = min(start - buffer.line_start(start), _LONGEST_EXCERPT)
        lines = dedent("\n".join([" " * column + lines[0], *lines[1:]]).expandtabs(1)).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = ["  …"]
    return shorten_constants("\n".join(lines))


def header(buffer: Buffer, op: Op) -> str:
    """The op's own text, with `{…}` in place of its regions."""
    start = op.offset
    written = [region for region in op.regions if region.width]
    if not written:
        return excerpt(buffer, start, start + op.width)
    first, last = min(each.start for each in written), max(each.start + each.width for each in written)
    tail = excerpt(buffer, start + last, start + op.width)
    return f"{excerpt(buffer, start, start + first + 1)}…}}{tail}"


def comment_above(buffer: Buffer, op: Op) -> str:
    """The prose in the comment lines right above an op, as Markdown. Lines meant for test tools are no prose."""
    line = buffer.line_of(op.offset)
    starts = (buffer.line_offset(each) for each in range(line - 1, max(line - 1 - 2 * _MOST_LINES, -1), -1))
    texts = (buffer.slice(each, min(buffer.line_end(each), each + _LONGEST_EXCERPT)).strip() for each in starts)
    comments = [text.lstrip("/ ") for text in takewhile(lambda text: text.startswith("//"), texts)]
    return escape("\n".join(text for text in reversed(comments) if not _TOOL_COMMENT.match(text)).strip())


def type_of(analysis: MlirAnalysis, value: Value) -> tuple[Type | None, bool]:
    """The value's type, and whether that is certain. A use by an op that was read in full settles a guess."""
    if (found := value.type) and not isinstance(found, UnknownType):
        return found, True
    if told := told_type(analysis, value):
        return told, True
    if declared := declared_type(analysis, value):
        return declared, True
    declaration = declaration_of_value(value)
    for _, use in zip(range(_MOST_USES_TRIED), occurrences(analysis, declaration), strict=False):
        form = best_form(analysis, use.op)
        if form.certain and use.part in form.operands and (written_number(use) or 0) == value.number:
            stated = form.operand_types[form.operands.index(use.part)]
            if stated and not isinstance(stated, UnknownType):
                return stated, True
    return guessed_type(value), value.type is not None


def told_type(analysis: MlirAnalysis, value: Value) -> Type | None:
    """What the user's compiler has said that it is."""
    account = analysis.account_of(value.holder)
    if account is None or value.number >= value.count:
        return None
    if value.defining_op:
        return account.form.result_types[value.index]
    return account.parameters[value.slot].type if value.slot in account.parameters else None


def spelled(value: Value) -> str:
    return f"{value.name}#{value.number}" if value.count > 1 else value.name


def enum_cases(op: Op, field: Field) -> list[str]:
    """The keywords that the op's attribute holds, if it is an enum."""
    try:
        return op.form.keyword(field.name).split("|") if field.enum else []
    except Unknown:
        return []


def attribute_text(op: Op, field: Field, limit: int) -> str | None:
    """Without the numbers that stand for something else: an enum has its keywords, and a dynamic size is `?`."""
    value = op.form.attributes.get(field.name)
    if value is None:
        return None
    if isinstance(value, ArrayAttr) and len(value.text) > limit:
        return _first_elements(value, limit)
    text = shorten_constants(", ".join(enum_cases(op, field)) or value.text, 10 * limit)
    return shorten(text.replace(str(DYNAMIC), "?") if isinstance(value, DenseArrayAttr) else text, limit)


def _first_elements(array: ArrayAttr, limit: int) -> str:
    """As many whole ones as fit."""
    lengths = accumulate(len(each.text) + len(", ") for each in array.elements)
    count = max(sum(1 for _ in takewhile(lambda length: length <= limit, lengths)), 1)
    shown = [shorten_constants(each.text, limit) for each in array.elements[:count]]
    rest = len(array.elements) - count
    return f"[{', '.join(shown)}{f', … {rest:,} more' if rest else ''}]"


def function_type(op: Op) -> FunctionType | None:
    found = op.form.attributes.get("function_type")
    subject = found.value if isinstance(found, TypeAttr) else None
    if isinstance(subject, DialectType):
        # Imported late, since that loads the whole dialect.
        from mlird.dialects.llvm.types import function_parts

        with suppress(Unknown):
            inputs, results, _ = function_parts(subject)
            return function(inputs, results)
    return subject if isinstance(subject, FunctionType) else None

"""Gives a function other arguments and results, in the form in which it is written."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from mlird.cutting.brackets import Bracketed, bracketed
from mlird.cutting.program import Program
from mlird.ir.attributes import ArrayAttr, TypeAttr, quoted
from mlird.ir.tree import Argument, Op
from mlird.ir.types import DialectType, FunctionType
from mlird.sema.names import block_named
from mlird.skeleton.patterns import VALUE_NAME
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.text.edits import TextEdit
from mlird.view.spans import parser_of, written_parts


class Typed(NamedTuple):
    name: str
    type: str


class Signature:
    def __init__(self, program: Program, function: Op) -> None:
        self.program, self.function, self.entry = program, function, function.regions[0].blocks[0]
        self.model = next(filter(is_return, program.terminators(function)), None)
        """One of its returns. Without one, its results can't be changed."""
        written = function.form.attributes.get("function_type")
        self.type = written.value if isinstance(written, TypeAttr) else None

    @property
    def has_one_result_at_most(self) -> bool:
        return isinstance(self.type, DialectType) or self.function.name == "emitc.func"

    @property
    def may_return_values(self) -> bool:
        """Kernels and the like must not."""
        if self.model and self.program.mentions(self.model):
            return True
        is_plain = self.function.name in ("func.func", "llvm.func")
        return is_plain and all(each.name == "builtin.module" for each in self.function.ancestors())

    def edits(
        self, dropped: Collection[Argument], added: Sequence[Typed], results: Sequence[str] | None
    ) -> list[TextEdit]:
        """With no results, those stay. The edits lie in the function's own text, or in the label of its entry."""
        raise NotImplementedError

    def return_text(self, values: Sequence[Typed]) -> str:
        assert self.model is not None
        form, (start, _) = self.model.form, self.program.view.span(self.model)
        names, types = ", ".join(each.name for each in values), ", ".join(each.type for each in values)
        location = f" loc({form.location})" if form.location else ""
        if form.generic:
            return f"{quoted(form.name)}({names}) : ({types}) -> (){location}"
        name = self.program.text[start + form.name_start : start + form.name_end]
        return f"{name} {names} : {types}{location}" if values else name + location

    def _argument_list(self, old: Bracketed | None, dropped: Collection[Argument], added: Sequence[Typed]) -> str:
        items = zip(old.items if old else (), self.entry.arguments, strict=False)
        kept = [self.program.text[slice(*span)] for span, argument in items if argument not in dropped]
        return f"({', '.join([*kept, *(f'{name}: {type}' for name, type in added)])})"


class _Custom(Signature):
    """`@name(%argument: type, ...) -> results`"""

    def __init__(self, program: Program, function: Op, arguments: Bracketed, end: int) -> None:
        super().__init__(program, function)
        self._arguments, self._end = arguments, end

    def edits(
        self, dropped: Collection[Argument], added: Sequence[Typed], results: Sequence[str] | None
    ) -> list[TextEdit]:
        old, found = self._arguments, []
        if dropped or added:
            found.append(TextEdit(old.start, old.end, self._argument_list(old, dropped, added)))
        if results is not None:
            found.append(TextEdit(old.end, self._end, f" -> {_result_list(results)}" if results else ""))
        return found


class _Generic(Signature):
    """`function_type`, the lists of attributes, and the label of the entry block."""

    def edits(
        self, dropped: Collection[Argument], added: Sequence[Typed], results: Sequence[str] | None
    ) -> list[TextEdit]:
        if not dropped and not added and results is None:
            return []
        arguments, found = self.entry.arguments, [self._label(dropped, added)]
        inputs = [each.type.text for each in arguments if each.type and each not in dropped]
        for start, end, value, key in written_parts(self.program.view, self.function):
            if key == "function_type":
                found.append(TextEdit(start, end, self._type_text([*inputs, *(each.type for each in added)], results)))
            elif key == "arg_attrs" and isinstance(value, ArrayAttr):
                kept = [each.text for each, of in zip(value.elements, arguments, strict=False) if of not in dropped]
                found.append(TextEdit(start, end, f"[{', '.join(kept + ['{}'] * len(added))}]"))
            elif key == "res_attrs" and results is not None:
                found.append(TextEdit(start, end, f"[{', '.join(['{}'] * len(results))}]"))
        return found

    def _type_text(self, inputs: Sequence[str], results: Sequence[str] | None) -> str:
        if isinstance(self.type, FunctionType):
            old = [each.text for each in self.type.results]
            return f"({', '.join(inputs)}) -> {_result_list(old if results is None else results)}"
        if results is None:
            results = [each.text for each in self.model.form.operand_types if each] if self.model else []
        return f"!llvm.func<{results[0] if results else 'void'} ({', '.join(inputs)})>"

    def _label(self, dropped: Collection[Argument], added: Sequence[Typed]) -> TextEdit:
        label, region, text = self.entry.label, self.entry.region, self.program.text
        if label is None:
            start = self.program.view.span(self.function)[0] + region.start + 1
            name = "^entry" if block_named(region, "^bb0") else "^bb0"
            return TextEdit(
                start,
                start,
                f"\n{' ' * region.setting.indent}{name}{self._argument_list(None, (), added)}:" * bool(added),
            )
        start, end = self.program.view.span(label)
        old = bracketed(text, text.index("(", start), end) if self.entry.arguments else None
        return TextEdit(start, end, f"{label.name}{self._argument_list(old, dropped, added).removesuffix('()')}:")


def signature_of(program: Program, function: Op) -> Signature | None:
    """None if it is not written as MLIR's functions are."""
    if function.form.broken:
        return None
    if not function.form.generic:
        return _custom_signature(program, function)
    found = _Generic(program, function)
    if isinstance(found.type, FunctionType):
        return found if len(found.type.inputs) == len(found.entry.arguments) else None
    is_llvm = isinstance(found.type, DialectType) and found.type.name == "llvm.func" and "..." not in found.type.body
    return found if is_llvm and found.model else None


def _custom_signature(program: Program, function: Op) -> Signature | None:
    assert function.form.symbol is not None
    (start, limit), entry, p = program.own_spans(function)[0], function.regions[0].blocks[0], parser_of(program.view)
    p.advance(start + function.place(function.form.symbol.end))
    arguments = bracketed(p.text, p.pos, limit) if p.at("(") and not entry.label else None
    if arguments is None:
        return None
    names = [match and match[0] for match in (VALUE_NAME.match(p.text, first) for first, _ in arguments.items)]
    if names != [each.name for each in entry.arguments[: len(names)]]:
        return None
    p.advance(arguments.end)
    try:
        if p.accept("->"):
            results = bracketed(p.text, p.pos, limit) if p.at("(") else None
            p.advance(results.end) if results else p.type()
    except (ParseError, Unsupported):
        return None
    return _Custom(program, function, arguments, p.end)


def is_return(terminator: Op) -> bool:
    return not terminator.form.successors and terminator.name.endswith(("return", "yield"))


def _result_list(results: Sequence[str]) -> str:
    return results[0] if len(results) == 1 and not results[0].startswith("(") else f"({', '.join(results)})"

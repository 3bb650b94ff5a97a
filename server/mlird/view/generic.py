"""Prints ops in the generic form, with the user's own names. Where that form can't be known, it refuses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

from mlird.ir import types
from mlird.ir.attributes import DictionaryAttr, quoted
from mlird.ir.form import Form, Kind, Unknown, known
from mlird.ir.registry import Registry
from mlird.ir.tree import Block, Op, Region
from mlird.sema.accounts import Account
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import block_named, value_named
from mlird.sema.rules import UNNAMED_RESULTS
from mlird.skeleton.patterns import ALIAS_NAME
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal, Severity
from mlird.view.attributes import split_attributes, unknown_attribute
from mlird.view.implied import FRESH_NAME
from mlird.view.operations import View, Viewer

_INDENT = "  "


def print_generic(
    text: str,
    registry: Registry,
    *,
    debuginfo: bool = False,
    path: str = "-",
    consult: Callable[[MlirAnalysis], None] | None = None,
) -> str:
    """`consult` gets the analysis of a text with no error, and may add a compiler's accounts to it."""
    analysis = MlirAnalysis(Buffer(text), registry, verbatim=True)
    analysis.refresh()
    for fault in analysis.diagnostics():
        if fault.severity is Severity.ERROR:
            raise Refusal(fault.message, fault.start, fault.end)
    if consult:
        consult(analysis)
    viewer, trees = Viewer(registry), [tree for tree in analysis.trees if tree.ops] or analysis.trees[:1]
    views = (View(tree, analysis.text_of(tree.chunk), viewer, account_of=analysis.account_of) for tree in trees)
    return "\n// -----\n".join(_Printer(analysis.buffer, view, path if debuginfo else None).text() for view in views)


def generic_line(op: Op, account: Account | None = None) -> str:
    """The op on one line, with `{...}` for each region. Raises `Refusal` if its generic form is not known."""
    form, bodies = (account.form, account.bodies) if account else (op.form, op.regions)
    before, after = _fixed_parts(op, form)
    regions = f" ({', '.join('{...}' for _ in bodies)})" if bodies else ""
    return _head(form, form.names if account else op.names) + before + regions + after


def _refuse(op: Op, reason: str) -> Refusal:
    return Refusal(f"can't give the generic form of '{op.name}': {reason}", *op.span())


def _fixed_parts(op: Op, form: Form) -> tuple[str, str]:
    """What stands before and after the regions, in every op of the form."""
    if not form.certain:
        raise _refuse(op, "its custom syntax is not known")
    if form.has_unread_clause:
        raise _refuse(op, "it has a clause that mlird does not know")
    try:
        signature = types.function(known(form.operand_types), known(form.result_types))
    except Unknown:
        raise _refuse(op, "the type of an operand or a result is not known") from None
    if name := unknown_attribute(form):
        raise _refuse(op, f"the value of '{name}' is not known")
    properties, attributes = split_attributes(form)
    dictionary = f" {DictionaryAttr(attributes).text}" if attributes else ""
    return "" if properties is None else f" <{properties.text}>", f"{dictionary} : {signature.text}"


def _head(form: Form, names: Sequence[str]) -> str:
    results = [name + f":{many}" * (many > 1) for name, many in zip(names, form.result_counts, strict=False)]
    numbers = form.numbers or {}
    operands = [names[slot] + (f"#{numbers[slot]}" if slot in numbers else "") for slot in form.operands]
    head = f"{', '.join(results)}{' = ' * bool(results)}{quoted(form.name)}({', '.join(operands)})"
    return f"{head}[{', '.join([names[slot] for slot in form.successors])}]" if form.successors else head


class _Printer:
    def __init__(self, buffer: Buffer, view: View, path: str | None) -> None:
        """With a path, it prints locations."""
        self.buffer, self.view, self.path = buffer, view, path
        self.lines: list[str] = []
        self._fresh_names = (name for number in count() if (name := f"{FRESH_NAME}_{number}") not in view.text)
        self._renamed: dict[str, str] = {}
        self._parts: dict[Form, tuple[str, str]] = {}

    def text(self) -> str:
        self._op(self.view.module, "", self.view.module)
        metadata = [self._source(op) for op in self.view.tree.ops if op.form.kind is Kind.METADATA]
        return "\n".join([*self._aliases_in_use(), *self.lines, *metadata, ""])

    def _source(self, op: Op) -> str:
        return self.view.text[slice(*self.view.span(op))].replace("\r\n", "\n")

    def _aliases_in_use(self) -> list[str]:
        """Those of locations, and those too long to expand."""
        aliases = self.view.tree.aliases
        pending, needed = ["\n".join(self.lines)] if aliases else [], dict[str, str]()
        while pending:
            for name in ALIAS_NAME.findall(pending.pop()):
                if name in aliases and name not in needed:
                    needed[name] = self._source(aliases[name].op)
                    pending.append(needed[name])
        return [needed[name] for name in aliases if name in needed]

    def _location(self, own: str | None, op: Op, slot: int | None = None) -> str:
        if self.path is None:
            return ""
        line, column = self.buffer.position(op.span(slot)[0]) if op.block else (-1, -1)
        return f" loc({own or f'{quoted(self.path)}:{line + 1}:{column + 1}'})"

    def _op(self, op: Op, indent: str, written: Op, results: str = "") -> None:
        """`written` is the op itself, or the one whose text implies it."""
        form, regions, renamed = self.view.form(op), self.view.regions(op), self._renamed
        parts = self._parts.get(key := form.original or form)
        if parts is None:
            parts = self._parts[key] = _fixed_parts(op, form)
        names = self.view.names(op)
        head = results + _head(form, [renamed.get(name, name) for name in names] if renamed else names) + parts[0]
        for index, region in enumerate(regions):
            self.lines.append(f"{indent}}}, {{" if index else f"{indent}{head} ({{")
            self._renamed = renamed | {name: next(self._fresh_names) for name in _hiding_names(region)}
            for block in region.blocks:
                self._block(block, indent, written)
            self._renamed = renamed
        if op in self.view.incomplete:
            raise _refuse(op, "what its custom syntax leaves out is not known")
        place = self._location(written.form.location, written)
        self.lines.append(f"{indent}{'})' if regions else head}{parts[1]}{place}")

    def _block(self, block: Block, indent: str, written: Op) -> None:
        ops, inner = self.view.ops(block), indent + _INDENT
        if block.label or block.arguments or not ops:
            self.lines.append(indent + self._label(block, written))
        unnamed = ops[-2] if len(ops) > 1 and not ops[-1].width and UNNAMED_RESULTS in ops[-1].names else None
        for op in ops:
            results = f"{UNNAMED_RESULTS}:{len(op.form.result_types)} = " if op is unnamed else ""
            self._op(op, inner, op if op.width else written, results)

    def _label(self, block: Block, written: Op) -> str:
        region = block.region
        free = (name for number in count() if block_named(region, name := f"^bb{number}") is None)
        arguments = []
        for argument in block.arguments:
            if argument.type is None or isinstance(argument.type, types.UnknownType):
                raise _refuse(region.op, "what its custom syntax leaves out is not known")
            name, holder = self._renamed.get(argument.name, argument.name), argument.holder
            if holder.width:
                place = self._location(argument.location, holder, argument.slot)
            else:
                place = self._location(written.form.location, written)
            arguments.append(f"{name}: {argument.type.text}{place}")
        label = block.label.name if block.label else next(free)
        return f"{label}({', '.join(arguments)}):" if arguments else f"{label}:"


def _hiding_names(region: Region) -> list[str]:
    """Custom syntax may use the name of an outer value anew in its region, which the generic form can't do."""
    op = region.op
    if op.form.generic or not any(holder.block and holder.block.region.values for holder in (op, *op.ancestors())):
        return []
    is_isolated = op.form.has_trait("IsIsolatedFromAbove") and region.width
    inside = [each for inner in op.walk() for each in inner.regions] if is_isolated else [region]
    names = dict.fromkeys(name for each in inside for name in each.values)
    return [name for name in names if (outer := value_named(op, name)) and outer.holder.offset < op.offset]

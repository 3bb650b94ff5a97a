"""Prints ops in the generic form, with the user's own names. Where that form can't be known, it refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from mlird.ir import types
from mlird.ir.attributes import Attribute, DenseArrayAttr, DialectAttr, DictionaryAttr, UnknownAttr, quoted
from mlird.ir.definitions import OpDef, Spelling
from mlird.ir.form import Form, Kind, Unknown, known
from mlird.ir.formats import OptionalGroup, Variable
from mlird.ir.registry import Registry
from mlird.ir.tree import Block, Op, Region, Unit, real_ops
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import block_named, value_named
from mlird.sema.rules import IMPLIED_HOLDER, IMPLIED_REGION, IMPLIED_TERMINATOR
from mlird.skeleton.patterns import SUFFIX_ID
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal, Severity

UNNAMED_RESULTS = "%implied.results"
"""Names the results of the op before an implied terminator that has a hook, where the text leaves them unnamed."""

_ALIAS = re.compile(rf"[#!]{SUFFIX_ID}")
_INDENT = "  "


def print_generic(text: str, registry: Registry, *, debuginfo: bool = False, path: str = "-") -> str:
    analysis = MlirAnalysis(Buffer(text), registry, verbatim=True)
    analysis.refresh()
    for fault in analysis.diagnostics():
        if fault.severity is Severity.ERROR:
            raise Refusal(fault.message, fault.start, fault.end)
    units = [unit for unit in analysis.units if unit.ops] or analysis.units[:1]
    return "\n// -----\n".join(_Printer(analysis.buffer, unit, path if debuginfo else None).text() for unit in units)


def generic_line(op: Op) -> str:
    """The op on one line, with `{...}` for each region. Raises `Refusal` if its generic form is not known."""
    head, tail = _head_and_tail(op, op.names)
    return head + (f" ({', '.join('{...}' for _ in op.regions)})" if op.regions else "") + tail


def _refuse(op: Op, reason: str) -> Refusal:
    return Refusal(f"can't give the generic form of '{op.name}': {reason}", *op.span())


def _head_and_tail(op: Op, names: Sequence[str], with_operands: bool = True) -> tuple[str, str]:
    """What stands before and after the regions."""
    form = op.form
    if not form.certain:
        raise _refuse(op, "its custom syntax is not known")
    if form.has_unread_clause:
        raise _refuse(op, "it has a clause that mlird does not know")
    try:
        signature = types.function(known(form.operand_types) if with_operands else [], known(form.result_types))
    except Unknown:
        raise _refuse(op, "the type of an operand or a result is not known") from None
    results = [name + f":{many}" * (many > 1) for name, many in zip(names, form.result_counts, strict=False)]
    operands = _operands(form, names) if with_operands else []
    head = f"{', '.join(results)}{' = ' * bool(results)}{quoted(form.name)}({', '.join(operands)})"
    if form.successors:
        head += f"[{', '.join(op.successors)}]"
    properties, attributes = _split_attributes(form)
    for name, value in form.attributes.items():
        if isinstance(value, UnknownAttr) and not (value.type or _ALIAS.fullmatch(value.spelling)):
            raise _refuse(op, f"the value of '{name}' is not known")
    if properties is not None:
        head += f" <{properties.text}>"
    return head, f"{f' {DictionaryAttr(attributes).text}' if attributes else ''} : {signature.text}"


def _operands(form: Form, names: Sequence[str]) -> list[str]:
    numbers = form.numbers or {}
    return [names[slot] + (f"#{numbers[slot]}" if slot in numbers else "") for slot in form.operands]


def _split_attributes(form: Form) -> tuple[Attribute | None, dict[str, Attribute]]:
    definition, attributes = form.definition, dict(form.attributes)
    written = form.properties.entries if isinstance(form.properties, DictionaryAttr) else {}
    if definition is None or (form.properties is not None and not written):
        return form.properties, {key: value for key, value in attributes.items() if written.get(key) is not value}
    own = {key: attributes.pop(key) for key in list(attributes) if key in written or _is_inherent(form, key)}
    for kind, bounds in (("operand", form.operand_bounds), ("result", form.result_bounds)):
        if f"AttrSized{kind.title()}Segments" in definition.traits and bounds is not None:
            attributes.pop(f"{kind}SegmentSizes", None)
            attributes.pop(f"{kind}_segment_sizes", None)
            own[f"{kind}SegmentSizes"] = DenseArrayAttr(types.I32, [end - start for start, end in pairwise(bounds)])
    return DictionaryAttr(own) if own else None, attributes


def _is_inherent(form: Form, name: str) -> bool:
    """An entry of the attribute dictionary does not set a native property, even one of its own name."""
    field = form.definition.fields.get(name) if form.definition else None
    if field is None or not field.is_property:
        return field is not None
    # Custom syntax stores an enum as an integer.
    return not form.generic and not (field.spelling is Spelling.ENUM and isinstance(form.attributes[name], DialectAttr))


class _Printer:
    def __init__(self, buffer: Buffer, unit: Unit, path: str | None) -> None:
        """With a path, it prints locations."""
        self.buffer, self.unit, self.path = buffer, unit, path
        self.lines: list[str] = []
        taken = {name for op in unit.root.walk() for name in op.names}
        self._fresh_names = (name for number in count() if (name := f"%implied{number}") not in taken)
        self._renamed: dict[str, str] = {}

    def text(self) -> str:
        ops = real_ops(self.unit.ops)
        if len(ops) == 1 and ops[0].name == "builtin.module":
            self._op(ops[0], "")
        else:
            self.lines.append('"builtin.module"() ({' + "\n^bb0:" * (not ops))
            for op in ops:
                self._op(op, _INDENT)
            place = "" if self.path is None else f" loc({quoted(self.path)}:0:0)"
            self.lines.append(f"}}) : () -> (){place}")
        metadata = [self._source(op) for op in self.unit.ops if op.form.kind is Kind.METADATA]
        return "\n".join([*self._aliases_in_use(), *self.lines, *metadata, ""])

    def _source(self, op: Op) -> str:
        return self.buffer.slice(op.offset, op.offset + op.width).replace("\r\n", "\n")

    def _aliases_in_use(self) -> list[str]:
        """Those of locations, and those too long to expand."""
        aliases = self.unit.aliases
        pending, needed = list(self.lines) if aliases else [], dict[str, str]()
        while pending:
            for name in _ALIAS.findall(pending.pop()):
                if name in aliases and name not in needed:
                    needed[name] = self._source(aliases[name].op)
                    pending.append(needed[name])
        return [needed[name] for name in aliases if name in needed]

    def _location(self, own: str | None, offset: int) -> str:
        if self.path is None:
            return ""
        line, column = self.buffer.position(offset)
        return f" loc({own or f'{quoted(self.path)}:{line + 1}:{column + 1}'})"

    def _op(self, op: Op, indent: str, results: str = "") -> None:
        form, names = op.form, [self._renamed.get(name, name) for name in op.names]
        holder = form.definition.hooks.one(IMPLIED_HOLDER) if form.definition and not form.generic else None
        head, tail = _head_and_tail(op, names, with_operands=not holder)
        head, place = results + head, self._location(form.location, op.span()[0])
        if not op.regions:
            self.lines.append(indent + head + tail + place)
            return
        self._regions(head, op.regions[:1] if holder else op.regions, indent)
        if holder:
            inner, held = indent + _INDENT, op.regions[1:]
            inner_head = f"{quoted(holder)}({', '.join(_operands(form, names))})"
            self.lines.append(f"{indent}}}, {{")
            self._regions(inner_head, held, inner)
            signature = types.function(known(form.operand_types), [])
            self.lines.append(f"{inner}{'})' if held else inner_head} : {signature.text}{place}")
        self.lines.append(f"{indent}}}){tail}{place}")

    def _regions(self, head: str, regions: Sequence[Region], indent: str) -> None:
        """Leaves the last one open."""
        for index, region in enumerate(regions):
            self.lines.append(f"{indent}}}, {{" if index else f"{indent}{head} ({{")
            outside = self._renamed
            self._renamed = outside | {name: next(self._fresh_names) for name in _hiding_names(region)}
            try:
                self._region(region, indent)
            except Unknown:
                raise _refuse(region.op, "what its custom syntax leaves out is not known") from None
            self._renamed = outside

    def _region(self, region: Region, indent: str) -> None:
        op, blocks = region.op, region.blocks
        definition = None if op.form.generic else op.form.definition
        if definition and not region.width and (implied := definition.hooks.one(IMPLIED_REGION)):
            lines = implied(op, self._fresh_names.__next__)
            self.lines += [indent + _INDENT * (line[0] != "^") + line for line in lines]
        elif definition and region.width and not blocks and _has_a_block(definition, op.regions.index(region)):
            blocks = [Block(region)]
        for block in blocks:
            ending = list(self._implied_terminator(block)) if definition and block is blocks[-1] else []
            if block.label or block.arguments or not (block.ops or ending):
                self.lines.append(indent + self._label(block))
            for inner in block.ops:
                form, named = inner.form, ""
                if inner is block.ops[-1] and not form.result_counts and UNNAMED_RESULTS in "".join(ending):
                    named = f"{UNNAMED_RESULTS}:{len(form.result_types)} = "
                self._op(inner, indent + _INDENT, named)
            self.lines += [indent + _INDENT + line for line in ending]

    def _implied_terminator(self, block: Block) -> Iterator[str]:
        op, last = block.region.op, block.ops[-1].form if block.ops else None
        definition = op.form.definition
        if (
            definition is None
            or (name := definition.implicit_terminator) is None
            or (last and last.has_trait("Terminator"))
        ):
            return
        if not name:
            raise Unknown
        implied = definition.hooks.one(IMPLIED_TERMINATOR)
        *lines, final = implied(op) if implied else [_bare(name)]
        yield from lines
        yield final + self._location(op.form.location, op.span()[0])

    def _label(self, block: Block) -> str:
        region = block.region
        free = (name for number in count() if block_named(region, name := f"^bb{number}") is None)
        arguments = []
        for argument in block.arguments:
            name = self._renamed.get(argument.name, argument.name)
            place = self._location(argument.location, argument.holder.span(argument.slot)[0])
            arguments.append(f"{name}: {known([argument.type])[0].text}{place}")
        label = block.label.name if block.label else next(free)
        return f"{label}({', '.join(arguments)}):" if arguments else f"{label}:"


def _hiding_names(region: Region) -> list[str]:
    """Custom syntax may use the name of an outer value anew in its region, which the generic form can't do."""
    op = region.op
    if op.form.generic or not any(holder.block and holder.block.region.values for holder in (op, *op.ancestors())):
        return []
    inside = (
        [each for inner in op.walk() for each in inner.regions]
        if op.form.has_trait("IsIsolatedFromAbove")
        else [region]
    )
    names = dict.fromkeys(name for each in inside for name in each.values)
    return [name for name in names if (outer := value_named(op, name)) and outer.holder.offset < op.offset]


def _has_a_block(definition: OpDef, region: int) -> bool:
    """Whether custom syntax makes a block for a region that is written `{}`."""
    declared = definition.regions[region : region + 1]
    optional = [each.present[0] for each in definition.format or () if isinstance(each, OptionalGroup)]
    if any(Variable(each.name) in optional for each in declared):
        return False  # An empty region counts as absent there.
    return "SingleBlock" in definition.traits or any(each.min_blocks for each in declared)


def _bare(name: str) -> str:
    return f"{quoted(name)}() : () -> ()"

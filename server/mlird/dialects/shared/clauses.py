"""Parts that clause-like syntax is made of."""

from __future__ import annotations

from mlird.ir.attributes import FALSE, TRUE, UNIT, ArrayAttr, Attribute, DenseArrayAttr, StringAttr
from mlird.ir.types import I32, I64
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted


def append_typed_operand(p: OpParser, group: str) -> None:
    """`%value : type`, as one more operand of the group."""
    use = p.operand()
    p.add(group, [*p.uses.get(group, ()), use], [*p.typed.get(group, ()), p.colon_type()])


def read_named_operands(p: OpParser, group: str, names: str) -> None:
    """`{"name" = %value, ...}`, if it is there. Stores the array of names even if it is not."""
    keys: list[Attribute] = []

    def entry() -> int:
        keys.append(p.attribute() if p.at("#") else StringAttr(p.string()))
        p.expect("=")
        return p.operand()

    if p.accept("{"):
        p.add(group, p.separated(entry))
        p.expect("}")
    p.attributes[names] = ArrayAttr(keys)


def read_values_per_variable(p: OpParser, variables: int) -> list[int]:
    """The bounds or steps of a nest of loops."""
    start, uses = p.pos, p.operands()
    if len(uses) != variables:
        p.fail(f"expected {counted(variables, 'value')}, one for each loop variable, but found {len(uses)}", start)
    return uses


def read_prefetch_hints(p: OpParser) -> None:
    """`, read|write, locality<number>, data|instr`"""
    p.expect(",")
    p.attributes["isWrite"] = TRUE if p.keyword(("read", "write")) == "write" else FALSE
    for token in (",", "locality", "<"):
        p.expect(token)
    p.attributes["localityHint"] = p.attribute(I32)
    p.expect(">")
    p.expect(",")
    p.attributes["isDataCache"] = TRUE if p.keyword(("data", "instr")) == "data" else FALSE


def read_flag(p: OpParser, keyword: str, attribute: str) -> None:
    if p.accept(keyword):
        p.attributes[attribute] = UNIT


def read_case_regions(p: OpParser, cases: str, regions: str) -> None:
    """`(case number { body })*`"""
    numbers = []
    while p.accept("case"):
        numbers.append(p.integer())
        p.region(regions)
    p.attributes[cases] = DenseArrayAttr(I64, numbers)

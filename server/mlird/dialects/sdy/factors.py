"""Sharding rules, which write each dimension of an op's operands and results as a product of shared factors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Final, NamedTuple, TypeAlias

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.attributes import filled, reader_of
from mlird.dialects.sdy.faults import Fault, held_as, raising, require
from mlird.dialects.shared.matching import Types
from mlird.ir.form import Unknown
from mlird.ir.types import DialectType, ShapedType, UnknownType
from mlird.sema.annotations import Annotation
from mlird.sema.context import Context
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported
from mlird.text.plurals import counted
from mlird.text.regex import regex
from mlird.text.spelling import nearest

hooks = Hooks()

_Mapping: TypeAlias = Sequence[Sequence[int]]
"""The factors of each dimension of one tensor."""

_LETTERS: Final = "ijklmnopqrstuvwxyz"
_FACTOR: Final = regex(r"z_([1-9][0-9]{0,17})(?![0-9])|[i-z]")
_EXCLUSIVE_KINDS: Final = ("reduction", "need_replication", "permutation")
_KINDS: Final = (*_EXCLUSIVE_KINDS, "blocked_propagation")


class _Rule(NamedTuple):
    operands: Sequence[_Mapping]
    results: Sequence[_Mapping]
    sizes: Sequence[int]
    kinds: dict[str, list[int]]


def _name(factor: int) -> str:
    return _LETTERS[factor] if factor < len(_LETTERS) else f"z_{factor - len(_LETTERS) + 1}"


@reader_of(hooks, "dim_mapping")
def factors(p: DialectParser) -> list[int]:
    """`ij`, or nothing."""
    word = p.peek_keyword()
    found = list(_FACTOR.finditer(word))
    if "".join(each[0] for each in found) != word:
        p.expected("factors, which are named 'i' to 'z' and then 'z_1', 'z_2' and so on")
    if word:
        p.keyword()
    return [len(_LETTERS) - 1 + int(each[1]) if each[1] else _LETTERS.index(each[0]) for each in found]


@reader_of(hooks, "tensor_mapping")
def mapping(p: DialectParser) -> _Mapping:
    return p.bracketed("[", lambda: factors(p))


def _one_factor(p: DialectParser) -> int:
    if not p.peek_keyword():
        p.expected("a factor, such as 'i'")
    return factors(p)[0]


@reader_of(hooks, "op_sharding_rule")
def rule(p: DialectParser) -> _Rule:
    """`<([i, k], [k, j])->([i, j]) {i=8, j=8, k=4} reduction={k}, custom>`"""
    sizes: list[int] = []

    def size() -> None:
        p.keyword([_name(len(sizes))])
        p.expect("=")
        sizes.append(p.integer())

    p.expect("<")
    operands = filled(p, "(", lambda: mapping(p), "operand")
    p.expect("->")
    results = filled(p, "(", lambda: mapping(p), "result")
    if p.at("{"):
        p.bracketed("{", size)
    kinds: dict[str, list[int]] = {kind: [] for kind in _KINDS}
    for kind in _KINDS:
        if p.accept(kind):
            p.expect("=")
            kinds[kind] = p.bracketed("{", lambda: _one_factor(p)) if p.at("{") else []
    # Versions have added kinds of factor.
    if (word := p.peek_keyword()) and not nearest(word, (*_KINDS, "custom"), 2) and word not in (*_KINDS, "custom"):
        raise Unsupported
    if p.accept(","):
        p.expect("custom")
    p.expect(">")
    return _Rule(operands, results, sizes, kinds)


def _check_mappings(mappings: Sequence[_Mapping], subjects: Types, sizes: Sequence[int], noun: str) -> set[int]:
    """Gives the factors that they use."""
    wanted = f"its sharding rule to map {counted(len(subjects), noun)}"
    require(len(mappings) == len(subjects), f"expects {wanted}, but it maps {len(mappings)}")
    used: set[int] = set()
    for index, (dimensions, subject) in enumerate(zip(mappings, subjects, strict=True)):
        what = f"{noun} #{index}"
        if subject is None or isinstance(subject, UnknownType | DialectType):
            raise Unknown
        if not isinstance(subject, ShapedType) or subject.shape is None or not subject.is_static:
            raise Fault(f"can't have a sharding rule, since {what} has no static shape: it is {subject}")
        wanted = f"its sharding rule to give {what} {counted(len(subject.shape), 'dimension')}, like {subject}"
        require(len(dimensions) == len(subject.shape), f"expects {wanted}, but it gives {len(dimensions)}")
        own: set[int] = set()
        for product in dimensions:
            require(product, f"expects its sharding rule to give each dimension of {what} a factor")
            for factor in product:
                lead = f"has the factor '{_name(factor)}' in {what}"
                require(factor < len(sizes), f"{lead}, but its sharding rule gives that no size")
                require(factor not in own, f"{lead} twice")
                require(sizes[factor] != 1 or len(product) == 1, f"{lead} beside others, but its size is 1")
                own.add(factor)
        used |= own
    return used


@hooks.annotation_rule("sdy.sharding_rule")
@raising
def rule_fits_op(annotation: Annotation, context: Context) -> None:
    form = annotation.op.form
    if annotation.part is not None or not form.certain:
        return
    operands, results, sizes, kinds = held_as(annotation.value, "op_sharding_rule", "'sdy.sharding_rule'")
    in_operands = _check_mappings(operands, form.operand_types, sizes, "operand")
    in_results = _check_mappings(results, form.result_types, sizes, "result")
    if unused := set(range(len(sizes))) - in_operands - in_results:
        raise Fault(f"has a size for the factor '{_name(min(unused))}', but no operand or result has that factor")
    for kind, listed in kinds.items():
        require(listed == sorted(set(listed)), f"expects the factors in '{kind}' in order, each once")
        if listed and listed[-1] >= len(sizes):
            raise Fault(f"has the factor '{_name(listed[-1])}' in '{kind}', but its sharding rule gives that no size")
    for one, other in combinations(_EXCLUSIVE_KINDS, 2):
        if both := set(kinds[one]) & set(kinds[other]):
            raise Fault(f"can't have the factor '{_name(min(both))}' in both '{one}' and '{other}'")
    if kept := in_results.intersection(kinds["reduction"]):
        raise Fault(f"reduces the factor '{_name(min(kept))}', so no result can have it")

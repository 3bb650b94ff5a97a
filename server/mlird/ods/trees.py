"""Builds predicate trees in a normal form, which keeps the catalog small and its descriptions short."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final

from mlird.ir.predicates import Tree
from mlird.ir.types import FLOAT_WIDTHS

SELF: Final = ["self"]
_STEPS = frozenset({
    "element", "element_or_self", "rank", "shape", "element_count", "type_of", "held_type", "parameter", "size",
    "value", "unsigned_value", "elements", "width", "encoding", "scalable", "at",
})  # fmt: skip


def all_of(children: Iterable[Tree]) -> Tree:
    return _joined("and", children)


def any_of(children: Iterable[Tree]) -> Tree:
    return _joined("or", children)


def negated(tree: Tree) -> Tree:
    if tree is None or isinstance(tree, bool):
        return None if tree is None else not tree
    if _is(tree, "of"):
        return ["of", tree[1], negated(tree[2])]
    return tree[1] if _is(tree, "not") else ["not", tree]


def about(subject: Tree, predicate: Tree) -> Tree:
    """The predicate, asked of another subject. A chain of accessors becomes one step after another."""
    if subject == SELF or predicate is None or isinstance(predicate, bool):
        return predicate
    if subject is None:
        return None
    if isinstance(subject, list) and subject[0] in _STEPS and subject[1] != SELF and all(map(is_constant, subject[2:])):
        return about(subject[1], ["of", [subject[0], SELF, *subject[2:]], predicate])
    return ["of", subject, predicate]


def applied(function: str, *arguments: Tree) -> Tree:
    return None if any(each is None for each in arguments) else [function, *arguments]


def compared(operator: str, left: Tree, right: Tree) -> Tree:
    if not is_constant(right) or _is(right, "type"):
        return applied(operator, left, right)
    return about(left, ["among", right] if operator == "==" else ["compare", operator, right])


def is_constant(tree: Tree) -> bool:
    return isinstance(tree, int) or _is(tree, "text") or (_is(tree, "list") and all(map(is_constant, tree[1:])))


def _is(tree: Tree, head: str) -> bool:
    return isinstance(tree, list) and tree[0] == head


def _joined(head: str, children: Iterable[Tree]) -> Tree:
    neutral = head == "and"
    kept: list[Any] = []
    for child in children:
        for each in child[1:] if _is(child, head) else [child]:
            if isinstance(each, bool):
                if each is not neutral:
                    return each
            elif each not in kept and not _merge(head, kept, each):
                kept.append(each)
    if neutral:
        kept = [each for each in kept if not any(other is not each and _implies(other, each) for other in kept)]
    else:
        kept = _factored(kept)
    return neutral if not kept else kept[0] if len(kept) == 1 else [head, *kept]


def _implies(strong: Tree, weak: Tree) -> bool:
    match strong, weak:
        case ["among", *options], ["compare", ">" | ">=" as operator, int(bound)]:
            return all(isinstance(each, int) and each >= bound + (operator == ">") for each in options)
        case _, ["or", *options] if strong in options:
            return True
        case ["is_type", text], ["or", *options]:
            return [
                "is",
                "FloatType" if text in FLOAT_WIDTHS else "IntegerType" if text[-1].isdigit() else "",
            ] in options
        case ["is_type", text], ["is", "FloatType"]:
            return text in FLOAT_WIDTHS
        case ["is", kind], ["has", "rank"]:
            return kind in ("RankedTensorType", "MemRefType", "VectorType")
    return False


def _factored(options: list[Any]) -> list[Any]:
    """Joins conjunctions that differ in one part: a vector of f32 or a vector of f64 is a vector of f32 or f64."""
    kept: list[Any] = []
    for fresh in options:
        for position, old in enumerate(kept):
            if _is(old, "and") and _is(fresh, "and") and len(old) == len(fresh):
                changed = [index for index, part in enumerate(old) if part != fresh[index]]
                if len(changed) == 1 and _is(joined := any_of([old[changed[0]], fresh[changed[0]]]), "of"):
                    kept[position] = [*old[: changed[0]], joined, *old[changed[0] + 1 :]]
                    break
        else:
            kept.append(fresh)
    return kept


def _merge(head: str, kept: list[Any], fresh: Tree) -> bool:
    """Folds it into an earlier child that speaks of the same subject."""
    for position, old in enumerate(kept):
        if _is(old, "of") and _is(fresh, "of") and old[1] == fresh[1]:
            kept[position] = ["of", old[1], _joined(head, [old[2], fresh[2]])]
            return True
        if head == "or" and _is(old, "among") and _is(fresh, "among"):
            kept[position] = old + [each for each in fresh[1:] if each not in old[1:]]
            return True
        if head == "and" and _is(old, "==") and _is(fresh, "==") and old[1:] == fresh[:0:-1]:
            return True
    return False

"""The ops that a wrong name may stand for, ranked by how well each would fit in its place."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from mlird.ir.definitions import OpDef
from mlird.ir.registry import Registry
from mlird.ir.tree import Op
from mlird.sema.conformance import check_form
from mlird.sema.trials import Trials
from mlird.text.spelling import edit_distance

_CORE_DIALECTS = ("arith", "math", "cf", "scf", "memref", "tensor", "func", "builtin", "affine", "vector")
_EXITS = ("return", "yield")
_LONGEST_SUFFIX = 2
_MOST_TRIED = 12


class Fit(IntEnum):
    VALID = 0
    READABLE = 1
    """The text follows its syntax, but its types don't suit it."""
    PLACED = 2
    """It may stand here."""
    MISPLACED = 3


def guess_ops(trials: Trials, start: int, end: int, known_guess: str | None = None) -> dict[str, Fit]:
    """For the op's name from `start` to `end`, the best first."""
    written, registry = trials.buffer.slice(start, end), trials.registry
    names = dict.fromkeys([*_candidates(registry, trials.op, written), *filter(None, [known_guess])])
    found = [each for name in names if name != trials.op.name and (each := registry.op(name))]
    fits = {each.name: _fit(trials, each, start, end) for each in found[:_MOST_TRIED]}
    return dict(sorted(fits.items(), key=lambda entry: entry[1]))


def _candidates(registry: Registry, op: Op, written: str) -> Iterator[str]:
    """Those of the ops around it come first."""
    dialect, _, mnemonic = written.partition(".") if "." in written else ("", "", written)
    around = [each.name.partition(".")[0] for each in op.ancestors() if each.block]
    if mnemonic in _EXITS and op.parent and op.parent.form.definition:
        yield op.parent.form.definition.implicit_terminator or ""
        yield from (f"{each}.{word}" for each in around[:1] for word in (mnemonic, *_EXITS))
    if op.form.definition and dialect:
        return
    if not dialect:
        yield from (f"{each}.{mnemonic}" for each in (*around, *_CORE_DIALECTS))
    if op.form.definition is None and (found := registry.dialect(dialect or "arith")):
        full = f"{found.name}.{mnemonic}"
        near = (name for name in found.ops if abs(len(name) - len(full)) <= _LONGEST_SUFFIX)
        # `arith.div` lacks the suffix that tells the kind of number.
        yield from (name for name in near if name.startswith(full) or (dialect and edit_distance(full, name, 1) == 1))


def _fit(trials: Trials, definition: OpDef, start: int, end: int) -> Fit:
    if not _may_stand_in(definition, trials.op.parent):
        return Fit.MISPLACED
    reading = trials.with_changes([(start, end, definition.name)])
    if reading.fault is not None or not reading.form.certain:
        return Fit.PLACED
    return Fit.READABLE if check_form(reading.form) else Fit.VALID


def _may_stand_in(definition: OpDef, parent: Op | None) -> bool:
    if parent is None or parent.block is None or parent.form.definition is None:
        return True
    if definition.parents:
        return parent.name in definition.parents
    ending = parent.form.definition.implicit_terminator
    return not ending or "Terminator" not in definition.traits or definition.name == ending

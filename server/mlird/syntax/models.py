"""Lines that differ only in their value names are parsed once: the first is the model of the others."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.form import MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Op, Setting
from mlird.syntax.aliases import AliasScope
from mlird.syntax.source import Source

_MOST_MODELS = 15_000


class Model:
    """It keeps no part of the tree that it was taken from."""

    __slots__ = ("aliases", "arguments", "form", "rest", "settings")

    def __init__(self, op: Op, rest: int) -> None:
        self.form = op.form
        self.rest = rest
        """How much of the line follows the op, or the `{` of its region."""
        self.settings: Sequence[Setting] = ()
        self.arguments: Sequence[Argument] = ()
        self.aliases: Sequence[tuple[str, object]] = ()
        """Those that the line names, with what they stood for."""
        if op.regions:
            self.settings = [region.setting for region in op.regions]
            self.arguments = [each.named(each.name) for block in op.regions[0].blocks[:1] for each in block.arguments]


class Library:
    """The models of all the units of a file that are read in one go."""

    def __init__(self, registry: Registry) -> None:
        self.source = Source(registry, AliasScope())
        self._models: dict[tuple[str | None, str], Model] = {}

    def find(self, dialect: str | None, line: str, aliases: AliasScope) -> Model | None:
        model = self._models.get((dialect, line))
        if model is not None:
            for name, value in model.aliases:
                if _value(aliases, name) != value:
                    return None
        return model

    def add(self, dialect: str | None, line: str, model: Model, aliases: AliasScope) -> None:
        if len(self._models) >= _MOST_MODELS:
            self._models.clear()
        marks = model.form.marks
        if not any(mark.kind is MarkKind.FAULT and mark.value.code == "undefined-alias" for mark in marks):
            model.aliases = [(mark.value, _value(aliases, mark.value)) for mark in marks if mark.kind is MarkKind.ALIAS]
            self._models[dialect, line] = model


def _value(aliases: AliasScope, name: str) -> object:
    alias = aliases.get(name)
    return alias and (alias.value, alias.weight)

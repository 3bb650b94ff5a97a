"""What the statements of one stretch of text share while it is read."""

from __future__ import annotations

from collections.abc import Callable

from mlird.ir.attributes import Attribute
from mlird.ir.definitions import OpDef
from mlird.ir.form import Finding
from mlird.ir.registry import Registry
from mlird.ir.types import Type
from mlird.syntax.aliases import AliasScope
from mlird.syntax.builtin_types import SCALARS
from mlird.syntax.phrases import Phrases


class Shared:
    def __init__(self, registry: Registry, aliases: AliasScope, verbatim: bool = False) -> None:
        self.registry = registry
        self.aliases = aliases
        self.verbatim = verbatim
        """For printing: long literals are copied after all, and unknown dialects' text is not tidied."""
        self.lookaheads: list[tuple[int, int]] = []
        """The start of each op that failed to parse, and how far the attempt had read."""
        # The rest only saves time and memory.
        self.no_attributes: dict[str, Attribute] = {}
        self.simple_types: dict[str, Type] = dict(SCALARS)
        self.phrases = Phrases()
        self.syntaxes: dict[str, tuple[OpDef, Callable[..., None]]] = {}
        self.missing_ops: dict[tuple[str, str, bool], Finding | None] = {}
        self.misspellings: dict[tuple[str, str], Finding | None] = {}

    def with_aliases(self, aliases: AliasScope) -> Shared:
        """For other text with the same registry. It keeps what saves time."""
        other = Shared(self.registry, aliases, self.verbatim)
        other.simple_types, other.phrases, other.syntaxes = self.simple_types, self.phrases, self.syntaxes
        other.missing_ops, other.misspellings = self.missing_ops, self.misspellings
        return other

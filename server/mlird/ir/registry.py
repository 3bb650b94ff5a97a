"""The dialects that apply to a file."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from mlird.ir.definitions import Dialect, OpDef, ParametricDef
from mlird.ir.glossary import Glossary


class Registry:
    """Loads each dialect when a file first names it."""

    def __init__(self, loaders: Mapping[str, Callable[[], Dialect]], glossary: Glossary | None = None) -> None:
        self.loaders = loaders
        self.glossary = glossary or Glossary()
        self._dialects: dict[str, Dialect] = {}
        self._ops: dict[str, OpDef] = {}

    def dialect(self, name: str) -> Dialect | None:
        found = self._dialects.get(name)
        if found is None and name in self.loaders:
            found = self._dialects[name] = self.loaders[name]()
        return found

    def loaded(self) -> list[Dialect]:
        """Those that some file has named, in the order of their names."""
        return [self._dialects[name] for name in sorted(self._dialects)]

    def op(self, name: str) -> OpDef | None:
        found = self._ops.get(name)
        if found is None and (dialect := self.dialect_of(name)) and (found := dialect.ops.get(name)):
            self._ops[name] = found
        return found

    def type(self, name: str) -> ParametricDef | None:
        dialect = self.dialect_of(name)
        return dialect.types.get(name) if dialect else None

    def attribute(self, name: str) -> ParametricDef | None:
        dialect = self.dialect_of(name)
        return dialect.attributes.get(name) if dialect else None

    def dialect_of(self, full_name: str) -> Dialect | None:
        return self.dialect(full_name.partition(".")[0])

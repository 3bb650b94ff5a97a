"""What the C++ class names in records stand for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mlird.ods.records import Record, Records


def dialect_name(record: Record) -> str:
    dialect = record.record("opDialect") or record.record("dialect")
    return dialect.text("name") if dialect else ""


def full_name(record: Record) -> str:
    """`dialect.mnemonic` of an op, type or attribute; empty for a type or attribute that has no mnemonic."""
    mnemonic = record.text("opName") if record.is_a("Op") else record.text("mnemonic")
    return f"{dialect_name(record)}.{mnemonic}" if mnemonic and dialect_name(record) else ""


def namespace(record: Record) -> str:
    dialect = record.record("opDialect") or record.record("dialect")
    return record.text("cppNamespace") or (dialect.text("cppNamespace") if dialect else "")


def last_part(cpp_name: str) -> str:
    return cpp_name.partition("<")[0].rpartition("::")[2].strip()


def all_traits(record: Record, field: str = "traits") -> list[Record]:
    """Its traits, with the members of lists and with what each one builds on."""
    found = []
    for trait in record.records(field):
        if trait.is_a("TraitList"):
            found += all_traits(trait)
        else:
            found += [trait, *all_traits(trait, "baseInterfaces"), *all_traits(trait, "dependentTraits")]
    return found


def trait_names(traits: Iterable[Record]) -> set[str]:
    names = {
        trait.text("cppInterfaceName") or last_part(trait.text("trait").removesuffix("::Trait")) for trait in traits
    }
    return names - {""}


class ClassTable:
    """Records by their C++ names, which a reference may give with any number of namespaces."""

    def __init__(self) -> None:
        self._by_last_part: dict[str, dict[tuple[str, ...], Record]] = defaultdict(dict)

    def add(self, cpp_name: str, record: Record) -> None:
        if parts := _parts(cpp_name):
            self._by_last_part[parts[-1]].setdefault(parts, record)

    def find(self, cpp_name: str, scope: str = "") -> Record | None:
        """Looks outwards from the namespace `scope`, as C++ does; failing that, takes the only class that fits."""
        parts = _parts(cpp_name)
        candidates = self._by_last_part.get(parts[-1], {}) if parts else {}
        outer = () if cpp_name.startswith(("::", "mlir::")) else _parts(scope)
        for depth in range(len(outer), -1, -1):
            if found := candidates.get(outer[:depth] + parts):
                return found
        fitting = [record for name, record in candidates.items() if name[-len(parts) :] == parts]
        # A bare name could as well be a class that is written in C++, which no record mentions.
        return fitting[0] if len(fitting) == 1 and len(parts) > 1 else None

    def below(self, cpp_name: str, scope: str) -> Record | None:
        """The only class of that name in a namespace within `scope`, which a `using` has presumably brought out."""
        outer = _parts(scope)
        found = [each for name, each in self._by_last_part.get(cpp_name, {}).items() if name[: len(outer)] == outer]
        return found[0] if outer and len(found) == 1 else None


def _parts(cpp_name: str) -> tuple[str, ...]:
    # Dialects outside `mlir` use that namespace, so it tells nothing apart.
    return tuple(part for each in cpp_name.split("::") if (part := each.strip()) and part != "mlir")


class Classes:
    def __init__(self, runs: Sequence[Records]) -> None:
        self.ops = ClassTable()
        self.definitions = ClassTable()
        """Of types and attributes."""
        self.enums = ClassTable()
        self.enum_attributes = ClassTable()
        """The subclasses of `IntegerAttr` that ODS makes for enums."""
        self.interfaces = ClassTable()
        self.derived: dict[str, list[Record]] = {}
        """The definitions that derive from each class written in C++, by the last part of its name."""
        seen: set[tuple[str, str]] = set()
        for run in runs:
            for kind in ("Op", "AttrOrTypeDef", "EnumInfo", "EnumAttrInfo", "TypeInterface", "AttrInterface"):
                for record in run.instances(kind):
                    key = (record.name, namespace(record))
                    if key not in seen or not record.given_name:
                        seen.add(key)
                        self._add(record)

    def _add(self, record: Record) -> None:
        scope = namespace(record)
        if record.is_a("Op"):
            prefix, _, rest = record.name.partition("_")
            self.ops.add(f"{scope}::{rest or prefix}", record)
        elif record.is_a("AttrOrTypeDef"):
            self.definitions.add(f"{scope}::{record.text('cppClassName')}", record)
            self.derived.setdefault(last_part(record.text("cppBaseClassName")), []).append(record)
        elif record.is_a("EnumInfo", "EnumAttrInfo"):
            self.enums.add(f"{scope}::{record.text('className')}", record)
            if record.number("genSpecializedAttr"):
                self.enum_attributes.add(f"{scope}::{record.text('specializedAttrClassName')}", record)
        else:
            self.interfaces.add(f"{scope}::{record.text('cppInterfaceName')}", record)

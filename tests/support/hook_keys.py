"""Finds the hooks of a dialect that would never run."""

from mlird.dialects.binding import TRAIT_HOMES
from mlird.ir.hooks import Subject


def check_keys(table, data):
    """Raises ValueError for a hook that would never run. `data` is the dialect's, from the catalog."""
    dialect, rows = data["name"], [*data["ops"].values(), *data["types"].values(), *data["attributes"].values()]
    traits = {trait for row in data["ops"].values() for trait in row.get("traits", ()) if trait not in TRAIT_HOMES}
    names = {
        Subject.OP: {"", *data["ops"], *traits, *(trait for trait, home in TRAIT_HOMES.items() if home == dialect)},
        Subject.TYPE: data["types"],
        Subject.ATTRIBUTE: data["attributes"],
        Subject.ANNOTATION: (),
        Subject.DIRECTIVE: {name for row in rows for name in _directives_in(row.get("format") or [])},
        Subject.DIALECT: {""},
    }
    for hook in table.hooks:
        kind, key = hook.kind, hook.key
        is_foreign = kind.subject is not Subject.DIRECTIVE and not key.startswith(f"{dialect}.")
        if key not in names[kind.subject] and (is_foreign or not hook.unlisted):
            raise ValueError(f"the {kind.name} for '{key}' names no {kind.subject.value} of the dialect '{dialect}'")
        if not kind.many and sum(each.kind is kind for each in table.of(kind.subject, key)) > 1:
            raise ValueError(f"'{key}' has more than one {kind.name}")


def _directives_in(tree):
    for part in tree:
        if isinstance(part, list):
            yield from part[1:2] if part[:1] == ["custom"] else _directives_in(part)

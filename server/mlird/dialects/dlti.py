"""The dlti dialect."""

from __future__ import annotations

from functools import partial

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import Attribute, DialectAttr, StringAttr, TypeAttr
from mlird.syntax.dialect_parser import DialectParser

hooks = Hooks()


def _key(p: DialectParser) -> Attribute:
    if not p.at('"') and not p.at_type():
        p.expected("a type or a string as the key")
    return StringAttr(p.string()) if p.at('"') else TypeAttr(p.type())


@hooks.attribute_syntax("dlti.dl_entry")
def entry(p: DialectParser) -> Attribute:
    """`<key, value>`"""
    p.expect("<")
    key = _key(p)
    p.expect(",")
    value = p.attribute()
    p.expect(">")
    return DialectAttr("dlti.dl_entry", f"<{key.text}, {value.text}>", {"key": key, "value": value})


def _entries(name: str, p: DialectParser) -> Attribute:
    """`<key = value, #dlti.dl_entry<...>, ...>`"""
    keys: set[str] = set()

    def item() -> str:
        start = p.pos
        if p.at("#"):
            found = p.attribute()
            text, key = found.text, (found.parameters or {}).get("key") if isinstance(found, DialectAttr) else None
        else:
            key = _key(p)
            p.expect("=")
            text = f"{key.text} = {p.attribute().text}"
        if isinstance(key, Attribute):
            if key.text in keys or key == StringAttr(""):
                p.fail(f"expected a key that is new and not empty, but found {key.text}", start)
            keys.add(key.text)
        return text

    return DialectAttr(name, f"<{', '.join(p.bracketed('<', item))}>")


for _name in ("dlti.dl_spec", "dlti.map", "dlti.target_device_spec", "dlti.target_system_spec"):
    hooks.attribute_syntax(_name)(partial(_entries, _name))

"""Encodes the outline. Editors ask for it whole after each edit, so this writes JSON text directly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from json.encoder import encode_basestring_ascii as quoted

from mlird.ide.results import OutlineSymbol
from mlird.lsp.convert import Converter
from mlird.lsp.protocol import EncodedJson

_RANGE = '{"start":{"line":%d,"character":%d},"end":{"line":%d,"character":%d}}'
_NESTED = f'{{"name":%s,"detail":%s,"kind":%d,"range":{_RANGE},"selectionRange":{_RANGE},"children":[%s]}}'
_FLAT = f'{{"name":%s,"kind":%d,"location":{{"uri":%s,"range":{_RANGE}}},"containerName":%s}}'


def encode_outline(symbols: Sequence[OutlineSymbol], converter: Converter) -> EncodedJson:
    items = _nested(symbols, converter) if converter.client.nested_outline else _flat(symbols, "", converter)
    return EncodedJson(f"[{','.join(items)}]")


def _nested(symbols: Sequence[OutlineSymbol], converter: Converter) -> Iterator[str]:
    # VS Code rejects a whole outline for one blank name, or one name outside its symbol.
    offsets = [(min(s.start, s.name_start), s.name_start, s.name_end, max(s.end, s.name_end)) for s in symbols]
    places = iter(converter.positions([offset for four in offsets for offset in four]))
    for symbol, start, name_start, name_end, end in zip(symbols, places, places, places, places, strict=True):
        children = ",".join(list(_nested(symbol.children, converter))) if symbol.children else ""
        name, detail = quoted(symbol.name.strip() or "…"), quoted(symbol.detail)
        yield _NESTED % (name, detail, symbol.kind, *start, *end, *name_start, *name_end, children)


def _flat(symbols: Sequence[OutlineSymbol], container: str, converter: Converter) -> Iterator[str]:
    places = iter(converter.positions([offset for symbol in symbols for offset in (symbol.start, symbol.end)]))
    uri = quoted(converter.uri)
    for symbol, start, end in zip(symbols, places, places, strict=True):
        yield _FLAT % (quoted(symbol.name), symbol.kind, uri, *start, *end, quoted(container))
        if symbol.children:
            yield from _flat(symbol.children, symbol.name, converter)

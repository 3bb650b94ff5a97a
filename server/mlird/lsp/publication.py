"""Encodes a document's diagnostics. They are sent whole at each keystroke, so this writes JSON text directly."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import lru_cache

from cattrs import Converter as Serializer
from lsprotocol import types

from mlird.lsp.convert import Converter
from mlird.lsp.protocol import EncodedJson
from mlird.text.limits import MAX_DIAGNOSTICS


def encode_publication(
    converter: Converter, version: int, serializer: Serializer, notices: Sequence[types.Diagnostic] = ()
) -> EncodedJson:
    diagnostics, fades = converter.document.diagnostics(), converter.client.fades
    positions = iter(converter.positions([offset for item in diagnostics for offset in (item.start, item.end)]))
    items = [
        json.dumps(serializer.unstructure(converter.diagnostic(item)))
        if item.related
        else f'{{"range":{{"start":{{"line":{line},"character":{column}}},'
        f'"end":{{"line":{end_line},"character":{end_column}}}}},'
        f"{_encoded_details(item.severity, item.code, item.message, item.faded and fades)}}}"
        for item, (line, column), (end_line, end_column) in zip(diagnostics, positions, positions, strict=True)
    ]
    items += [json.dumps(serializer.unstructure(each)) for each in notices]
    return EncodedJson(f'{{"uri":{json.dumps(converter.uri)},"version":{version},"diagnostics":[{",".join(items)}]}}')


@lru_cache(maxsize=2 * MAX_DIAGNOSTICS)
def _encoded_details(severity: int, code: str, message: str, is_faded: bool) -> str:
    """The part of a diagnostic that stays the same when it moves."""
    details = {"severity": severity, "code": code, "source": "mlird", "message": message}
    return json.dumps(
        details | {"tags": [types.DiagnosticTag.Unnecessary]} if is_faded else details, separators=(",", ":")
    )[1:-1]

"""Encodes a document's diagnostics. They are sent whole at each keystroke, so this writes JSON text directly."""

from __future__ import annotations

import json
from functools import lru_cache

from mlird.lsp.convert import Converter, diagnostic_details
from mlird.lsp.protocol import EncodedJson
from mlird.text.diagnostics import Severity
from mlird.text.limits import MAX_DIAGNOSTICS


def encode_publication(converter: Converter, version: int) -> EncodedJson:
    diagnostics = converter.document.diagnostics()
    positions = iter(converter.positions([offset for item in diagnostics for offset in (item.start, item.end)]))
    items = [
        json.dumps(converter.diagnostic(item))
        if item.related
        else f'{{"range":{{"start":{{"line":{line},"character":{column}}},'
        f'"end":{{"line":{end_line},"character":{end_column}}}}},'
        f"{_encoded_details(item.severity, item.code, item.message, item.faded)}}}"
        for item, (line, column), (end_line, end_column) in zip(diagnostics, positions, positions, strict=True)
    ]
    return EncodedJson(f'{{"uri":{json.dumps(converter.uri)},"version":{version},"diagnostics":[{",".join(items)}]}}')


@lru_cache(maxsize=2 * MAX_DIAGNOSTICS)
def _encoded_details(severity: Severity, code: str, message: str, faded: bool) -> str:
    return json.dumps(diagnostic_details(severity, code, message, faded), separators=(",", ":"))[1:-1]

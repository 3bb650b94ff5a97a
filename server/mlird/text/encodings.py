"""Names the cause when a file's bytes are not the UTF-8 that MLIR reads."""

from __future__ import annotations

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from mlird.text.regex import regex

HEAD_SIZE = 8192
BYTECODE_MAGIC = b"ML\xefR"
PACKERS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ": "xz", b"BZh": "bzip2", b"(\xb5/\xfd": "zstd"}
"""By the first bytes of their output."""

_NOT_TEXT = regex(r"[\x01-\x08\x7f\ufffd]")


def packer_of(head: bytes) -> str:
    return next((packer for magic, packer in PACKERS.items() if head.startswith(magic)), "")


def why_unreadable(head: bytes) -> str | None:
    """Of a file's first bytes. MLIR takes a NUL for a blank, and any bytes in a string or a comment."""
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or (len(head) > 8 and not any(head[1:64:2]) and all(head[:64:2])):
        return (
            "this file is in UTF-16, and MLIR is UTF-8. Save it as UTF-8; "
            "in PowerShell, write '2>&1 | Out-File -Encoding utf8 FILE' in place of '2> FILE'"
        )
    packer = packer_of(head)
    is_binary = _NOT_TEXT.search(head.decode(errors="replace")[:-1]) if b"\0" in head or packer else None
    if is_binary and packer:
        return f"this file is compressed. Unpack it first: '{packer} -dc FILE' prints its text"
    if is_binary:
        return "this is a binary file, not UTF-8 text"
    return None

"""Tells one version of a `.td` file from another."""

from __future__ import annotations

import os
from hashlib import sha256


def digest(text: bytes) -> str:
    return sha256(text).hexdigest()[:16]


def upstream_files(include: str) -> list[str]:
    """MLIR's own `.td` files in an include folder."""
    walk = os.walk(os.path.join(include, "mlir"))
    return sorted(os.path.join(folder, name) for folder, _, names in walk for name in names if name.endswith(".td"))

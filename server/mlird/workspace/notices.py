"""What mlird has to say about a project's set-up, rather than about a source file."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from mlird.text.diagnostics import Severity

CONFIG = "config"
TABLEGEN = "tablegen"
MISSING_TOOL = "missing-tool"
OPT_TOOL = "opt-tool"
OPT_TOOL_FAILED = "opt-tool-failed"


class Notice(NamedTuple):
    code: str
    message: str
    severity: Severity = Severity.WARNING
    path: Path | None = None
    line: int = 0
    column: int = 0
    """In code points. Both count from 0."""
    source_line: str = ""

"""Shows a stack of source locations in a hover."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from mlird.ide.markdown import escape_line, inline_code, shorten
from mlird.ide.results import Frame
from mlird.text.sources import source_line

_MOST_SHOWN = 10


def stack_text(frames: Sequence[Frame], find_file: Callable[[str], Path | None]) -> str:
    rows = [f"- {_row(each, find_file)}" for each in frames[:_MOST_SHOWN]]
    rows += [f"- and {len(frames) - _MOST_SHOWN} more"] * (len(frames) > _MOST_SHOWN)
    return "\n".join(["Comes from:", *rows]) if rows else ""


def link(title: str, path: Path, line: int) -> str:
    """The line counts from 0."""
    return f"[{escape_line(shorten(title, 80))}:{line + 1}]({path.as_uri()}#L{line + 1})"


def _row(frame: Frame, find_file: Callable[[str], Path | None]) -> str:
    parts = ["called from"] * frame.is_caller + [inline_code(shorten(name, 80)) for name in frame.names]
    if place := frame.place:
        path = find_file(place.path)
        parts.append(
            link(place.path, path, place.line) if path else f"{escape_line(shorten(place.path, 80))}:{place.line + 1}"
        )
        if path and (code := source_line(path, place.line)):
            parts.append(f"— {inline_code(shorten(code, 120))}")
    return " ".join(parts)

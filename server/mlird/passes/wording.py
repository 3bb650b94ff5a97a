"""The words and the JSON for sections and steps, which the command line and the editor share."""

from __future__ import annotations

from typing import Any

from mlird.passes.dump import Dump
from mlird.passes.sections import Section
from mlird.passes.trace import Event, Step, Trace
from mlird.text.plurals import counted


def outcome(dump: Dump, section: Section) -> str:
    """Such as `changed, +3 ops`."""
    changed, growth = dump.verdict(section)
    if section.layout is None:
        words = "no MLIR"
    elif not section.layout.is_whole:
        words = "cut off"
    elif changed is None:
        words = "outcome not shown" if section.is_before else "first sight"
    elif growth:
        words = f"changed, {'+' if growth > 0 else '-'}{counted(abs(growth), 'op')}"
    else:
        words = "changed" if changed else "unchanged"
    return f"failed, {words}" if section.failed else words


def is_notable(dump: Dump, section: Section) -> bool:
    """Whether it stays when unchanged passes are hidden."""
    return section.failed or bool(dump.verdict(section).changed)


def section_as_json(dump: Dump, section: Section) -> dict[str, Any]:
    changed, growth = dump.verdict(section)
    return {
        "number": section.number,
        "file": section.file.name,
        "line": section.line + 1,
        "pass": section.name,
        "flag": section.banner.flag if section.banner else "",
        "when": "before" if section.is_before else "after",
        "target": section.target,
        "changed": changed,
        "failed": section.failed,
        "opDelta": growth,
    }


def step_as_json(step: Step) -> dict[str, Any]:
    return {
        "section": step.section.number,
        "file": step.section.file.name,
        "line": step.line + 1,
        "event": step.event.value,
        "pass": step.by.name if step.by else None,
        "passSection": step.by.number if step.by else None,
        "text": step.text,
    }


def story(trace: Trace) -> list[tuple[Step, str]]:
    """The steps at which something happened, each with a phrase."""
    told = [(step, phrase(step, step is trace.steps[0])) for step in trace.steps if step.event is not Event.SAME]
    if trace.end:
        told.append((trace.end, phrase(trace.end, False)))
    elif trace.steps[-1].event is Event.SAME:
        told.append((trace.steps[-1], f"last seen in section {trace.steps[-1].section.number}"))
    return told


def phrase(step: Step, is_first: bool) -> str:
    by = f"{step.by.short_name} (section {step.by.number})" if step.by else "a pass that the dump leaves out"
    if step.event is Event.FIRST_SEEN:
        section = step.section
        return (
            f"first seen {'before' if section.is_before else 'after'} {section.short_name} (section {section.number})"
        )
    if step.event is Event.LOST:
        return f"can't be told from similar ops {'before' if is_first else 'after'} {by}"
    if step.event is Event.REMOVED and step.text:
        return f"removed by {by}; its users take"
    if step.event is Event.EXPANDED:
        return f"expanded by {by}, into ops that start with"
    return f"{'removed or rewritten' if step.event is Event.GONE else step.event.value} by {by}"

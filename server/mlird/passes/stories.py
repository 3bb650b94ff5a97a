"""The words and the JSON for a trace."""

from __future__ import annotations

from typing import Any

from mlird.passes.trace import Event, Step, Trace
from mlird.passes.wording import leads_phrase, title
from mlird.text.plurals import counted


def step_as_json(step: Step) -> dict[str, Any]:
    return {
        "section": step.section.number,
        "file": step.section.file.name,
        "line": step.line + 1,
        "event": step.event.value,
        "pass": step.by.name if step.by else None,
        "passSection": step.by.number if step.by else None,
        "within": step.leads.within and step.leads.within.number,
        "text": step.text,
        "from": step.origin or None,
        "others": [{"line": each.line + 1, "text": each.text} for each in step.others],
    }


def story(trace: Trace) -> list[tuple[Step, str]]:
    """The steps at which something happened, each with a phrase."""
    told = [(step, phrase(step, step is trace.steps[0])) for step in trace.steps if step.event is not Event.SAME]
    if trace.end:
        told.append((trace.end, phrase(trace.end, False)))
    elif trace.missed_in:
        cause = f"section {trace.missed_in.number} lacks its function, and the dump does not tell why"
        told.append((trace.steps[-1], f"last seen in section {trace.steps[-1].section.number}; {cause}"))
    elif trace.steps[-1].event is Event.SAME:
        told.append((trace.steps[-1], f"last seen in section {trace.steps[-1].section.number}"))
    return told


def phrase(step: Step, is_first: bool) -> str:
    """`is_first` for the step that a story starts with."""
    section = step.section
    sight = f"{'before' if section.is_before else 'after'} {title(section)}{leads_phrase(step.leads)}"
    by = f"by {title(step.by)}" if step.by else f"by a pass that the dump does not tell, as seen {sight}"
    if step.event is Event.FIRST_SEEN:
        return f"first seen {sight}"
    if step.event is Event.LOST:
        side = "before" if is_first else "after"
        return f"can't be told from similar ops {f'{side} {title(step.suspect)}' if step.suspect else sight}"
    verb = "removed or rewritten" if step.event is Event.GONE else step.event.value
    if step.event in (Event.REMOVED, Event.GONE) and step.text:
        return f"{verb} {by}; its users take"
    if step.event is Event.EXPANDED:
        return f"expanded {by}, into ops that start with"
    if step.origin and (step.others or is_first or step.event is Event.MADE):
        rest = f", with {counted(len(step.others), 'other op')}" * bool(step.others)
        return f"{f'made {by}' if step.by else f'first seen {sight}'}, from {step.origin}{rest}"
    return f"{verb} {by}"

"""The words and the JSON for sections, failures and steps, which the command line and the editor share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mlird.passes.blame import Doubt, Leads
from mlird.passes.dump import Dump
from mlird.passes.sections import Section
from mlird.text.plurals import counted

if TYPE_CHECKING:
    from mlird.passes.failures import Failure
    from mlird.passes.runs import Outcome, Pair, Parting

BOTH_BANNERS = "--mlir-print-ir-before-all --mlir-print-ir-after-all make a dump that tells what each pass did"
FEW_PASSES = "if only chosen passes were printed, a change may be the work of one that was left out"

_DOUBTS = {Doubt.SKIPPED: "unknown", Doubt.SHARED: "changed, maybe by its caller", Doubt.RUNS_OTHERS: "ran others"}


def title(section: Section) -> str:
    return f"{section.short_name} (section {section.number})"


def outcome(dump: Dump, section: Section) -> str:
    """Such as `changed, +3 ops`."""
    blame = dump.blame
    changed, growth = blame.verdict(section)
    if section.layout is None:
        words = "no MLIR"
    elif not section.layout.is_whole:
        words = "cut off"
    elif growth:
        words = f"changed, {'+' if growth > 0 else '-'}{counted(abs(growth), 'op')}"
    elif (last := blame.last_of(section)) is not section:
        words = f"ends in {last.number}"
    elif changed is not None:
        words = "changed" if changed else "unchanged"
    elif doubt := blame.doubt(section):
        words = _DOUBTS[doubt]
    else:
        words = "outcome not shown" if section.is_before else "first sight"
    return f"failed, {words}" if section.failed else words


def doubt_on(dump: Dump, section: Section) -> str:
    """To follow a change that may not be its pass's work."""
    doubt = dump.blame.doubt(section)
    return {Doubt.SHARED: ", maybe by its caller", Doubt.SKIPPED: ", maybe by another pass", None: ""}.get(doubt, "")


def caveat(dump: Dump, section: Section) -> str:
    """Why the diff of a section may not be what its pass did. Empty if it is."""
    if doubt := dump.blame.doubt(section):
        return f"this may not be what {section.short_name} did: {doubt}"
    if not dump.blame.is_partial(section):
        return ""
    lost = [dump.sections[each.picture[0].section].target for each in section.missing if not each.is_removed]
    rest = f"; it may have removed {lost[0]}{f' and {len(lost) - 1} more' * (len(lost) > 1)}" if lost else ""
    side = "after" if section.is_before else "before"
    return f"this may not be all that {section.short_name} did: only the ops printed {side} it are compared{rest}"


def leads_phrase(leads: Leads) -> str:
    """To follow the place where a change is first seen."""
    caller = f", maybe by its caller {title(leads.caller)}" if leads.caller else ""
    return caller + (f", within {title(leads.within)}" if leads.within else "")


def is_notable(dump: Dump, section: Section) -> bool:
    """Whether it stays when unchanged passes are hidden."""
    return section.failed or (dump.verdict(section).changed is not False and section.layout is not None)


def section_as_json(dump: Dump, section: Section) -> dict[str, Any]:
    blame = dump.blame
    (changed, growth), parent = blame.verdict(section), blame.nesting.parents.get(section)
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
        "ranBy": parent and parent.number,
        "doubt": blame.doubt(section),
    }


def failure_title(failure: Failure) -> str:
    section, verb = failure.section, "crashed" if failure.complaint.is_crash else "failed"
    if failure.is_of_its_pass:
        return f"{section.short_name} {verb} on {section.target} (section {section.number})"
    may_be_running = section.is_before and not failure.complaint.is_of_next_tool
    return f"the compiler {verb} after {'the start of ' * may_be_running}{title(section)}"


def failure_as_json(failure: Failure) -> dict[str, Any]:
    section, complaint, op = failure.section, failure.complaint, failure.op
    return {
        "section": section.number,
        "pass": section.name if failure.is_of_its_pass else None,
        "crashed": complaint.is_crash,
        "message": complaint.message or None,
        "op": op and {"file": section.file.name, "line": op.line + 1, "text": op.text},
        "source": complaint.place and {**complaint.place._asdict(), "text": failure.source},
        "command": failure.command or None,
        "lacksOptions": failure.options.text is None,
        "guessesTool": failure.guesses_tool,
        "alsoFailed": [each.number for each in failure.callers],
    }


def pair_title(pair: Pair) -> str:
    old, new = pair
    if old and new:
        numbers = f"section {old.number}" if old.number == new.number else f"sections {old.number} and {new.number}"
    else:
        numbers = f"section {pair.section.number}, only in the {'old' if old else 'new'} run"
    return f"{pair.section.short_name}{f' on {pair.section.target}' * pair.section.is_function} ({numbers})"


def parting_phrase(parting: Parting) -> str:
    old, new = parting.at
    if parting.is_before:
        return f"already differ before {pair_title(parting.at)}"
    phrase = f"{'part at' if parting.is_certain else 'are first seen to differ after'} {pair_title(parting.at)}"
    if old and new and old.failed != new.failed:
        phrase += f", which fails only in the {'old' if old.failed else 'new'} run"
    return phrase


def pair_as_json(pair: Pair) -> dict[str, Any]:
    old, new = pair
    section = pair.section
    return {
        "pass": section.name,
        "target": section.target,
        "oldSection": old and old.number,
        "newSection": new and new.number,
    }


def outcome_as_json(found: Outcome) -> dict[str, Any]:
    def as_json(parting: Parting) -> dict[str, Any]:
        when = "before" if parting.is_before else "after"
        return {**pair_as_json(parting.at), "when": when, "certain": parting.is_certain}

    return {
        "first": found.first and as_json(found.first),
        "meet": found.meeting and pair_as_json(found.meeting),
        "second": found.second and as_json(found.second),
        "uncompared": list(map(pair_as_json, found.uncompared)),
        "otherFlags": found.has_other_flags,
    }


def outcome_summary(found: Outcome) -> str:
    """What is left to say after the first parting."""
    cause = "; the dumps seem to be printed with different flags, so a pass that one lacks may have run"
    return _course(found) + cause * found.has_other_flags


def _course(found: Outcome) -> str:
    if found.first is None:
        if not found.compared:
            return "the runs have no pass in common whose outcome can be compared"
        rest = f"; after {len(found.uncompared)} more it could not be compared" * bool(found.uncompared)
        return f"the IR is the same after each of {counted(found.compared, 'common pass', 'common passes')}{rest}"
    if found.meeting is None:
        return "they don't meet again"
    again = f"; then they {parting_phrase(found.second)}" if found.second else ", and stay together"
    return f"they meet again after {pair_title(found.meeting)}{again}"

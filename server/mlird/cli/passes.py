"""`mlird passes`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mlird.cli.dumps import print_json, read_dump, shortened, showing_progress
from mlird.cli.report import printable
from mlird.passes import wording
from mlird.passes.complaints import complaint_in
from mlird.passes.dump import Dump
from mlird.passes.extract import extract, flag_of
from mlird.passes.failures import Failure, failures_of
from mlird.passes.options import options_in
from mlird.passes.search import Findings, Sighting, find
from mlird.passes.sections import Section
from mlird.skeleton.logs import has_log
from mlird.text.diagnostics import Refusal
from mlird.text.plurals import counted

_WIDEST_COLUMN = 48


def passes(arguments: argparse.Namespace) -> None:
    as_json = arguments.format == "json"
    if arguments.show is not None or arguments.input is not None:
        _show(arguments.dump, arguments.input if arguments.show is None else arguments.show, arguments)
        return
    dump = read_dump(arguments.dump, judging=arguments.find is None)
    if not any(each.layout for each in dump.sections) and not failures_of(dump):
        raise Refusal(f"{dump.sections[0].file.name}: no section holds MLIR that mlird can read")
    if arguments.find is not None:
        if not arguments.find.strip():
            raise Refusal("--find needs some text, such as an op's name")
        with showing_progress("searching") as progress:
            findings = find(dump, arguments.find, progress)
        (_print_findings_as_json if as_json else _print_findings)(dump, findings, arguments.find)
        return
    is_one_file = len(dump.sections) == 1 and not dump.sections[0].has_banner
    if is_one_file and has_log(text := dump.texts.of(0), 0, len(text)) and (complaint := complaint_in(text)):
        raise Refusal(f"{dump.sections[0].file.name}: no pass is printed; the log says: {shortened(complaint.message)}")
    sections = [each for each in dump.sections if not arguments.changed or wording.is_notable(dump, each)]
    failures = failures_of(dump)
    if as_json:
        rows = (wording.section_as_json(dump, each) for each in sections)
        print_json({"failures": map(wording.failure_as_json, failures), "sections": rows})
        return
    for failure in failures:
        print(*map(printable, _failure_lines(failure)), "", sep="\n")
    _print_table(dump, {each: wording.outcome(dump, each) for each in sections}, "outcome")
    verdicts = [each.changed for each in map(dump.blame.verdict, sections)]
    changed = verdicts.count(True)
    doubted = sum(bool(dump.blame.doubt(each)) for each, found in zip(sections, verdicts, strict=True) if found is None)
    counts = f"{changed} changed, {f'{doubted} in doubt, ' * bool(doubted)}{len(failures)} failed"
    print(f"{counted(len(dump.sections), 'section')}, {counts}")
    if doubted:
        print(wording.BOTH_BANNERS)
    elif changed and dump.blame.may_leave_out_passes:
        print(wording.FEW_PASSES)
    if is_one_file:
        print("mlird: this file has no banners; --mlir-print-ir-after-all makes a dump", file=sys.stderr)


def _failure_lines(failure: Failure) -> Iterator[str]:
    section, complaint, place = failure.section, failure.complaint, failure.complaint.place
    yield wording.failure_title(failure)
    yield f"  message  {shortened(complaint.message) or 'none is in the dump'}"
    if failure.op:
        yield f"  op       {section.file.name}:{failure.op.line + 1}: {shortened(failure.op.text)}"
    elif complaint.op_text:
        yield f"  op       {shortened(complaint.op_text)}"
    if place:
        yield f"  source   {place.file}:{place.line}:{place.column}: {shortened(failure.source)}".rstrip(": ")
    if failure.command:
        yield f"  again    {failure.command}"
        if failure.guesses_tool:
            yield "           the tool is a guess: use the one that made the dump"
        if failure.options.is_ambiguous:
            yield "           the pipeline has this pass with several sets of options: add those that it had here"
        elif failure.options.text is None:
            yield "           the pass's options are not in the dump: add any that it had"
        elif failure.options.file:
            yield f"           the pass's options are from {failure.options.file}"
    elif failure.lacks_banners:
        yield "  again    with --mlir-print-ir-before-all, to learn the pass and its input"
    elif failure.is_of_its_pass and section.banner and section.banner.flag:
        yield f"  again    with --mlir-print-ir-before={section.banner.flag}, to get the pass's input"
    elif not failure.is_of_its_pass and section.is_before and not (complaint.is_crash or complaint.is_of_next_tool):
        yield "  again    with --mlir-print-ir-after-failure, to learn whether it was this pass"


def _show(names: Sequence[str], number: int, arguments: argparse.Namespace) -> None:
    dump = read_dump(names)
    section = dump.section(number)
    text = extract(dump, section, as_input=arguments.input is not None)
    if arguments.format == "json":
        flag = flag_of(section, options_in(dump, section))
        print_json({**wording.section_as_json(dump, section), "option": flag, "text": text})
    elif sys.stdout.isatty():
        print(*map(printable, text.splitlines()), sep="\n")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))


def _print_findings(dump: Dump, findings: Findings, text: str) -> None:
    first, last, blame = findings.appears, findings.vanishes, dump.blame
    if first is None:
        print(printable(f"'{text}' is in no section"))
        return
    counts = {
        section: f"{_count(before)} -> {_count(after)}{wording.doubt_on(dump, section) * (before is not None)}"
        for section, before, after in findings.sightings
    }
    _print_table(dump, counts, "count")
    doubted = [each for each in (first, last) if each and blame.culprit(each.section) is not each.section]
    if first.before == 0:
        start = "is first seen after" if first in doubted else "first appears in"
    else:
        start = f"is already there {'before' if first.before else 'after'}"
    end = "is still there at the end"
    if last:
        end = f"{'is first missed after' if last in doubted else 'vanishes in'} {_place(dump, last.section)}"
    elif findings.missed_in and blame.follows_an_end(findings.missed_in):
        end = f"is gone before {wording.title(findings.missed_in)}; the dump does not tell why"
    elif findings.missed_in:
        end = f"is last seen in a function that section {findings.missed_in.number} lacks; the dump does not tell why"
    beginning = _place(dump, first.section) if first.before == 0 else wording.title(first.section)
    print(printable(f"'{text}' {start} {beginning}, and {end}"))
    if last in doubted or (first.before == 0 and first in doubted):
        print(f"the dump can't tell which pass did that; {wording.BOTH_BANNERS}")
    elif (last or first.before == 0) and blame.may_leave_out_passes:
        print(wording.FEW_PASSES)


def _place(dump: Dump, section: Section) -> str:
    return wording.title(section) + wording.leads_phrase(dump.blame.leads(section))


def _print_findings_as_json(dump: Dump, findings: Findings, text: str) -> None:
    def as_json(sighting: Sighting) -> dict[str, Any]:
        return {**wording.section_as_json(dump, sighting.section), "before": sighting.before, "after": sighting.after}

    print_json(
        {
            "text": text,
            "appears": findings.appears and findings.appears.section.number,
            "vanishes": findings.vanishes and findings.vanishes.section.number,
            "missedIn": findings.missed_in and findings.missed_in.number,
            "sections": map(as_json, findings.sightings),
        }
    )


def _print_table(dump: Dump, remarks: Mapping[Section, str], title: str) -> None:
    """The last column is the file, where there are several."""
    has_files = dump.sections[0].file is not dump.sections[-1].file
    rows = [("#", "line", title, "pass", "on", "file")]
    rows += [
        (
            str(each.number),
            str(each.line + 1),
            remarks[each],
            "  " * depth + each.short_name,
            each.target,
            each.file.name,
        )
        for each, depth in dump.blame.nesting.as_tree(remarks)
    ]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    layout = "%{}s  %{}s  %-{}s  %-{}s  %-{}s".format(*widths) + ("  %s" if has_files else "%.0s")
    print("\n".join([printable((layout % row).rstrip()) for row in rows]))


def _count(count: int | None) -> str:
    return "?" if count is None else str(count)

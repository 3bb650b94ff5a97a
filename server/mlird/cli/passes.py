"""`mlird passes`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from mlird.cli.dumps import print_json, read_dump, showing_progress
from mlird.cli.report import printable
from mlird.passes import wording
from mlird.passes.dump import Dump
from mlird.passes.extract import extract, flag_of
from mlird.passes.search import Findings, Sighting, find
from mlird.passes.sections import Section
from mlird.text.diagnostics import Refusal
from mlird.text.plurals import counted

_WIDEST_COLUMN = 48


def passes(arguments: argparse.Namespace) -> None:
    as_json = arguments.format == "json"
    if arguments.show is not None or arguments.input is not None:
        _show(arguments.dump, arguments.input if arguments.show is None else arguments.show, arguments)
        return
    dump = read_dump(arguments.dump, judging=arguments.find is None)
    if arguments.find is not None:
        if not arguments.find.strip():
            raise Refusal("--find needs some text, such as an op's name")
        with showing_progress("searching") as progress:
            findings = find(dump, arguments.find, progress)
        (_print_findings_as_json if as_json else _print_findings)(dump, findings, arguments.find)
        return
    sections = [each for each in dump.sections if not arguments.changed or wording.is_notable(dump, each)]
    if as_json:
        print_json({"sections": (wording.section_as_json(dump, each) for each in sections)})
        return
    _print_table(dump, sections, "outcome", (wording.outcome(dump, each) for each in sections))
    changed, failed = sum(bool(dump.verdict(s).changed) for s in sections), sum(s.failed for s in sections)
    print(f"{counted(len(dump.sections), 'section')}, {changed} changed, {failed} failed")
    if len(dump.sections) == 1 and not dump.sections[0].has_banner:
        print("mlird: this file has no banners; --mlir-print-ir-after-all makes a dump", file=sys.stderr)


def _show(names: Sequence[str], number: int, arguments: argparse.Namespace) -> None:
    dump = read_dump(names)
    section = dump.section(number)
    text = extract(dump, section, as_input=arguments.input is not None)
    if arguments.format == "json":
        print_json({**wording.section_as_json(dump, section), "option": flag_of(section), "text": text})
    elif sys.stdout.isatty():
        print(*map(printable, text.splitlines()), sep="\n")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))


def _print_findings(dump: Dump, findings: Findings, text: str) -> None:
    if not findings.sightings:
        print(printable(f"'{text}' is in no section"))
        return
    first, sections = findings.sightings[0], [each.section for each in findings.sightings]
    _print_table(
        dump, sections, "count", (f"{_count(each.before)} -> {_count(each.after)}" for each in findings.sightings)
    )
    start = "first appears in" if first.before == 0 else f"is already there {'before' if first.before else 'after'}"
    end = f"vanishes in {_title(findings.vanishes)}" if findings.vanishes else "is still there at the end"
    print(printable(f"'{text}' {start} {_title(first.section)}, and {end}"))


def _print_findings_as_json(dump: Dump, findings: Findings, text: str) -> None:
    def as_json(sighting: Sighting) -> dict[str, Any]:
        return {**wording.section_as_json(dump, sighting.section), "before": sighting.before, "after": sighting.after}

    print_json(
        {
            "text": text,
            "appears": findings.sightings[0].section.number if findings.sightings else None,
            "vanishes": findings.vanishes and findings.vanishes.number,
            "sections": map(as_json, findings.sightings),
        }
    )


def _print_table(dump: Dump, sections: list[Section], title: str, remarks: Iterable[str]) -> None:
    """The last column is the file, where there are several."""
    has_files = dump.sections[0].file is not dump.sections[-1].file
    rows = [("#", "line", title, "pass", "on", "file")]
    rows += [
        (str(each.number), str(each.line + 1), remark, each.short_name, each.target, each.file.name)
        for each, remark in zip(sections, remarks, strict=True)
    ]
    widths = [min(max(len(row[column]) for row in rows), _WIDEST_COLUMN) for column in range(5)]
    layout = "{{:>{}}}  {{:>{}}}  {{:{}}}  {{:{}}}  {{:{}}}".format(*widths) + "  {}" * has_files
    sys.stdout.writelines(printable(layout.format(*row).rstrip()) + "\n" for row in rows)


def _title(section: Section) -> str:
    return f"{section.short_name} (section {section.number})"


def _count(count: int | None) -> str:
    return "?" if count is None else str(count)

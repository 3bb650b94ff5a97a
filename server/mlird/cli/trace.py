"""`mlird trace`."""

from __future__ import annotations

import argparse
import os

from mlird.cli.dumps import print_json, read_dump, shortened, showing_progress
from mlird.cli.inputs import display_name
from mlird.cli.places import place_of
from mlird.cli.report import printable
from mlird.passes import stories
from mlird.passes.files import tree_around
from mlird.passes.trace import trace
from mlird.text.diagnostics import Refusal


def print_trace(arguments: argparse.Namespace) -> None:
    name, line = place_of(arguments.place)
    if line is None or line < 0:
        raise Refusal(f"'{arguments.place}' is not of the form FILE:LINE")
    if os.path.isdir(name):
        raise Refusal(f"{name}: this is a folder; name the file in it that has the op")
    dump = read_dump(arguments.dump or [tree_around(name) or name])
    section = dump.section_at(display_name(name), line)
    if section is None:
        raise Refusal(f"{display_name(name)}:{line + 1}: this line is in no section of the dump")
    with showing_progress("tracing") as progress:
        found = trace(dump, section, line, progress)
    if arguments.format == "json":
        print_json(
            {"steps": map(stories.step_as_json, found.steps), "end": found.end and stories.step_as_json(found.end)}
        )
        return
    for step, phrase in stories.story(found):
        print(printable(f"{step.section.file.name}:{step.line + 1}: {phrase}"))
        if step.text:
            print(printable(f"    {shortened(step.text)}"))
        if names := list(dict.fromkeys(each.name for each in step.others)):
            print(printable(f"    with {shortened(', '.join(names))}"))

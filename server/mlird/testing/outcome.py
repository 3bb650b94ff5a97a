"""What a run of a test comes to."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from mlird.directives.script import Call
from mlird.testing.failures import Failure


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    BROKEN = "broken"
    """It could not run, so nothing is known of what it tests."""


class Output(NamedTuple):
    """What one call of FileCheck would have been given."""

    call: Call
    text: str


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    failures: list[Failure] = field(default_factory=list)
    remark: str = ""
    """Why it was skipped, or that it failed as expected."""
    log: str = ""
    """The commands, and what they printed."""
    outputs: list[Output] = field(default_factory=list)
    caveat: str = ""
    """That it ran with the minimal configuration, and why. The project's own run may then differ."""

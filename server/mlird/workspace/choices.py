"""The settings that come from the user, and not from a project."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Choices:
    """What the user chose in the editor or on the command line. Paths may be relative to the project."""

    tblgen: str = ""
    includes: tuple[str, ...] = ()
    opt_tool: str = ""

    def over(self, other: Choices) -> Choices:
        return Choices(self.tblgen or other.tblgen, self.includes + other.includes, self.opt_tool or other.opt_tool)

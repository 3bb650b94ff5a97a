"""The settings that come from the user, and not from a project."""

from __future__ import annotations

from typing import NamedTuple


class Choices(NamedTuple):
    """What the user chose in the editor or on the command line. Paths may be relative to the project."""

    tblgen: str = ""
    includes: tuple[str, ...] = ()
    opt_tool: str = ""
    python: str = ""
    """The Python environment whose packages tell of dialects: its folder, or its interpreter."""

    def over(self, other: Choices) -> Choices:
        programs = self.opt_tool or other.opt_tool, self.python or other.python
        return Choices(self.tblgen or other.tblgen, self.includes + other.includes, *programs)

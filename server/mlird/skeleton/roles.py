"""What the text of a chunk is."""

from enum import Enum


class Role(Enum):
    SOURCE = "source"
    """IR that fills the space between two markers."""
    OUTPUT = "output"
    """IR after a banner or beside log text."""
    FRAGMENT = "fragment"
    """IR that a log quotes or cuts short. It may be anything, so it gets no diagnostics."""
    LOG = "log"
    FOREIGN = "foreign"
    """A part of a test file in another language."""

    @property
    def is_mlir(self) -> bool:
        """Other text is not read."""
        return self not in (Role.LOG, Role.FOREIGN)

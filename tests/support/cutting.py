"""Programs for the tests of slices and of reduction."""

from textwrap import dedent

from mlird.cutting.program import Program
from mlird.dialects.bundled import bundled_registry
from mlird.view.operations import Viewer


def viewer():
    return Viewer(bundled_registry())


def text(source):
    return dedent(source).lstrip("\n").rstrip(" ")


def program(source):
    return Program.read(text(source), viewer())

"""The options that a project gives FileCheck, read from its files where lit would not see them."""

from __future__ import annotations

import ast
import os
import re
import shlex
from pathlib import Path

_VARIABLE = "FILECHECK_OPTS"
_BAZEL_VALUE = rf""""{_VARIABLE}=.*?"|{_VARIABLE}=(?:".*?"|'.*?'|\S+)"""
# Files that set it for each of a project's tests, and for nothing else.
_PLACES = {
    "build_tools/cmake/iree_lit_test.cmake": rf'^\s*"{_VARIABLE}=(?:string_(?:pre|ap)pend:)?(-[^"$]+)"',
    ".bazelrc": rf"^(?:common|build|test)\s[^#\n]*?--test_env[= ]({_BAZEL_VALUE})",
}


def options_of_project(root: Path) -> str:
    for name, pattern in _PLACES.items():
        text = (root / name).read_text(errors="replace") if os.path.isfile(root / name) else ""
        if found := re.findall(pattern, text, re.MULTILINE):
            return str(found[-1]).strip("\"'").removeprefix(f"{_VARIABLE}=").strip("\"' ")
    return ""


def options_in_configuration(path: Path) -> str:
    """Those that a lit configuration sets in its only mention of them, with no condition and no computed value."""
    try:
        text = path.read_text(errors="replace")
        statements = ast.parse(text).body
    except (OSError, SyntaxError, ValueError):
        return ""
    mentions = [each for each in statements if _VARIABLE in ast.unparse(each)]
    match mentions:
        case [ast.Assign([ast.Subscript(ast.Attribute(attr="environment"))], ast.Constant(str(value)))] | [
            ast.Expr(ast.Call(ast.Attribute(attr="with_environment"), [_, ast.Constant(str(value))]))
        ]:
            return value
    return ""


def words_of(options: str) -> list[str]:
    try:
        return shlex.split(options)
    except ValueError:
        return options.split()

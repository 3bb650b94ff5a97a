"""Finds out how the tests of a folder run: with which lit, which configuration, and which options for FileCheck."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mlird.testing.failures import loading_fault
from mlird.testing.lits import Lit, own_lit
from mlird.testing.options import options_in_configuration, options_of_project
from mlird.testing.session import Reply
from mlird.testing.suites import Setting, Suite, setting_for
from mlird.text.regex import regex
from mlird.workspace.choices import Choices
from mlird.workspace.config import Config

# How a configuration fails that lacks a value of its build's, or a variable of Bazel's.
_LACKS_A_VALUE = regex(r"\b(?:AttributeError|KeyError):")


class Way(NamedTuple):
    lit: Lit
    suite: Suite | None
    """None for the minimal configuration."""
    options: str
    caveat: str = ""


class Folder:
    def __init__(self, path: Path, root: Path, config: Config, choices: Choices) -> None:
        self._path, self._root, self._config, self._choices = path, root, config, choices
        self._way: Way | None = None

    @cached_property
    def setting(self) -> Setting:
        return setting_for(self._path, self._root, self._config, self._choices)

    def run(self, ask: Callable[[Way], Reply]) -> tuple[Way, Reply]:
        """Runs a test in the first way that loads, and keeps that for the next."""
        if self._way:
            return self._way, ask(self._way)
        chosen = self._config.filecheck_options
        options = options_of_project(self._root) if chosen is None else shlex.join(chosen)
        reason = "the project has none for this folder"
        for suite in self.setting.suites:
            way, reply = self._run_in(suite, options, ask)
            if reply.code == "UNLOADED" and suite.may_need_build and _LACKS_A_VALUE.search(loading_fault(reply.log)):
                reason = self._lacks_build(suite, loading_fault(reply.log))
                if chosen is None:
                    options = f"{options_in_configuration(suite.configuration)} {options}".strip()
            elif reply.code != "ELSEWHERE":
                self._way = None if reply.code in ("UNLOADED", "STOPPED", "DIED") else way
                return way, reply
        given = f"FileCheck gets {options}" if options else "'filecheck-options' in mlird.toml gives FileCheck options"
        self._way = Way(own_lit(), None, options, f"a minimal lit configuration is used, since {reason}; {given}")
        return self._way, ask(self._way)

    def _run_in(self, suite: Suite, options: str, ask: Callable[[Way], Reply]) -> tuple[Way, Reply]:
        """With the first lit that loads it. If none does, the likeliest says why."""
        refusals = []
        for lit in self.setting.lits_for(suite):
            reply = ask(way := Way(lit, suite, options))
            if reply.code not in ("UNLOADED", "DIED"):
                return way, reply
            refusals.append((way, reply))
        return refusals[0]

    def _lacks_build(self, suite: Suite, fault: str) -> str:
        name = suite.configuration.relative_to(self._root)
        fault = fault.replace(f"{self._root}{os.sep}", "")
        return f"{name} needs {'Bazel or ' if self.setting.is_bazel else ''}a build that was not found ({fault})"

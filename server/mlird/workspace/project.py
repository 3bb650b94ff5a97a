"""Decides, for each file, which op definitions apply and which diagnostics are reported."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.limits import MAX_DIAGNOSTICS
from mlird.text.plurals import counted
from mlird.workspace.checkouts import starts_project
from mlird.workspace.choices import Choices as Choices
from mlird.workspace.languages import Analysis, Language

if TYPE_CHECKING:
    from mlird.ir.definitions import Dialect
    from mlird.ir.registry import Registry
    from mlird.sema.accounts import Accounts
    from mlird.workspace.programs.bindings import Bindings
    from mlird.workspace.programs.finding import Programs
    from mlird.workspace.programs.opt_tool import Verdict
    from mlird.workspace.tablegen.learning import Project
    from mlird.workspace.tablegen.overlay import Overlay


class Needs(Flag):
    """What will be asked of the whole of a large file."""

    DIAGNOSTICS = auto()
    TREES = auto()


@dataclass(slots=True)
class Workspace:
    """What the user chose for a set of files. A `path` is None for text that has no file."""

    without: frozenset[str] = frozenset()
    """Dialects to leave unregistered."""
    folders: tuple[Path, ...] = ()
    """The editor's; none on the command line."""
    trusted: bool = False
    in_editor: bool = False
    choices: Choices = field(default_factory=Choices)
    default_root: Path | None = None
    """The project of files that lie in none."""
    projects: dict[Path, Project] = field(default_factory=dict)
    """Those learnt so far, by their roots. The files of any other get the bundled catalog."""
    opt_findings: dict[Path | None, Verdict] = field(default_factory=dict)
    """What the project's own tool said of a file's present text."""
    _overlays: dict[Path, Overlay] = field(default_factory=dict)
    _bindings: dict[tuple[Path | None, str], Bindings] = field(default_factory=dict)
    _roots: dict[Path, Path | None] = field(default_factory=dict)

    def root_of(self, path: Path | None) -> Path | None:
        """The nearest folder above a file that starts a project, or is one of the editor's."""
        if path is not None and path not in self._roots:
            self._roots[path] = next(filter(self._is_root, path.parents), None)
        return (path and self._roots[path]) or self.default_root

    def forget_roots(self) -> None:
        self._roots.clear()

    def _is_root(self, folder: Path) -> bool:
        return folder in self.folders or starts_project(folder)

    def programs(self, root: Path) -> Programs:
        """An editor's trust covers its folders, and not every file that is opened in it."""
        from mlird.workspace.programs.finding import Programs

        is_covered = not self.folders or any(map(root.is_relative_to, self.folders))
        return Programs(root, () if self.trusted and is_covered else (root, *self.folders), self.in_editor)

    def adopt(self, project: Project) -> bool:
        """Tells whether the project's files must be read again."""
        earlier, self.projects[project.root] = self.projects.get(project.root), project
        before = (earlier.parts, earlier.config.without) if earlier else ({}, ())
        if has_changed := before != (project.parts, project.config.without):
            self._overlays.pop(project.root, None)
        return has_changed

    def forget(self, root: Path) -> None:
        self.projects.pop(root, None)
        self._overlays.pop(root, None)

    def project_of(self, path: Path | None) -> Project | None:
        root = self.root_of(path) if self.projects else None
        return self.projects.get(root) if root else None

    def own_dialects(self, path: Path | None) -> list[str]:
        project = self.project_of(path)
        return sorted({part.dialect for parts in project.parts.values() for part in parts}) if project else []

    def bindings_for(self, path: Path | None) -> Bindings:
        from mlird.workspace.programs.bindings import Bindings
        from mlird.workspace.programs.environments import packages_for

        key = self.root_of(path), self.choices.python
        if key not in self._bindings:
            self._bindings[key] = Bindings(partial(packages_for, *key))
        return self._bindings[key]

    def registry_for(self, path: Path | None) -> Registry:
        from mlird.ir.registry import Registry

        defined = self._definitions_for(path)
        return Registry({name: partial(_loaded, defined, name) for name in defined.loaders}, self.bindings_for(path))

    def _definitions_for(self, path: Path | None) -> Registry:
        from mlird.dialects.bundled import bundled_registry

        project = self.project_of(path)
        without = self.without.union(project.config.without) if project else self.without
        if not (project and project.parts):
            return bundled_registry(without)
        if project.root not in self._overlays:
            from mlird.workspace.tablegen.overlay import Overlay

            self._overlays[project.root] = Overlay(project)
        return self._overlays[project.root].registry(without, path)

    def new_analysis(
        self, buffer: Buffer, language: Language, path: Path | None, accounts: Accounts, needs: Needs
    ) -> Analysis:
        # Each language is imported when first met, so that neither slows the launch or the other.
        if language is Language.TOY:
            from mlird.toy.analysis import ToyAnalysis

            return ToyAnalysis(buffer)
        if language is not Language.MLIR:
            from mlird.sema.fenced import FencedAnalysis

            return FencedAnalysis(buffer, self.registry_for(path), in_tablegen=language is Language.TABLEGEN)
        from mlird.sema.analysis import MlirAnalysis
        from mlird.sema.crew import Crew

        # What another process has read must be read again here, which only an editor's user does not wait for.
        wants_trees = Needs.TREES in needs
        crew = Crew(shares_bodies=self.in_editor or not wants_trees, keeps_trees=wants_trees)
        analysis = MlirAnalysis(buffer, self.registry_for(path), is_eager=Needs.DIAGNOSTICS in needs, crew=crew)
        analysis.accounts = accounts
        return analysis

    def reported(
        self, diagnostics: list[Diagnostic], path: Path | None, *, with_faded: bool = True
    ) -> list[Diagnostic]:
        """What the user sees of an analysis's diagnostics."""
        if verdict := self.opt_findings.get(path):
            diagnostics = verdict.merged(diagnostics)
        if (project := self.project_of(path)) and (chosen := project.config.severity):
            rated = ((item, chosen.get(item.code, item.severity)) for item in diagnostics)
            diagnostics = [replace(item, severity=severity) for item, severity in rated if severity]
        if not with_faded:
            diagnostics = [item for item in diagnostics if not (item.faded and item.severity is Severity.HINT)]
        return _capped(diagnostics)

    def find_file(self, name: str, beside: Path | None) -> Path | None:
        """The file that a path written in the file `beside` means.

        Compilers write paths relative to where they ran, which is seldom the folder of their output.
        """
        for folder in (*(beside.parents if beside else ()), *self.folders, None):
            candidate = os.path.normpath(folder / name if folder else name)
            if os.path.isabs(candidate) and os.path.isfile(candidate):
                return Path(candidate)
        return None


def _loaded(registry: Registry, name: str) -> Dialect:
    dialect = registry.dialect(name)
    assert dialect is not None
    return dialect


def _capped(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Keeps the gravest diagnostics, and says how many were left out."""
    if len(diagnostics) <= MAX_DIAGNOSTICS:
        return diagnostics
    ranked = sorted(diagnostics, key=attrgetter("severity"))
    first = ranked[MAX_DIAGNOSTICS]
    left_out = len(ranked) - MAX_DIAGNOSTICS
    count = counted(left_out, "more diagnostic is", "more diagnostics are")
    message = f"{count} not shown; the limit is {MAX_DIAGNOSTICS:,} for a file"
    severity = max(first.severity, Severity.INFORMATION)
    notice = Diagnostic(first.start, first.end, "too-many-diagnostics", message, severity)
    return sorted([*ranked[:MAX_DIAGNOSTICS], notice], key=attrgetter("start"))

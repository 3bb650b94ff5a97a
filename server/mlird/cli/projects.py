"""Learns the projects that a command's files lie in, and tells the user what is wrong with their set-up."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mlird.cli import report
from mlird.cli.progress import ProgressLine
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Severity
from mlird.workspace.notices import CONFIG, MISSING_TOOL, Notice
from mlird.workspace.programs.finding import Unavailable
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.learning import about_unknown_dialect, configure, learn


def project_file(name: str) -> Path | None:
    """A file of the project that a file or a folder belongs to. None, with a message, if it does not exist."""
    path = Path(os.path.abspath(name))
    if not path.exists():
        report.tell_failure(name, "there is no such file or folder")
        return None
    return path / "any file" if path.is_dir() else path


def learn_projects(
    workspace: Workspace, paths: Iterable[Path | None], *, with_dialects: bool = True, quiet: bool = False
) -> list[Notice]:
    """Each notice is printed, once. If `quiet`, all but the errors are dropped."""
    workspace.default_root = workspace.root_of(Path.cwd() / "any file")
    notices: list[Notice] = []
    progress = ProgressLine()

    def show(fraction: float) -> None:
        progress.draw(f"importing .td files: {fraction:4.0%}")

    for root in filter(None, dict.fromkeys(map(workspace.root_of, paths))):
        project = learn(workspace.programs(root), workspace.choices, report=show) if with_dialects else configure(root)
        progress.clear()
        workspace.adopt(project)
        for notice in project.notices:
            if not quiet or has_wrong_config([notice]):
                _tell(notice, notices)
    if with_dialects and workspace.without and not quiet:
        for name in sorted(workspace.without):
            if complaint := about_unknown_dialect(name, workspace.projects.values()):
                _tell(Notice(CONFIG, f"--without changes nothing, because {complaint}"), notices)
    return notices


def find_opt_tools(workspace: Workspace, notices: list[Notice]) -> dict[Path | None, str]:
    """By the root of each project that has one, and under None for the files outside every project."""
    named: dict[Path | None, str] = {root: project.config.opt_tool for root, project in workspace.projects.items()}
    found = {}
    for root, by_project in (named | ({} if workspace.default_root else {None: ""})).items():
        try:
            if program := workspace.programs(root or Path.cwd()).opt_tool(workspace.choices.opt_tool, by_project):
                found[root] = program
        except Unavailable as cause:
            _tell(Notice(MISSING_TOOL, str(cause)), notices)
    return found


def has_wrong_config(notices: Iterable[Notice]) -> bool:
    return any(notice.code == CONFIG and notice.severity is Severity.ERROR for notice in notices)


def notice_as_json(notice: Notice) -> dict[str, Any]:
    place = (
        {"file": short_name(notice.path), "line": notice.line + 1, "column": notice.column + 1} if notice.path else {}
    )
    return {**place, "severity": _severity(notice), "code": notice.code, "message": notice.message}


def _tell(notice: Notice, told: list[Notice]) -> None:
    if notice in told:
        return
    told.append(notice)
    heading = f"{_severity(notice)}: {notice.message} [{notice.code}]"
    if notice.path is None:
        print(report.printable(f"mlird: {heading}"), file=sys.stderr)
    else:
        buffer, start = Buffer("\n" * notice.line + notice.source_line), notice.line + notice.column
        start = min(start, len(buffer))
        sys.stderr.write(report.located(short_name(notice.path), buffer, start, start, heading))


def _severity(notice: Notice) -> str:
    """Only a wrong configuration changes the exit status, so nothing else is called an error here."""
    return "error" if has_wrong_config([notice]) else "warning"


def short_name(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

"""`mlird dialects`: the dialects that apply in a project, and how much of their syntax mlird knows."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mlird.cli import report
from mlird.cli.projects import has_wrong_config, learn_projects, notice_as_json, project_file
from mlird.ir.glossary import Glossary
from mlird.workspace import cache
from mlird.workspace.project import Workspace

_MOST_OBSTACLES = 10
_HEADINGS = {"name": "dialect", "ops": "ops", "knownSyntax": "known syntax", "origin": "origin"}


def dialects(name: str, workspace: Workspace, *, as_json: bool) -> int:
    if (file := project_file(name)) is None:
        return 2
    notices = learn_projects(workspace, [file])
    rows = _with_packages(_remembered_rows(workspace, file), workspace.bindings_for(file), workspace.without)
    obstacles = _obstacles(workspace, file)
    if as_json:
        print(
            json.dumps(
                {"dialects": rows, "obstacles": obstacles, "notices": list(map(notice_as_json, notices))}, indent=2
            )
        )
    else:
        width = max(len(row["name"]) for row in (_HEADINGS, *rows))
        for row in (_HEADINGS, *rows):
            print(
                report.printable(f"{row['name']:{width}}  {row['ops']:>5}  {row['knownSyntax']:>12}  {row['origin']}")
            )
        _print_obstacles(obstacles)
    return 2 if has_wrong_config(notices) else 0


def _obstacles(workspace: Workspace, file: Path) -> list[dict[str, Any]]:
    project = workspace.project_of(file)
    if project is None or not project.parts:
        return []
    from mlird.dialects.coverage import costliest_obstacles
    from mlird.workspace.index.uses import custom_uses

    registry = workspace.registry_for(file)
    uses = custom_uses(project.root, registry, workspace.own_dialects(file))
    return [asdict(each) for each in costliest_obstacles(uses, registry)]


def _print_obstacles(obstacles: list[dict[str, Any]]) -> None:
    if obstacles:
        print("\n   uses  not verified, because of")
    for each in obstacles[:_MOST_OBSTACLES]:
        first, *others = each["ops"]
        ops = "" if each["name"].startswith(first) else f" in {first}" + f" and {len(others)} more" * bool(others)
        print(report.printable(f"{each['uses']:7,}  {each['name']}{ops}"))


def _with_packages(rows: list[dict[str, Any]], glossary: Glossary, without: frozenset[str]) -> list[dict[str, Any]]:
    known = {row["name"] for row in rows} | without
    listed = [
        {"name": name, "origin": f"{glossary.origin(name)} (names only)", "ops": len(names), "knownSyntax": 0}
        for name in sorted(glossary.dialects())
        if name not in known and (names := glossary.names(name))
    ]
    return rows + listed


def _remembered_rows(workspace: Workspace, file: Path) -> list[dict[str, Any]]:
    """Counting compiles the format of every op, which takes far longer than loading the project."""
    project = workspace.project_of(file)
    if project is None or not project.parts:
        return _rows(workspace, file)
    key = cache.key_of([cache.code_stamp(), str(file), sorted(workspace.without), project.digest()])
    rows: list[dict[str, Any]] | None = cache.load(key)
    if rows is None:
        cache.store(key, rows := _rows(workspace, file))
    return rows


def _rows(workspace: Workspace, file: Path) -> list[dict[str, Any]]:
    """The project's own dialects come first."""
    from mlird.dialects.coverage import coverage

    registry = workspace.registry_for(file)
    found = sorted(filter(None, map(registry.dialect, registry.loaders)), key=lambda each: (each.bundled, each.name))
    return [
        {
            "name": dialect.name,
            "origin": dialect.origin,
            "ops": len(dialect.ops),
            "knownSyntax": coverage(dialect).known,
        }
        for dialect in found
    ]

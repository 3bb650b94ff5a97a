"""`mlird dialects --unused`: the project's ops that none of its files uses."""

from __future__ import annotations

import json
import sys
import threading
from typing import Any

from mlird.cli import report
from mlird.cli.projects import has_wrong_config, learn_projects, notice_as_json, project_file, short_name
from mlird.ide.mentions import wanted
from mlird.ide.project_rename import own_file_of
from mlird.ide.project_search import is_used, own_symbols
from mlird.text.plurals import counted
from mlird.workspace.index.files import Index
from mlird.workspace.project import Workspace


def unused_ops(name: str, workspace: Workspace, *, as_json: bool) -> int:
    if (file := project_file(name)) is None:
        return 2
    notices, root = learn_projects(workspace, [file]), workspace.root_of(file)
    registry = workspace.registry_for(file)
    ops = [(path, each) for path, each in own_symbols(workspace, file) if each.op == "op"]
    ops = [(path, each) for path, each in ops if root and own_file_of(registry.op(each.name), root)]
    if root is None or not ops:
        report.tell_failure(name, "mlird has found no .td file that defines an op in this project")
        return 2
    entries = Index().refresh([root], threading.Event())
    rows: list[dict[str, Any]] = [
        {"name": each.name, "file": short_name(path), "line": each.line + 1}
        for path, each in sorted(ops, key=lambda op: op[1].name)
        if not is_used(wanted(each.name, registry), entries)
    ]
    if as_json:
        print(json.dumps({"unused": rows, "notices": list(map(notice_as_json, notices))}, indent=2))
    else:
        sys.stdout.writelines(report.printable(f"{row['file']}:{row['line']}: {row['name']}") + "\n" for row in rows)
        sys.stdout.flush()
        print(f"{len(rows):,} of {counted(len(ops), 'op')} unused in {counted(len(entries), 'file')}", file=sys.stderr)
    return 2 if has_wrong_config(notices) else 0

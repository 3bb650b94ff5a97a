"""Decides which of a project's `.td` files to compile, against which MLIR, in one job for each folder."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mlird.ods.upstream import CATALOG_SOURCES, MLIR_VERSION, holds_mlir, upstream_files
from mlird.text.regex import regex
from mlird.workspace.config import Config
from mlird.workspace.programs.finding import version_of
from mlird.workspace.tablegen.includes import IncludeGraph
from mlird.workspace.tablegen.survey import Survey, read_compile_commands

_DEFINITION = regex(rb"def(?<![\w/]def)m?[\s:]")
_REWRITE = regex(rb":\s*Pat(?:tern)?\s*<")
_DECLARATION = regex(rb"let\s+(?:arguments|results|summary|mnemonic|assemblyFormat)\b|Op\w*\s*<\s*(?:\w+,\s*)?\"")
_BASES = frozenset({"OpBase.td", "DialectBase.td"})


class Plan:
    def __init__(self, survey: Survey, config: Config, includes: Sequence[str], installed: Sequence[Path]) -> None:
        given = [*includes, *config.includes]
        commands = read_compile_commands(survey.compile_commands)
        built = [each for file, folders in commands.items() for each in folders if each != os.path.dirname(file)]
        built = list(dict.fromkeys(built))
        own_mlir = list(filter(holds_mlir, (*given, *built, *survey.mlir_folders)))
        self.upstream = list(dict.fromkeys([*own_mlir, *map(str, installed[:1])]))
        """The include folders that hold MLIR, the one that counts first."""
        others = [each for folder in survey.other_projects for each in (folder, os.path.join(folder, "include"))]
        tree = self._own([*(config.td_files or ()), *survey.files, *sorted(survey.vendored_files)])
        self.graph = IncludeGraph(given, built, tree, [*self.upstream, *others])

        found = self._own(survey.files)
        found += self._adopted(survey.vendored_files, set(found))
        excluded = tuple(path + os.sep for path in config.td_exclude)
        chosen = found if config.td_files is None else self._own(config.td_files)
        self.files = [path for path in chosen if not (path + os.sep).startswith(excluded) and self._uses_mlir(path)]
        self._are_named = config.td_files is not None
        # The installed MLIR is only a guess at the project's, and then the catalog's own version is near enough.
        is_other_version = installed and version_of(str(installed[0])) != MLIR_VERSION
        self._reads_upstream = bool(own_mlir or (self.files and is_other_version))

    def is_upstream(self, path: str) -> bool:
        return any(path.startswith(os.path.join(folder, "mlir", "")) for folder in self.upstream)

    def jobs(self) -> list[dict[str, Any]]:
        """The arguments of `worker.import_folder`, but for the program."""
        graph = self.graph
        upstream = self._changed_upstream() if self._reads_upstream else []
        own = self.files if self._are_named else filter(self._may_define, self.files)
        wanted = [*own, *filter(self._may_define, upstream)]
        included = {file for path in wanted for file in graph.closure(path) if file != path}
        folders = defaultdict(list)
        for path in sorted(wanted, key=lambda path: (-len(graph.closure(path)), path)):
            must_compile = path not in included and not graph.source(path).is_lit_test
            file = {"path": path, "includes": graph.folders_for(path), "must_compile": must_compile}
            folders[os.path.dirname(path)].append(file)
        foreign = [os.path.join(folder, "mlir") for folder in self.upstream]
        return [{"folder": folder, "files": folders[folder], "upstream": foreign} for folder in sorted(folders)]

    def inputs(self, job: dict[str, Any]) -> dict[str, str]:
        """The digest of each file that a job depends on."""
        paths = {path for file in job["files"] for path in self.graph.closure(file["path"])}
        return {path: self.graph.source(path).digest for path in sorted(paths)}

    def _own(self, paths: Iterable[str]) -> list[str]:
        return [path for path in dict.fromkeys(paths) if not self.is_upstream(path)]

    def _adopted(self, packages: Mapping[str, str], own: set[str]) -> list[str]:
        """A copy of another project never includes its host's files. A plugin that lies beside such copies does."""
        vendored = self._own(sorted(packages))
        plugins = {packages[path] for path in vendored if not own.isdisjoint(self.graph.closure(path))}
        return [path for path in vendored if packages[path] in plugins]

    def _uses_mlir(self, path: str) -> bool:
        sources = map(self.graph.source, self.graph.closure(path))
        return any(name.startswith("mlir/") for source in sources for name in source.names)

    def _may_define(self, path: str) -> bool:
        """False for passes, rewrite patterns and the wrappers of bindings, which only repeat what they include."""
        graph = self.graph
        text = graph.source(path).text
        if not _DEFINITION.search(text):
            included = [file for file, _ in graph.included(path)]
            return len(self._own(included)) > 1 or os.path.dirname(path) in map(os.path.dirname, included)
        if b"Pat" in text and not _DECLARATION.search(text) and _REWRITE.search(text):
            return False
        return any(os.path.basename(file) in _BASES for file in graph.closure(path))

    def _changed_upstream(self) -> list[str]:
        """The files of those of MLIR's folders that differ from what the catalog was made from."""
        include, graph = self.upstream[0], self.graph
        digests = json.loads(CATALOG_SOURCES.read_bytes())
        known = {os.path.join(include, *name.split("/")): digest for name, digest in digests.items()}
        files = upstream_files(include)
        changed = {path for path in files if graph.source(path).digest != known.get(path)}
        dialects = [path for path in files if Path(path).relative_to(include).parts[1] == "Dialect"]
        dialects += [path for path in files if os.path.basename(path) == "BuiltinOps.td"]
        folders = {os.path.dirname(path) for path in dialects if changed and changed & graph.closure(path).keys()}
        return [path for path in dialects if os.path.dirname(path) in folders]

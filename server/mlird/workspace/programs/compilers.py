"""Finds the compiler that knows a file's dialects, and has it print IR in the generic form."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mlird.text.limits import MAX_FILE_SIZE
from mlird.text.regex import regex
from mlird.workspace import cache
from mlird.workspace.config import Config
from mlird.workspace.programs import bindings_opt
from mlird.workspace.programs.bindings import Bindings
from mlird.workspace.programs.builds import builds_of
from mlird.workspace.programs.environments import Package
from mlird.workspace.programs.finding import Programs, Unavailable, opt_tools_in, search_path, version_of
from mlird.workspace.programs.running import Failed, Limits, Outcome, run

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

_GENERIC = ("--mlir-print-op-generic", "--mlir-print-debuginfo", "--allow-unregistered-dialect")
_ELIDING = ("--mlir-elide-elementsattrs-if-larger=16384", "--mlir-elide-resource-strings-if-larger=131072")
_BY_PARTS = ("--split-input-file", "--mlir-print-local-scope", "--verify-each=0")
# So that a function reads without its callees, and text with a fault still has types. MLIR 19 lacks the flag.
_UNVERIFIED = "--mlir-very-unsafe-disable-verifier-on-parsing"
_LOADS_DIALECTS = regex(r"--?(?:load-dialect-plugin|irdl-file)(=.*)?")
_LONGEST_LIST = 1 << 20


@dataclass(frozen=True, slots=True)
class Compiler:
    """A `*-opt` tool, or Python bindings that act as one. Printing and decoding raise `Failed`."""

    name: str
    command: tuple[str, ...]
    version: str
    """Another whenever it may read text differently."""
    bindings: Package | None = field(default=None, compare=False)

    def dialects(self, limits: Limits) -> Set[str]:
        """Empty for a program that does not tell, or is no MLIR tool."""
        if self.bindings:
            packages = [self.bindings]
            return {"builtin", *Bindings(lambda: packages).dialects()}
        key = cache.key_of(["dialects", self.command, self.version])
        if (found := cache.load(key)) is None:
            try:
                listed = run([*self.command, "--show-dialects"], b"", limits._replace(output=_LONGEST_LIST)).output
            except Failed:
                return set()
            found = re.findall(r"[\w$]+", listed.partition("Available Dialects:")[2])
            # One that fails today, for want of a library, may work tomorrow.
            if found:
                cache.store(key, found)
        return set(found)

    def print_parts(self, text: str, limits: Limits, *, keeps_weights: bool = False) -> Outcome:
        """Each `// -----` part that it can parse, with the place of each op and argument in the text."""
        command = [*self.command, *_GENERIC, *_BY_PARTS, *(() if keeps_weights else _ELIDING)]
        try:
            given = text.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            raise Failed("was not asked, because the text is not Unicode") from None
        outcome = run([*command, _UNVERIFIED], given, limits)
        if outcome.status and _UNVERIFIED in outcome.log:
            outcome = run(command, given, limits)
        if outcome.status not in (0, 1):
            raise outcome.failure()
        return outcome

    def decode(self, data: memoryview, limits: Limits, keeps_weights: bool, stored_in: str | None = None) -> str:
        """Bytecode. With `stored_in`, jaxlib turns that stable dialect into the ones that it stands for."""
        flags = [*_GENERIC, *(() if keeps_weights else _ELIDING), *([f"--stored-in={stored_in}"] if stored_in else [])]
        outcome = run([*self.command, *flags], data, limits)
        if outcome.status:
            raise outcome.failure()
        return outcome.output


class Compilers:
    """Those that may serve one file. Once made, it needs nothing of the workspace, and may go to another thread."""

    def __init__(self, workspace: Workspace, path: Path | None) -> None:
        project = workspace.project_of(path)
        self.config = project.config if project else Config()
        self.programs: Programs = workspace.programs(workspace.root_of(path) or (path.parent if path else Path.cwd()))
        self._by_user, self._environment = workspace.choices.opt_tool, workspace.bindings_for(path)

    def limits(self, stop: threading.Event | None = None) -> Limits:
        return Limits(self.config.opt_timeout, MAX_FILE_SIZE, stop)

    def named(self) -> Compiler | None:
        """By the user or the project. Raises `Unavailable`."""
        program = self.programs.opt_tool(self._by_user, self.config.opt_tool)
        return _tool(program, _loading(self.config.opt_arguments)) if program else None

    def choose(
        self, unread: Set[str], used: Set[str], limits: Limits, listed: dict[Compiler, Set[str]]
    ) -> Compiler | None:
        """The named one; else the first that has all the dialects in use; else that with most of the unread ones.

        `listed` keeps the dialects of each that was tried.
        """
        try:
            if named := self.named():
                return named
        except Unavailable:
            return None
        best, most = None, (0, 0)
        for compiler in self._found():
            if (known := listed.get(compiler)) is None:
                known = compiler.dialects(limits)
                if limits.stop and limits.stop.is_set():
                    return None
                listed[compiler] = known
            if used <= known:
                return compiler
            if unread & known and (score := (len(unread & known), len(used & known))) > most:
                best, most = compiler, score
        return best

    def jaxlib(self) -> Compiler | None:
        """Raises `Unavailable` if it is there but may not run."""
        packages = (each for each in self._environment.packages if each.name == "jaxlib")
        found = next(filter(None, map(_bindings, packages)), None)
        if found and self.programs.untrusted:
            raise Unavailable(f"{found.name} could, but is not run; {self.programs.how_to_trust}")
        return found

    def _found(self) -> Iterator[Compiler]:
        if self.programs.untrusted:
            return
        for folder in builds_of(self.programs.root, self.config).tool_folders:
            yield from map(_tool, opt_tools_in(str(folder)))
        packages = self._environment.packages
        for package in packages:
            yield from (_tool(str(path), (), package.title) for path in package.opt_tools if path.is_file())
        yield from filter(None, map(_bindings, packages))
        on_path = [path for folder in search_path() for path in opt_tools_in(folder)]
        yield from map(_tool, sorted(on_path, key=version_of, reverse=True))


def _tool(path: str, arguments: Sequence[str] = (), release: str = "") -> Compiler:
    try:
        status = os.stat(path)
        stamp = f"{status.st_mtime_ns} {status.st_size}"
    except OSError:
        stamp = ""
    return Compiler(os.path.basename(path), (path, *arguments), f"{release} {stamp}")


def _bindings(package: Package) -> Compiler | None:
    if package.name not in bindings_opt.PACKAGES or package.python is None:
        return None
    # Isolated, so that only the environment's own packages are imported.
    command = (str(package.python), "-I", bindings_opt.__file__, package.name)
    return Compiler(package.title, command, package.title, package)


def _loading(arguments: Sequence[str]) -> list[str]:
    """Those that load dialects. Any other might run a pass, and the print would not be of the user's text."""
    found: list[str] = []
    for index, argument in enumerate(arguments):
        if match := _LOADS_DIALECTS.fullmatch(argument):
            found += arguments[index : index + (1 if match[1] else 2)]
    return found

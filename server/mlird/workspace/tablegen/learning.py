"""Learns one project: its configuration, and the dialects in its `.td` files. Safe to run on any thread."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mlird.ods.upstream import digest, mlir_include_folders
from mlird.text.spelling import nearest
from mlird.workspace.choices import Choices
from mlird.workspace.config import CONFIG_NAME, Config, absolute, notice_on, read_config
from mlird.workspace.notices import CONFIG, MISSING_TOOL, Notice
from mlird.workspace.programs.finding import Programs, Unavailable
from mlird.workspace.tablegen.survey import MAX_FOLDERS, Survey, survey

if TYPE_CHECKING:
    from mlird.workspace.tablegen.planning import Plan

_NOT_LOADED = "so this project's own dialects are not loaded"
_PACKAGES = "on Debian or Ubuntu, 'apt install llvm-22 libmlir-22-dev' gives it"


class DialectPart(NamedTuple):
    """What one folder adds to a dialect."""

    dialect: str
    home: str
    """The file of the dialect's own `def`."""
    data: str
    """The importer's data, as JSON."""
    is_upstream: bool
    """The dialect is one of MLIR's."""
    is_partial: bool


class Project(NamedTuple):
    root: Path
    config: Config = Config()
    parts: Mapping[str, tuple[DialectPart, ...]] = {}
    """By the folder that gave them."""
    notices: tuple[Notice, ...] = ()
    inputs: tuple[str, ...] = ()
    """The files and folders whose change may make it out of date."""
    damage: Mapping[str, int] = {}
    """By folder, how bad the state of the files was that gave its parts."""

    def digest(self) -> str:
        """Of all that decides which definitions apply."""
        parts = [f"{part.is_upstream}{part.data}" for parts in self.parts.values() for part in parts]
        return digest(os.fsencode("\n".join([str(self.root), repr(self.config.without), *parts])))


def learn(
    programs: Programs,
    choices: Choices,
    earlier: Project | None = None,
    report: Callable[[float], None] = lambda _: None,
) -> Project:
    """Where something has broken since `earlier`, what was known then is kept."""
    project = _learn(programs, choices, earlier, report)
    notices = [
        notice_on(project.root, "without", name, complaint)
        for name in project.config.without
        if (complaint := about_unknown_dialect(name, [project]))
    ]
    return project._replace(notices=(*project.notices, *notices))


def about_unknown_dialect(name: str, projects: Iterable[Project]) -> str | None:
    """None if there is a dialect of that name."""
    from mlird.dialects.bundled import bundled_registry

    learnt = (part.dialect for project in projects for parts in project.parts.values() for part in parts)
    names = {*bundled_registry().loaders, *learnt}
    guess = nearest(name, names)
    return None if name in names else f"there is no dialect '{name}'" + (f"; did you mean '{guess}'?" if guess else "")


def _learn(programs: Programs, choices: Choices, earlier: Project | None, report: Callable[[float], None]) -> Project:
    root = programs.root
    config, notices = read_config(root)
    config = config or (earlier.config if earlier else Config())
    found = Survey() if config.td_files == () else survey(str(root), frozenset(config.td_exclude))
    if found.is_cut_short and config.td_files is None:
        message = f"only {MAX_FOLDERS:,} folders of {root} were searched; set 'td-files' in {CONFIG_NAME}"
        notices.append(Notice(CONFIG, message))
    project = Project(root, config, notices=tuple(notices), inputs=(str(root / CONFIG_NAME), *found.compile_commands))
    includes = [absolute(name, root) for name in choices.includes]
    if not (found.files or found.mlir_folders or config.td_files or config.includes or includes):
        return project

    from mlird.workspace.tablegen.planning import Plan

    installed = mlir_include_folders()
    plan = Plan(found, config, includes, installed)
    jobs = plan.jobs()
    folders = {os.path.dirname(path) for path in (*found.files, *plan.files)}
    project = project._replace(inputs=(*project.inputs, *plan.graph.sources, *sorted(folders)))
    if plan.files and not plan.upstream:
        hint = f"{_PACKAGES}, or name its folder under 'includes' in {CONFIG_NAME}"
        return _with_missing(project, f"MLIR's include folder was not found, {_NOT_LOADED}; {hint}")
    if not jobs:
        return project
    builds = [os.path.dirname(path) for path in found.compile_commands]
    try:
        tblgen = programs.chosen(choices.tblgen, config.tblgen)
    except Unavailable as cause:
        project, tblgen = _with_missing(project, str(cause)), None
    if not (tblgen := tblgen or programs.find_tblgen(plan.upstream[0], builds, installed)):
        hint = f"{_PACKAGES}, or name it with the setting 'mlird.tblgen' or with --tblgen"
        return _with_missing(project, f"llvm-tblgen was not found, {_NOT_LOADED}; {hint}")
    answers = _answers(plan, [job | {"tblgen": tblgen} for job in jobs], report)
    return _with_answers(project, plan, answers, earlier)


def configure(root: Path) -> Project:
    """The project without its dialects, which Toy files have no use for."""
    config, notices = read_config(root)
    return Project(root, config or Config(), notices=tuple(notices))


def _with_missing(project: Project, message: str) -> Project:
    return project._replace(notices=(*project.notices, Notice(MISSING_TOOL, message)))


def _answers(plan: Plan, jobs: list[dict[str, Any]], report: Callable[[float], None]) -> dict[str, Any]:
    """By folder: from the cache, or else from a worker."""
    from mlird.workspace import cache
    from mlird.workspace.tablegen.includes import read_source

    program = os.stat(jobs[0]["tblgen"])
    keys = [cache.key_of([job, plan.inputs(job), program.st_size, program.st_mtime_ns]) for job in jobs]
    answers = list(map(cache.load, keys))
    if missing := [position for position, answer in enumerate(answers) if answer is None]:
        from mlird.workspace.tablegen.workers import run_jobs

        report(0)
        for done, (index, answer) in enumerate(run_jobs([jobs[position] for position in missing]), 1):
            position = missing[index]
            answers[position], inputs = answer, plan.inputs(jobs[position])
            # The key must stand for what was read, and a file may have been saved meanwhile.
            is_current = all(read_source(path).digest == digest for path, digest in inputs.items())
            if answer and answer["is_repeatable"] and is_current and inputs.keys() >= set(answer.pop("read")):
                cache.store(keys[position], answer)
            report(done / len(missing))
        cache.prune()
    return {job["folder"]: answer for job, answer in zip(jobs, answers, strict=True)}


def _with_answers(project: Project, plan: Plan, answers: dict[str, Any], earlier: Project | None) -> Project:
    from mlird.workspace.tablegen.td_failures import judge_import

    parts: dict[str, tuple[DialectPart, ...]] = {}
    notices = list(project.notices)
    damage: dict[str, int] = {}
    own_folders = {os.path.dirname(path) for path in plan.files}

    def is_whole(home: str) -> bool:
        """Not so for a dialect from elsewhere that the project includes parts of, or one made up for a lit test."""
        return os.path.dirname(home) in own_folders and not plan.graph.source(home).is_lit_test

    for folder, answer in answers.items():
        damage[folder], found = judge_import(folder, answer, plan)
        if not plan.is_upstream(folder + os.sep) or Path(folder).is_relative_to(project.root):
            notices += found
        if earlier and earlier.parts.get(folder) and earlier.damage[folder] < damage[folder]:
            parts[folder], damage[folder] = earlier.parts[folder], earlier.damage[folder]
            continue
        parts[folder] = tuple(
            DialectPart(
                **part,
                is_upstream=(is_upstream := plan.is_upstream(part["home"]) or not part["home"]),
                is_partial=bool(damage[folder]) or not (is_upstream or is_whole(part["home"])),
            )
            for part in (answer["parts"] if answer else ())
        )
    return project._replace(parts=parts, notices=tuple(dict.fromkeys(notices)), damage=damage)

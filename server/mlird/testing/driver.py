"""The child process that runs tests through lit, one after another.

It is run as a script, perhaps by the build's own Python, so it imports nothing of mlird's and needs only Python 3.8.
Its argument is a lit: a script that starts one, or the folder that holds the package. Each line of its input is a job
in JSON, and gets one line in reply, after one with the code STARTED if the test runs.
"""

from __future__ import annotations

import copy
import inspect
import io
import json
import os
import re
import runpy
import shutil
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from typing import Any

# The last step of lit's substitutions sees FileCheck as the suite spells it, perhaps with its folder.
_BEFORE_FILECHECK = r"""(?<![^\s|;&(])(?=["']?(?:[^\s|;&]*[/\\])?(?:FileCheck|filecheck)(?:-\d+)?(?:\.exe)?["']?\s)"""
_NAMES_THE_FOLDER = re.compile(r"%\W*[Sp]\b")
_LONGEST_OUTPUT = 1 << 20
_LARGEST_FILE = 1 << 30


def main(origin: str) -> None:
    # Neither a configuration nor a test may read the jobs, or print among the replies.
    jobs, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
    is_script = os.path.isfile(origin)
    # In the place of this script's folder.
    sys.path[0] = os.path.dirname(os.path.realpath(origin)) if is_script else origin
    # Under this name the script only says where its lit is, and with which parameters it would start.
    driver = _Driver(runpy.run_path(origin, run_name="mlird").get("builtin_parameters", {}) if is_script else {})
    for line in jobs:
        for code, log in driver.run(json.loads(line)):
            print(json.dumps({"code": code, "log": log}), file=replies, flush=True)


class _Driver:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = {**parameters, "output_limit": _LONGEST_OUTPUT}
        self._loaded: dict[tuple[str, ...], tuple[Any, dict[Any, Any], dict[Any, Any]]] = {}
        """For each list of tool folders: lit's settings, and its caches of suites and of their local configurations."""

    def run(self, job: dict[str, Any]) -> Iterator[tuple[str, str]]:
        folders = tuple(job["folders"])
        if folders not in self._loaded:
            self._loaded[folders] = self._settings(folders), {}, {}
        settings = self._loaded[folders][0]
        complaints = io.StringIO()
        try:
            with redirect_stderr(complaints):
                place = _place(job, *self._loaded[folders])
            is_loaded = not settings.numErrors
        except SystemExit:
            is_loaded = False
        if not is_loaded:
            del self._loaded[folders]
            yield "UNLOADED", complaints.getvalue()
        elif place is None:
            yield "ELSEWHERE", ""
        elif not job["is_named"] and job["suite"] and _is_left_out(*place[1:]):
            yield "UNSUPPORTED", "its suite does not count it as a test"
        else:
            yield "STARTED", ""
            yield _execute(job, settings, *place)

    def _settings(self, folders: tuple[str, ...]) -> Any:
        from lit.LitConfig import LitConfig

        known = {
            "progname": "lit",
            "path": list(folders),
            "quiet": True,
            "diagnostic_level": "error",
            "useValgrind": False,
            "valgrindLeakCheck": False,
            "valgrindArgs": [],
            "noExecute": False,
            "debug": False,
            "isWindows": os.name == "nt",
            "order": "lexical",
            "params": self._parameters,
        }
        # Each release takes its own choice of these.
        return LitConfig(**{name: known[name] for name in inspect.signature(LitConfig).parameters if name in known})


def _place(job: dict[str, Any], settings: Any, suites: Any, local: Any) -> tuple[Any, tuple[str, ...], Any] | None:
    """The suite, the test's path in it, and its configuration. None if the suite is for other sources."""
    from lit import Test, TestingConfig, discovery

    folder, name = os.path.split(job["path"])
    if job["suite"] is None:
        config = TestingConfig.TestingConfig.fromdefaults(settings)
        # An earlier test of the same name may have left its `%t`.
        shutil.rmtree(run := os.path.join(job["scratch"], "run"), ignore_errors=True)
        return Test.TestSuite("mlird", folder, run, config), (name,), config
    suite, _ = discovery.getTestSuite(job["suite"], settings, suites)
    steps = os.path.relpath(os.path.realpath(folder), os.path.realpath(suite.source_root)).split(os.sep)
    inner = tuple(each for each in steps if each != os.curdir)
    if os.pardir in inner:
        return None
    return suite, (*inner, name), discovery.getLocalConfig(suite, inner, settings, local)


def _is_left_out(inner: tuple[str, ...], config: Any) -> bool:
    """Whether lit passes over the file when it searches a folder."""
    is_excluded = "Output" in inner or any(each in config.excludes for each in inner)
    return is_excluded or not (config.standalone_tests or inner[-1].endswith(tuple(config.suffixes)))


def _execute(job: dict[str, Any], settings: Any, suite: Any, inner: tuple[str, ...], config: Any) -> tuple[str, str]:
    import lit.formats

    from lit import Test, TestRunner

    class TestOfCopy(Test.Test):  # type: ignore[misc]
        def getSourcePath(self) -> str:
            return str(job["copy"])

    config = copy.copy(config)
    own = TestRunner.getDefaultSubstitutions(Test.Test(suite, inner, config), job["scratch"], job["scratch"])
    config.substitutions = [*config.substitutions, *(each for each in own if _NAMES_THE_FOLDER.match(each[0]))]
    if job["recorder"]:
        config.substitutions.append((_BEFORE_FILECHECK, f"{job['recorder']} "))
    if job["options"]:
        options = f"{config.environment.get('FILECHECK_OPTS', '')} {job['options']}"
        config.environment = {**config.environment, "FILECHECK_OPTS": options}
    test = TestOfCopy(suite, inner, config)
    result = (config.test_format or lit.formats.ShTest()).execute(test, settings)
    if not job["recorder"]:
        # This weighs `XFAIL:`.
        test.setResult(result)
    return result.code.name, result.output


if __name__ == "__main__":
    main(sys.argv[1])

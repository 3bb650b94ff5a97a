"""The child process that runs one test through lit. It is run as a script, so it imports nothing of mlird's.

Its argument is a scratch folder with `job.json`, to which it adds `result.json`.
"""

from __future__ import annotations

import io
import json
import os
import re
import shlex
import sys
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

# The last step of lit's substitutions sees FileCheck as the suite spells it, perhaps with its folder.
_FILECHECK = r"""(?<![^\s|;&(])["']?(?:[^\s|;&]*[/\\])?(?:FileCheck|filecheck)(?:-\d+)?(?:\.exe)?["']?(?=\s)"""
_NAMES_THE_FOLDER = re.compile(r"%\W*[Sp]\b")
_LONGEST_OUTPUT = 1 << 20


class _BrokenSuite(Exception):
    pass


def main(scratch: Path) -> None:
    job = json.loads((scratch / "job.json").read_text())
    if job["lit"] not in sys.path:
        sys.path.insert(0, job["lit"])
    try:
        result = _run(job, scratch)
    except _BrokenSuite as failure:
        result = {"code": "UNRESOLVED", "log": str(failure), "configuration": None}
    (scratch / "result.json").write_text(json.dumps(result))


def _run(job: dict[str, Any], scratch: Path) -> dict[str, Any]:
    import lit.formats

    from lit import LitConfig, Test, TestRunner

    class ShTest(lit.formats.ShTest):  # type: ignore[misc]
        """Suites written for an earlier lit ask for the system's shell, which this one gives only when pressed."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"force_execute_external": True})

    class TestOfCopy(Test.Test):  # type: ignore[misc]
        def getSourcePath(self) -> str:
            return str(job["copy"])

    lit.formats.ShTest = ShTest
    settings = LitConfig.LitConfig(
        progname="lit",
        path=job["folders"],
        diagnostic_level="error",
        useValgrind=False,
        valgrindLeakCheck=False,
        valgrindArgs=[],
        noExecute=False,
        debug=False,
        isWindows=os.name == "nt",
        order="lexical",
        params={"output_limit": _LONGEST_OUTPUT},
        maxIndividualTestTime=0,
    )
    place, configuration = _place_in_suite(job, settings, scratch)
    suite, _, config = place
    if suite.exec_root == suite.source_root:
        suite.exec_root = str(scratch / "run")
    own = TestRunner.getDefaultSubstitutions(Test.Test(*place), str(scratch), str(scratch))
    config.substitutions += [each for each in own if _NAMES_THE_FOLDER.match(each[0])]
    config.environment |= job["environment"]
    if job["recorder"]:
        config.substitutions.append((_FILECHECK, shlex.join([sys.executable, "-IS", job["recorder"], str(scratch)])))
    test = TestOfCopy(*place)
    result = (config.test_format or ShTest()).execute(test, settings)
    if not job["recorder"]:
        # This weighs `XFAIL:`.
        test.setResult(result)
    return {"code": result.code.name, "log": result.output, "configuration": configuration}


def _place_in_suite(job: dict[str, Any], settings: Any, scratch: Path) -> tuple[tuple[Any, Any, Any], str | None]:
    """The suite, the test's path in it and its configuration; and the folder of the file that gave those."""
    from lit import Test, TestingConfig, discovery

    path = Path(job["path"])
    for folder, is_built in job["suites"]:
        try:
            with redirect_stderr(io.StringIO()) as complaints:
                suite, _ = discovery.getTestSuite(folder, settings, {})
                root = Path(suite.source_root).resolve()
                # A build may hold other projects' suites under the same name.
                if path.parent.resolve().is_relative_to(root):
                    inner = (*path.parent.resolve().relative_to(root).parts, path.name)
                    return (suite, inner, discovery.getLocalConfig(suite, inner[:-1], settings, {})), folder
        except SystemExit:
            # A configuration among the sources mostly needs the values that a build fills in.
            if is_built:
                cause = complaints.getvalue().strip().rpartition("\n")[2]
                raise _BrokenSuite(f"lit can't load the configuration in {folder}: {cause}") from None
    config = TestingConfig.TestingConfig.fromdefaults(settings)
    return (
        Test.TestSuite("mlird", str(path.parent), str(scratch / "run"), config, settings),
        (path.name,),
        config,
    ), None


if __name__ == "__main__":
    main(Path(sys.argv[1]))

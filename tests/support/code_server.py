"""Runs code-server (VS Code with its window in a browser) on loopback, with all its state in a given folder."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.oracles import version_of

USER_SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.hover.delay": 1_000_000,
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# A list that Ctrl+Space has opened takes Enter even for a finished word, which one that typing has opened does not.
SUGGEST_AS_IF_TYPED = "F6"
KEYBINDINGS = [{"key": SUGGEST_AS_IF_TYPED, "command": "editor.action.triggerSuggest", "args": {"auto": True}}]


@dataclass
class CodeServer:
    program: Path
    extensions: Path

    def version(self, home):
        return version_of(self.program, "--version", env=self._environment(home))

    def install(self, vsix, home):
        command = self._command(home, "--install-extension", vsix)
        subprocess.run(command, env=self._environment(home), check=True, timeout=300)

    @contextmanager
    def serving(self, home, *, trusted):
        """Yields the URL of a running server."""
        (home / "data/User").mkdir(parents=True)
        (home / "data/User/settings.json").write_text(json.dumps(USER_SETTINGS))
        (home / "data/User/keybindings.json").write_text(json.dumps(KEYBINDINGS))
        options = ["--bind-addr", "127.0.0.1:0", "--auth", "none"]
        options += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        if trusted:
            options.append("--disable-workspace-trust")
        with subprocess.Popen(
            self._command(home, *options),
            env=self._environment(home),
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                yield _announced_url(process.stdout)
            finally:
                os.killpg(process.pid, signal.SIGKILL)

    def _command(self, home, *arguments):
        return [self.program, "--user-data-dir", home / "data", "--extensions-dir", self.extensions, *arguments]

    def _environment(self, home):
        return os.environ | {
            # The launcher runs the first node on PATH, and no extension starts on one older than its own.
            "PATH": f"{self.program.parent}{os.pathsep}{os.environ['PATH']}",
            "EXTENSIONS_GALLERY": "{}",
            "XDG_CACHE_HOME": str(home / "cache"),
            "XDG_CONFIG_HOME": str(home / "config"),
            "XDG_DATA_HOME": str(home / "share"),
        }


def _announced_url(output):
    for line in output:
        if found := re.search(r"listening on (http://\S+)", line):
            return found[1]
    raise RuntimeError("code-server ended before it listened")

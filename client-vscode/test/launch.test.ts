import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { after, describe, test } from "node:test";
import { LaunchSettings, planLaunch } from "../src/launch";

describe("choosing the program", { skip: process.platform === "win32" && "the stand-ins are shell scripts" }, () => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "mlird-"));
  after(() => fs.rmSync(root, { recursive: true }));

  /** A stand-in for Python that answers the version probe. */
  function fakePython(name: string, isRecent: boolean): string {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `#!/bin/sh\necho ${isRecent ? "True" : "False"}\n`, { mode: 0o755 });
    return file;
  }

  const old = fakePython("old/python3", false);
  const recent = fakePython("recent/python3.12", true);
  const contained = fakePython("project/bin/python3", true);
  fs.symlinkSync(path.dirname(contained), path.join(root, "link"));

  function plan(settings: Partial<LaunchSettings>, folders: string[], trusted = true) {
    const searchPath = folders.map((folder) => (folder.startsWith("/") ? root + folder : folder)).join(":");
    return planLaunch(
      { python: "", serverCommand: [], ...settings },
      { bundle: root, workspaceFolders: [path.join(root, "project")], trusted, searchPath },
    );
  }

  test("an old Python is passed over, and the bundle runs isolated", async () => {
    const launch = await plan({}, ["/old", "/recent"]);
    assert.deepEqual([launch.command, ...launch.args], [recent, "-I", "-S", root]);
    assert.equal(launch.options.cwd, root);
  });

  test("each failure names its setting", async () => {
    await assert.rejects(plan({}, ["/old"]), { setting: "mlird.python", message: /found none on PATH/ });
    await assert.rejects(plan({ python: old }, ["/recent"]), { message: /is not Python 3.11/ });
    await assert.rejects(plan({ serverCommand: ["absent"] }, ["/recent"]), { setting: "mlird.serverCommand" });
  });

  test("a server command keeps its arguments", async () => {
    const launch = await plan({ serverCommand: ["python3.12", "-m", "mlird"] }, ["/recent"]);
    assert.deepEqual([launch.command, ...launch.args], [recent, "-m", "mlird"]);
  });

  test("a program in the workspace needs trust", async () => {
    for (const python of [contained, "bin/python3", "${workspaceFolder}/bin/python3"]) {
      assert.equal((await plan({ python }, [])).command, contained);
      await assert.rejects(plan({ python }, [], false), { message: /trust the workspace/ });
    }
  });

  test("PATH loses relative entries, and those in an untrusted workspace", async () => {
    const launch = await plan({}, ["", ".", "bin", "/project/bin", "/link", "/recent"], false);
    assert.equal(launch.command, recent);
    assert.equal(launch.options.env.PATH, path.dirname(recent));
  });
});

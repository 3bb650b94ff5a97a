// Builds mlird.vsix: the bundled client, and the server with its dependencies as pure Python.
// The environment variable PYTHON names the interpreter whose pip is used.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const client = path.dirname(import.meta.dirname);
const project = path.dirname(client);
const dist = path.join(client, "dist");
const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
const COMPILED = /\.(so|pyd|dll|dylib|pyc)$/;

function pip(...args) {
  execFileSync(python, ["-m", "pip", "--quiet", "--disable-pip-version-check", ...args], {
    stdio: "inherit",
    env: { ...process.env, MLIRD_PURE_PYTHON: "1" },
  });
}

/** Builds from a copy, because setuptools would add what earlier builds left in the checkout. */
function buildWheel(scratch) {
  const source = path.join(scratch, "source");
  const inputs = /^(server|pyproject\.toml|setup\.py|README\.md|NOTICES\.md)$/;
  for (const name of fs.readdirSync(project).filter((name) => inputs.test(name))) {
    fs.cpSync(path.join(project, name), path.join(source, name), {
      recursive: true,
      filter: (file) => !COMPILED.test(file) && !file.endsWith(".egg-info"),
    });
  }
  pip("wheel", "--no-deps", "--wheel-dir", scratch, source);
  return path.join(scratch, fs.readdirSync(scratch).find((name) => name.endsWith(".whl")));
}

function bundleServer(wheel) {
  const target = path.join(dist, "server");
  // With these, pip takes only wheels that suit every platform, and fails if there is none.
  const portable = ["--only-binary=:all:", "--platform=any", "--implementation=py", "--python-version=3.11"];
  pip("install", "--target", target, "--no-compile", ...portable, wheel);
  // Both record paths of the machine that builds.
  fs.rmSync(path.join(target, "bin"), { recursive: true, force: true });
  const metadata = fs.readdirSync(target).find((name) => /^mlird-.*\.dist-info$/.test(name));
  fs.rmSync(path.join(target, metadata, "direct_url.json"), { force: true });
  // Python runs a folder through its __main__.py, with that folder first on the module path.
  fs.writeFileSync(path.join(target, "__main__.py"), 'import runpy\n\nrunpy.run_module("mlird", run_name="__main__")\n');
}

fs.rmSync(dist, { recursive: true, force: true });
for (const name of ["CHANGELOG.md", "NOTICES.md"]) {
  fs.copyFileSync(path.join(project, name), path.join(client, name));
}
const { metafile } = await build({
  entryPoints: [path.join(client, "src/extension.ts")],
  outfile: path.join(dist, "extension.js"),
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});
const page = await build({
  entryPoints: ["graph.ts", "graph.css"].map((name) => path.join(client, "webview", name)),
  outdir: path.join(dist, "webview"),
  bundle: true,
  minify: true,
  target: "es2022",
  metafile: true,
});
const inputs = Object.keys({ ...metafile.inputs, ...page.metafile.inputs });
// Their licences ask that their text goes with the code.
const folders = inputs.map((file) => /^.*node_modules\/[^/]+/.exec(file)?.[0]);
const licences = [...new Set(folders.filter(Boolean))].sort().flatMap((folder) =>
  fs
    .readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${path.basename(folder)}\n\n${fs.readFileSync(path.join(folder, name), "utf8")}`),
);
fs.writeFileSync(path.join(dist, "licences.txt"), licences.join("\n\n"));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mlird-"));
try {
  bundleServer(buildWheel(scratch));
} finally {
  fs.rmSync(scratch, { recursive: true });
}
await createVSIX({
  cwd: client,
  packagePath: path.join(client, "mlird.vsix"),
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});

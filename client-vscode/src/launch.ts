// Chooses the program to start. It imports nothing from the editor, so that plain Node can test it.
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

export interface LaunchSettings {
  python: string;
  serverCommand: string[];
}

export interface Surroundings {
  /** The folder that holds the bundled server and its `__main__.py`. */
  bundle: string;
  workspaceFolders: string[];
  trusted: boolean;
  /** The value of PATH. */
  searchPath: string;
}

export interface Launch {
  command: string;
  args: string[];
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** A failure that the user can put right in the named setting. */
export class LaunchError extends Error {
  constructor(
    message: string,
    readonly setting: string,
  ) {
    super(message);
  }
}

const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
// -I keeps the working directory and PYTHONPATH off the module path; -S does the same for installed packages.
const ISOLATED = ["-I", "-S"];
const PROBE = "import sys; print(sys.version_info >= (3, 11))";
const PROBE_TIME_LIMIT_MS = 20_000;

export async function planLaunch(settings: LaunchSettings, around: Surroundings): Promise<Launch> {
  // Never start in the workspace: `python -m`, version managers' shims and Windows' search for programs all
  // look in the working directory. The server searches PATH as well, so it gets only the safe part.
  const options = { cwd: around.bundle, env: { ...process.env, PATH: searchFolders(around).join(path.delimiter) } };

  const [program, ...args] = settings.serverCommand;
  if (program) {
    return { command: configuredProgram(program, "mlird.serverCommand", around), args, options };
  }

  const pythons = settings.python
    ? [configuredProgram(settings.python, "mlird.python", around)]
    : PYTHON_NAMES.flatMap((name) => findPrograms(name, around));
  for (const python of pythons) {
    if (await isRecentPython(python, options)) {
      return { command: python, args: [...ISOLATED, around.bundle], options };
    }
  }
  throw new LaunchError(
    settings.python
      ? `"${settings.python}" is not Python 3.11 or later. Correct the setting mlird.python, or clear it to search PATH.`
      : "mlird needs Python 3.11 or later, and found none on PATH. Install one, or give its path in the setting mlird.python.",
    "mlird.python",
  );
}

function configuredProgram(name: string, setting: string, around: Surroundings): string {
  const [found] = findPrograms(name, around);
  if (found) {
    return found;
  }
  const trust = around.trusted ? "" : " If it lies inside the workspace, trust the workspace first.";
  throw new LaunchError(`mlird cannot run "${name}". Correct the setting ${setting}, or clear it.${trust}`, setting);
}

/** A bare name is looked up on PATH. A path may start with `~` or `${workspaceFolder}`, or be relative to the latter. */
function findPrograms(name: string, around: Surroundings): string[] {
  const expanded = name.replace(/^~(?=[/\\])/, os.homedir).replace(/^\$\{workspaceFolder\}/, ".");
  const isBare = path.basename(expanded) === expanded;
  const places = path.isAbsolute(expanded)
    ? [expanded]
    : (isBare ? searchFolders(around) : around.workspaceFolders).map((folder) => path.join(folder, expanded));
  const suffixes = process.platform === "win32" ? [".exe", ""] : [""];
  return places
    .flatMap((place) => suffixes.map((suffix) => place + suffix))
    .filter((file) => isExecutable(file) && mayRun(file, around));
}

function searchFolders(around: Surroundings): string[] {
  return around.searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder) && mayRun(folder, around));
}

function mayRun(file: string, around: Surroundings): boolean {
  return (
    around.trusted ||
    !around.workspaceFolders.some((folder) => contains(folder, file) || contains(realPath(folder), realPath(file)))
  );
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function realPath(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : file;
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

async function isRecentPython(python: string, options: Launch["options"]): Promise<boolean> {
  try {
    const probe = await promisify(execFile)(python, [...ISOLATED, "-c", PROBE], {
      ...options,
      timeout: PROBE_TIME_LIMIT_MS,
    });
    return probe.stdout.trim() === "True";
  } catch {
    return false;
  }
}

import * as vscode from "vscode";

interface PythonExtension {
  environments?: {
    getActiveEnvironmentPath(): { path: string } | undefined;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

/** The interpreter that is chosen in the Python extension, if that is running. */
export function chosenPython(): string {
  const python = extension();
  return (python?.isActive && python.exports?.environments?.getActiveEnvironmentPath()?.path) || "";
}

/** Calls `changed` once the Python extension has started, and at each new choice. It may be installed later. */
export function followPython(changed: () => unknown): vscode.Disposable {
  let listener: vscode.Disposable | undefined;
  const connect = async () => {
    // VS Code reports an extension that fails to start.
    const api = await extension()?.activate().then(undefined, () => undefined);
    if (api?.environments && !listener) {
      listener = api.environments.onDidChangeActiveEnvironmentPath(changed);
      changed();
    }
  };
  void connect();
  return vscode.Disposable.from(vscode.extensions.onDidChange(connect), { dispose: () => listener?.dispose() });
}

function extension(): vscode.Extension<PythonExtension | undefined> | undefined {
  return vscode.extensions.getExtension("ms-python.python");
}

import * as vscode from "vscode";
import { Server } from "./server";
import { ToyView } from "./toyView";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("mlird", { log: true });
  const started = new Server(context.asAbsolutePath("dist/server"), output);
  const toyView = new ToyView(started);
  server = started;

  context.subscriptions.push(
    output,
    toyView,
    vscode.commands.registerCommand("mlird.showMlir", (uri?: vscode.Uri) => toyView.show(uri, false)),
    vscode.commands.registerCommand("mlird.showMlirWithShapes", (uri?: vscode.Uri) => toyView.show(uri, true)),
    vscode.commands.registerCommand("mlird.restart", () => started.restart()),
    vscode.commands.registerCommand("mlird.showOutput", () => output.show()),
    vscode.workspace.onDidChangeConfiguration((change) => started.applySettings(change)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => started.restart()),
  );
  void started.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}

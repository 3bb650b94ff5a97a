import * as vscode from "vscode";
import { registerBytecode } from "./bytecode";
import { registerGraph } from "./graphView";
import { applyIndentationOnce, matchIndentation } from "./indentation";
import { LitTests } from "./litTests";
import { PassesView } from "./passesView";
import { followPython } from "./pythonChoice";
import { Server } from "./server";
import { dropSecondSigil } from "./sigils";
import { Slices } from "./slices";
import { showOpsFromLine } from "./sources";
import { Status } from "./status";
import { Suggestions } from "./suggestions";
import { TestOutputs } from "./testOutputs";
import { ToyView } from "./toyView";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  applyIndentationOnce(context.globalState);
  const output = vscode.window.createOutputChannel("mlird", { log: true });
  const status = new Status();
  const suggestions = new Suggestions();
  const started = new Server(context.asAbsolutePath("dist/server"), output, status, suggestions);
  void started.restart();
  const toyView = new ToyView(started, context.workspaceState);
  server = started;

  context.subscriptions.push(
    output,
    status,
    suggestions,
    toyView,
    new PassesView(started, context.workspaceState),
    new LitTests(started),
    new TestOutputs(started),
    new Slices(started),
    registerBytecode(started),
    matchIndentation(started),
    followPython(() => started.sendSettings()),
    vscode.workspace.onDidChangeTextDocument(dropSecondSigil),
    registerGraph(started, context.extensionUri),
    vscode.commands.registerTextEditorCommand("mlird.showOpsFromLine", (at) => void showOpsFromLine(started, at)),
    vscode.commands.registerCommand("mlird.showMlir", (uri?: vscode.Uri) => toyView.show(uri, false)),
    vscode.commands.registerCommand("mlird.showMlirWithShapes", (uri?: vscode.Uri) => toyView.show(uri, true)),
    vscode.commands.registerCommand("mlird.restart", () => started.restart()),
    vscode.commands.registerCommand("mlird.showOutput", () => output.show()),
    vscode.workspace.onDidChangeConfiguration((change) => started.applySettings(change)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => started.restart()),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}

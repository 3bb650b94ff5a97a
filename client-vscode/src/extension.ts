import * as vscode from "vscode";
import { registerBytecode } from "./bytecode";
import { onDemand } from "./demand";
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
  // These show the Testing view and wake the Python extension, which a window without MLIR has no use for.
  started.onceNeeded(() => {
    context.subscriptions.push(new LitTests(started), followPython(() => started.sendSettings()));
  });
  output.info("The server will run once this window has MLIR or Toy.");
  context.subscriptions.push(onDemand(() => started.need()));
  const toyView = new ToyView(started, context.workspaceState);
  server = started;

  context.subscriptions.push(
    output,
    status,
    suggestions,
    toyView,
    new PassesView(started, context.workspaceState),
    new TestOutputs(started),
    new Slices(started),
    registerBytecode(started),
    matchIndentation(started),
    vscode.workspace.onDidChangeTextDocument(dropSecondSigil),
    registerGraph(started, context.extensionUri),
    vscode.commands.registerTextEditorCommand("mlird.showOpsFromLine", (at) => void showOpsFromLine(started, at)),
    vscode.commands.registerCommand("mlird.showMlir", (uri?: vscode.Uri) => toyView.show(uri, false)),
    vscode.commands.registerCommand("mlird.showMlirWithShapes", (uri?: vscode.Uri) => toyView.show(uri, true)),
    vscode.commands.registerCommand("mlird.restart", () => started.restart()),
    vscode.commands.registerCommand("mlird.showOutput", () => output.show()),
    vscode.workspace.onDidChangeConfiguration((change) => started.applySettings(change)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => started.restartIfNeeded()),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}

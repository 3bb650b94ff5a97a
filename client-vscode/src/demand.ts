import * as vscode from "vscode";

/** Only a hint that the server has work. It finds the fences itself. */
const FENCE = /(?:```|~~~)[ \t{.]*mlir(?![\w-])/i;

/** Calls `needed` at the first sign of MLIR in this window. Any Markdown file activates us, and most have none. */
export function onDemand(needed: () => void): vscode.Disposable {
  const look = (document: vscode.TextDocument) => isOurs(document) && found();
  const listeners = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(look),
    vscode.workspace.onDidChangeTextDocument(({ document }) => look(document)),
  );
  const found = () => {
    listeners.dispose();
    needed();
  };
  if (vscode.workspace.textDocuments.some(isOurs)) {
    found();
    return listeners;
  }
  const lookForTests = () => vscode.workspace.findFiles("**/lit.cfg.py", undefined, 1).then(([one]) => one && found());
  void lookForTests();
  return vscode.Disposable.from(listeners, vscode.workspace.onDidChangeWorkspaceFolders(lookForTests));
}

function isOurs(document: vscode.TextDocument): boolean {
  return document.languageId === "markdown"
    ? document.uri.scheme === "file" && FENCE.test(document.getText())
    : ["mlir", "toy"].includes(document.languageId);
}

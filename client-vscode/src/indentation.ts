import * as vscode from "vscode";

const APPLIED = "indentationApplied";

/**
 * In the first window after the install, VS Code can open a file before it has read our defaults for the language,
 * and that file keeps the indentation that was detected. Later windows know the defaults from the start.
 */
export function applyIndentationOnce(state: vscode.Memento): void {
  if (state.get(APPLIED)) {
    return;
  }
  void state.update(APPLIED, true);
  for (const editor of vscode.window.visibleTextEditors) {
    const settings = vscode.workspace.getConfiguration("editor", editor.document);
    if (editor.document.languageId === "mlir" && !settings.get("detectIndentation")) {
      editor.options = {
        tabSize: settings.get("tabSize"),
        indentSize: settings.get("indentSize"),
        insertSpaces: settings.get("insertSpaces"),
      };
    }
  }
}

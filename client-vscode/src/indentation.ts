import * as vscode from "vscode";
import { Server } from "./server";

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
    const { document } = editor;
    const settings = vscode.workspace.getConfiguration("editor", document);
    const isDetected = () => settings.get("detectIndentation") && /^[ \t]/m.test(document.getText());
    if (["mlir", "toy"].includes(document.languageId) && !isDetected()) {
      editor.options = {
        tabSize: settings.get("tabSize"),
        indentSize: settings.get("indentSize"),
        insertSpaces: settings.get("insertSpaces"),
      };
    }
  }
}

/** Has typing indent as formatting does, in a file whose project or whose own text tells how. */
export function matchIndentation(server: Server): vscode.Disposable {
  const matched = new WeakSet<vscode.TextDocument>();
  const match = async (editor: vscode.TextEditor) => {
    const { document } = editor;
    if (["mlir", "toy"].includes(document.languageId) && !matched.has(document)) {
      const step = await server.execute<string | null>("mlird.indentation", `${document.uri}`);
      matched.add(document);
      if (step) {
        editor.options = step === "\t" ? { insertSpaces: false } : { insertSpaces: true, tabSize: step.length };
      }
    }
  };
  const matchAll = () => Promise.allSettled(vscode.window.visibleTextEditors.map(match));
  return vscode.Disposable.from(server.onDidStart(matchAll), vscode.window.onDidChangeVisibleTextEditors(matchAll));
}

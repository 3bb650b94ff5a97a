import * as vscode from "vscode";

const SIGIL = /^[%^@]$/;

/**
 * A snippet's blank keeps its sigil, and people type the name with or without one. The server mends that for other
 * editors, but VS Code drops a reply that comes after the next key.
 */
export async function dropSecondSigil({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent) {
  const [change] = contentChanges;
  const editor = vscode.window.activeTextEditor;
  const isOverBlank = change?.rangeLength && SIGIL.test(change.text);
  if (!isOverBlank || reason || editor?.document !== document || document.languageId !== "mlir") {
    return;
  }
  let offset = change.rangeOffset;
  const around = (from: number) => new vscode.Range(document.positionAt(offset + from), document.positionAt(offset + 1));
  const tracker = vscode.workspace.onDidChangeTextDocument((later) => {
    for (const { rangeOffset, rangeLength, text } of later.document === document ? later.contentChanges : []) {
      offset += rangeOffset + rangeLength <= offset ? text.length - rangeLength : 0;
    }
  });
  try {
    // An edit is refused when another has come first.
    for (let tried = -1; tried !== document.version && document.getText(around(-1)) === change.text.repeat(2); ) {
      tried = document.version;
      if (await editor.edit((edit) => edit.delete(around(0)), { undoStopBefore: false, undoStopAfter: false })) {
        break;
      }
    }
  } finally {
    tracker.dispose();
  }
}

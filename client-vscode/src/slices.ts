import * as vscode from "vscode";
import { reasonOf, Server } from "./server";

/** Marks the ops that feed the one under the cursor, or that it feeds, until the next edit. */
export class Slices implements vscode.Disposable {
  private readonly style = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.findMatchForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
  });
  private marked?: { document: vscode.TextDocument; ranges: vscode.Range[] };
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    const { registerCommand, registerTextEditorCommand } = vscode.commands;
    this.subscriptions = vscode.Disposable.from(
      this.style,
      registerTextEditorCommand("mlird.whatFeedsThis", (editor) => void this.mark(editor, false)),
      registerTextEditorCommand("mlird.whatDoesThisFeed", (editor) => void this.mark(editor, true)),
      registerCommand("mlird.clearFlowMarks", () => this.show(undefined)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.marked?.document && contentChanges.length) {
          this.show(undefined);
        }
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => this.show(this.marked)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async mark({ document, selection }: vscode.TextEditor, forward: boolean): Promise<void> {
    const { uri, version } = document;
    try {
      const { line } = selection.active;
      const found = await this.server.execute<vscode.Range[]>("mlird.flowRanges", `${uri}`, line, forward);
      if (document.version === version) {
        this.show({ document, ranges: found.map((each) => this.server.range(each)) });
      }
    } catch (error) {
      void vscode.window.showInformationMessage(reasonOf(error));
    }
  }

  private show(marked: Slices["marked"]): void {
    this.marked = marked;
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.style, editor.document === marked?.document ? marked.ranges : []);
    }
    void vscode.commands.executeCommand("setContext", "mlird.hasFlowMarks", marked !== undefined);
  }
}

import * as vscode from "vscode";
import { reasonOf, Server } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

const SCHEME = "mlird-output";

/** The view of a test's actual output. */
export class TestOutputs implements vscode.Disposable {
  private readonly outputs = new VirtualDocuments(SCHEME, (view) => this.output(view));
  /** For each test with a view, a line of the chunk to show. */
  private readonly shownLines = new Map<string, number>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.outputs,
      vscode.commands.registerTextEditorCommand("mlird.showTestOutput", (editor) => void this.showOutput(editor)),
      vscode.workspace.onDidSaveTextDocument((saved) => this.saved(saved)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async showOutput({ document, selection }: vscode.TextEditor): Promise<void> {
    const view = vscode.Uri.from({ scheme: SCHEME, path: `${document.uri.path}.out.mlir`, query: `${document.uri}` });
    this.shownLines.set(view.query, selection.active.line);
    this.refresh(document);
    await vscode.window.showTextDocument(view, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  /** A view that a link has opened runs nothing. */
  private async output(view: vscode.Uri): Promise<string> {
    const line = this.shownLines.get(view.query);
    return line === undefined
      ? "// Run Show Test Output again.\n"
      : this.server.execute<string>("mlird.testOutput", view.query, line).catch((error) => `// ${reasonOf(error)}\n`);
  }

  private saved(document: vscode.TextDocument): void {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document === document && this.shownLines.has(`${document.uri}`)) {
      this.shownLines.set(`${document.uri}`, editor.selection.active.line);
    }
    this.refresh(document);
  }

  private refresh(test: vscode.TextDocument): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (document.uri.scheme === SCHEME && document.uri.query === `${test.uri}`) {
        void this.outputs.update(document);
      }
    }
  }
}

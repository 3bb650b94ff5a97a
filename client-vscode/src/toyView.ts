import * as vscode from "vscode";
import { Server } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

const SCHEME = "mlird-toy";

/** What a view shows. It travels in the query of the view's URI, so that views survive a window reload. */
interface Subject {
  source: string;
  inferShapes: boolean;
}

/** Read-only MLIR documents that follow the Toy documents they are emitted from. */
export class ToyView implements vscode.Disposable {
  private readonly views = new VirtualDocuments(SCHEME, (view) => this.emit(view));
  private readonly lastGood = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.views,
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.refresh(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.lastGood.delete(uri.toString())),
      server.onDidStart(() => this.refresh()),
    );
  }

  async show(clicked: vscode.Uri | undefined, inferShapes: boolean): Promise<void> {
    const toy = clicked ? await vscode.workspace.openTextDocument(clicked) : vscode.window.activeTextEditor?.document;
    if (toy?.languageId !== "toy") {
      void vscode.window.showInformationMessage("Open a Toy file first, then run Show MLIR.");
      return;
    }
    const subject: Subject = { source: toy.uri.toString(), inferShapes };
    const view = vscode.Uri.from({
      scheme: SCHEME,
      path: toy.uri.path + (inferShapes ? ".shapes.mlir" : ".mlir"),
      query: JSON.stringify(subject),
    });
    await vscode.window.showTextDocument(view, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async emit(view: vscode.Uri): Promise<string> {
    const { source, inferShapes } = subjectOf(view);
    try {
      // The server knows only open documents, and a restored view may come before its source.
      await vscode.workspace.openTextDocument(vscode.Uri.parse(source));
      const ir = String(await this.server.execute("mlird.emitToy", source, { inferShapes }));
      this.lastGood.set(view.toString(), ir);
      return ir;
    } catch (error) {
      const stale = this.lastGood.get(view.toString());
      const heading = stale === undefined ? "No MLIR yet" : "Out of date";
      const reason = error instanceof Error ? error.message : String(error);
      return `${heading}: ${reason.trimEnd()}`.replace(/^/gm, "// ") + `\n${stale ?? ""}`;
    }
  }

  /** Emits the views of `source` again, or all views. */
  private refresh(source?: vscode.Uri): void {
    for (const view of vscode.workspace.textDocuments) {
      if (view.uri.scheme === SCHEME && (!source || subjectOf(view.uri).source === source.toString())) {
        void this.views.update(view);
      }
    }
  }
}

function subjectOf(view: vscode.Uri): Subject {
  return JSON.parse(view.query);
}

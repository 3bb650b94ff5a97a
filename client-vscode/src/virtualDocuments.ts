import * as vscode from "vscode";

// An update that the window drops must not hold up the later ones for ever.
const APPLY_TIME_LIMIT_MS = 10_000;

/**
 * Read-only documents whose text is computed, each updated one text at a time. VS Code applies an update as a diff
 * that it works out in the background, so overlapping updates can apply one diff twice and garble the text.
 */
export class VirtualDocuments implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly outdated = new Set<vscode.TextDocument>();
  private readonly updating = new Set<vscode.TextDocument>();
  /** The texts on their way to the window, by URI. */
  private readonly offered = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    scheme: string,
    private readonly compute: (uri: vscode.Uri) => Promise<string>,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.offered.get(uri.toString()) ?? compute(uri),
      }),
      // What the text is computed from may have changed while the document was being opened.
      vscode.workspace.onDidOpenTextDocument((opened) => opened.uri.scheme === scheme && this.update(opened)),
    );
  }

  /** Computes the text again. All the calls that come during an update cost one more update. */
  async update(document: vscode.TextDocument): Promise<void> {
    this.outdated.add(document);
    if (this.updating.has(document)) {
      return;
    }
    this.updating.add(document);
    try {
      while (this.outdated.delete(document) && !document.isClosed) {
        const text = await this.compute(document.uri);
        if (!document.isClosed && text !== document.getText()) {
          await this.apply(document, text);
        }
      }
    } finally {
      this.updating.delete(document);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private apply(document: vscode.TextDocument, text: string): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        listeners.dispose();
        this.offered.delete(document.uri.toString());
        resolve();
      };
      const timer = setTimeout(finish, APPLY_TIME_LIMIT_MS);
      const listeners = vscode.Disposable.from(
        vscode.workspace.onDidChangeTextDocument((change) => change.document === document && finish()),
        vscode.workspace.onDidCloseTextDocument((closed) => closed === document && finish()),
      );
      this.offered.set(document.uri.toString(), text);
      this.changed.fire(document.uri);
    });
  }
}

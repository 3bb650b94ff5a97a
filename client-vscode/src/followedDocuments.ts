import * as vscode from "vscode";
import { reasonOf } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

export const POLLING_MS = 2_000;

/**
 * Views of files on the disk. While one is visible, it is computed again whenever its source's version changes.
 * They poll, since VS Code's watchers leave out build folders, and may miss a change.
 */
export class FollowedDocuments implements vscode.Disposable {
  private readonly views: VirtualDocuments;
  /** What each view was last computed from. */
  private readonly versions = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;
  private isChecking = false;

  constructor(
    private readonly scheme: string,
    compute: (view: vscode.Uri) => Promise<string>,
    private readonly versionOf: (view: vscode.Uri) => Promise<string>,
  ) {
    this.views = new VirtualDocuments(scheme, async (view) => {
      this.versions.set(`${view}`, await versionOf(view).catch(reasonOf));
      return compute(view).catch((error) => `${reasonOf(error).trimEnd().replace(/^/gm, "// ")}\n`);
    });
    const timer = setInterval(() => this.isChecking || this.check(), POLLING_MS);
    this.subscriptions = vscode.Disposable.from(
      this.views,
      new vscode.Disposable(() => clearInterval(timer)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.check()),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.versions.delete(`${uri}`)),
    );
  }

  /** Has a view, or all, computed again for a cause that its version does not show. */
  outdate(view?: vscode.Uri): void {
    view ? this.versions.delete(`${view}`) : this.versions.clear();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async check(): Promise<void> {
    this.isChecking = true;
    const visible = vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === this.scheme);
    await Promise.allSettled(
      visible.map(async ({ document }) => {
        if ((await this.versionOf(document.uri).catch(reasonOf)) !== this.versions.get(`${document.uri}`)) {
          await this.views.update(document);
        }
      }),
    );
    this.isChecking = false;
  }
}

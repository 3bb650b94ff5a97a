import * as vscode from "vscode";
import { FollowedDocuments } from "./followedDocuments";
import { reasonOf, Server } from "./server";

const SCHEME = "mlird-pass";
const OUT_OF_DATE = "// Out of date: the dump was written anew, with other passes. Choose one in the Passes view.\n";

type Side = "old" | "new";

/** A pass of a dump, or a place where it parts from another run. */
export type Subject = { dump: string; number: number } | { dump: string; other: string; which: "first" | "second" };

interface Panes {
  title: string;
  old?: string;
  new: string;
  caveat?: string | null;
  blamed?: { side: Side; line: number; message: string };
}

/** The IR on both sides of a pass, as read-only documents. */
export class PassPanes implements vscode.Disposable {
  private readonly blamed = vscode.languages.createDiagnosticCollection("mlird passes");
  private readonly subscriptions: vscode.Disposable;
  private opening: vscode.CancellationTokenSource | undefined;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.blamed,
      new FollowedDocuments(SCHEME, (uri) => this.text(uri), (uri) => this.version(uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.blamed.delete(uri)),
      // VS Code offers no code actions in a read-only document.
      vscode.commands.registerTextEditorCommand("mlird.whichPassMadeOp", (editor) => void this.traceOp(editor)),
    );
  }

  /** The last that was asked for wins: the server stops its work on the others. */
  async open(subject: Subject): Promise<void> {
    this.opening?.cancel();
    const { token } = (this.opening = new vscode.CancellationTokenSource());
    const panes = await this.ask(subject, token).catch((error) =>
      token.isCancellationRequested ? undefined : Promise.reject(error),
    );
    if (!panes || token.isCancellationRequested) {
      return;
    }
    const uri = (side: Side) =>
      vscode.Uri.from({
        scheme: SCHEME,
        // Beside the dump, since the server looks for the files that locations name from there.
        path: `${vscode.Uri.parse(subject.dump).path}/${panes.title.replaceAll("/", " ")}.mlir`,
        query: JSON.stringify({ ...subject, side, title: panes.title }),
      });
    const { blamed, caveat } = panes;
    const selection = blamed && new vscode.Range(blamed.line, 0, blamed.line, 0);
    const options = { preview: true, selection };
    await (panes.old === undefined
      ? vscode.window.showTextDocument(uri("new"), options)
      : vscode.commands.executeCommand("vscode.diff", uri("old"), uri("new"), panes.title, options));
    if (blamed) {
      const text = panes[blamed.side]?.split("\n")[blamed.line] ?? "";
      const range = new vscode.Range(blamed.line, text.length - text.trimStart().length, blamed.line, text.length);
      this.blamed.set(uri(blamed.side), [new vscode.Diagnostic(range, blamed.message || "the pass failed here")]);
    }
    if (caveat) {
      const banner = new vscode.Range(0, 0, 1, 0);
      this.blamed.set(uri("new"), [
        ...(this.blamed.get(uri("new")) ?? []),
        new vscode.Diagnostic(banner, caveat, vscode.DiagnosticSeverity.Warning),
      ]);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async traceOp({ document: { uri }, selection }: vscode.TextEditor): Promise<void> {
    const { line } = selection.active;
    const pane = uri.scheme === SCHEME ? JSON.parse(uri.query) : undefined;
    try {
      if (pane && !pane.number) {
        throw new Error("Open this pass from the list of one run, to trace an op in it.");
      }
      await (pane
        ? this.server.execute("mlird.traceOpInPane", pane.dump, pane.number, pane.side, line)
        : this.server.execute("mlird.traceOp", `${uri}`, line));
    } catch (error) {
      void vscode.window.showWarningMessage(reasonOf(error));
    }
  }

  private ask(subject: Subject, stop?: vscode.CancellationToken): Promise<Panes> {
    return "number" in subject
      ? this.server.executeUntil(stop, "mlird.passPanes", subject.dump, subject.number)
      : this.server.executeUntil(stop, "mlird.runPanes", subject.other, subject.dump, subject.which);
  }

  private async text(uri: vscode.Uri): Promise<string> {
    const pane: Subject & { side: Side; title: string } = JSON.parse(uri.query);
    const panes = await this.ask(pane);
    const text = (panes.title === pane.title ? panes[pane.side] : undefined) ?? OUT_OF_DATE;
    if (vscode.workspace.textDocuments.some((each) => `${each.uri}` === `${uri}` && each.getText() !== text)) {
      // The marks were for the earlier run.
      this.blamed.delete(uri);
    }
    return text;
  }

  private async version(uri: vscode.Uri): Promise<string> {
    const subject: Subject = JSON.parse(uri.query);
    const dumps = "other" in subject ? [subject.dump, subject.other] : [subject.dump];
    return (await Promise.all(dumps.map((dump) => this.server.execute("mlird.dumpVersion", dump)))).join();
  }
}

import * as vscode from "vscode";
import { reasonOf, Server } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

const SCHEME = "mlird-output";

interface Outcome {
  status: "passed" | "failed" | "skipped" | "broken";
  failures: { range: vscode.Range; message: string }[];
  log: string;
}

/** The Test Explorer's files and chunks, and the view of a test's actual output. */
export class LitTests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("mlird", "lit tests");
  private readonly outputs = new VirtualDocuments(SCHEME, (view) => this.output(view));
  /** For each test with a view, a line of the chunk to show. */
  private readonly shownLines = new Map<string, number>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.controller.resolveHandler = (item) => (item ? this.listChunks(item) : this.listFiles());
    this.controller.refreshHandler = () => this.listFiles();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, stop) => this.run(request, stop));
    this.subscriptions = vscode.Disposable.from(
      this.controller,
      this.outputs,
      vscode.commands.registerTextEditorCommand("mlird.showTestOutput", (editor) => void this.showOutput(editor)),
      vscode.workspace.onDidSaveTextDocument((saved) => this.saved(saved)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async listFiles(): Promise<void> {
    const uris = await this.server.execute<string[]>("mlird.findTests");
    this.controller.items.replace(
      uris.map((text) => {
        const uri = vscode.Uri.parse(text);
        const item = this.controller.createTestItem(`${uri}`, vscode.workspace.asRelativePath(uri), uri);
        return Object.assign(item, { canResolveChildren: true });
      }),
    );
  }

  private async listChunks(file: vscode.TestItem): Promise<void> {
    await vscode.workspace.openTextDocument(file.uri!);
    const chunks = await this.server.execute<{ range: vscode.Range; name: string }[]>("mlird.testChunks", file.id);
    file.children.replace(
      chunks.map(({ range, name }, index) =>
        Object.assign(this.controller.createTestItem(`${file.id}#${index}`, name, file.uri), {
          range: this.server.range(range),
        }),
      ),
    );
  }

  private async run(request: vscode.TestRunRequest, stop: vscode.CancellationToken): Promise<void> {
    if (!request.include?.length) {
      await this.listFiles();
    }
    const run = this.controller.createTestRun(request);
    const all = request.include?.length ? request.include : [...this.controller.items].map(([, item]) => item);
    const items = all.filter((item) => !request.exclude?.includes(item));
    items.forEach((item) => run.enqueued(item));
    for (const item of items) {
      if (!stop.isCancellationRequested) {
        run.started(item);
        await this.runOne(run, item).catch((error) => run.errored(item, new vscode.TestMessage(reasonOf(error))));
      }
    }
    run.end();
  }

  private async runOne(run: vscode.TestRun, item: vscode.TestItem): Promise<void> {
    const { uri } = await vscode.workspace.openTextDocument(item.uri!);
    const line = item.parent ? item.range?.start.line : null;
    const { status, failures, log } = await this.server.execute<Outcome>("mlird.runTest", `${uri}`, line, true);
    run.appendOutput(log.replace(/\r?\n/g, "\r\n"), undefined, item);
    const messages = failures.map(({ range, message }) =>
      Object.assign(new vscode.TestMessage(message), { location: new vscode.Location(uri, this.server.range(range)) }),
    );
    if (status === "passed" || status === "skipped") {
      run[status](item);
    } else {
      run[status === "failed" ? "failed" : "errored"](item, messages);
    }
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
    const file = this.controller.items.get(`${document.uri}`);
    if (file?.children.size) {
      void this.listChunks(file);
    }
  }

  private refresh(test: vscode.TextDocument): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (document.uri.scheme === SCHEME && document.uri.query === `${test.uri}`) {
        void this.outputs.update(document);
      }
    }
  }
}

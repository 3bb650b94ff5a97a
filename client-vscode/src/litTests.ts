import { randomUUID } from "node:crypto";
import { availableParallelism } from "node:os";
import * as vscode from "vscode";
import { reasonOf, Server } from "./server";

const QUIET_MS = 300;

interface Chunk {
  id: string;
  name: string;
  range: vscode.Range;
}

interface Verdict {
  status: "passed" | "failed" | "skipped" | "broken";
  failures: { range: vscode.Range; message: string }[];
}

interface Outcome extends Verdict {
  remark: string;
  log: string;
  caveat: string;
  file: Verdict;
  chunks: Record<string, Verdict | undefined>;
}

/** The Test Explorer. A file's id is its URI, and a chunk's is the server's. */
export class LitTests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("mlird", "lit tests");
  private readonly subscriptions: vscode.Disposable[] = [this.controller];
  /** The files whose chunks are listed, and so must follow their text. */
  private readonly expanded = new WeakSet<vscode.TestItem>();
  private readonly timers = new Map<vscode.TestItem | undefined, NodeJS.Timeout>();
  private watcher: vscode.FileSystemWatcher | undefined;

  constructor(private readonly server: Server) {
    this.controller.resolveHandler = (file) => this.list(file);
    this.controller.refreshHandler = () => this.listFiles();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request) => this.run(request));
    this.subscriptions.push(
      vscode.workspace.onDidChangeTextDocument((edit) => edit.contentChanges.length && this.outdate(edit.document.uri)),
    );
  }

  dispose(): void {
    this.timers.forEach((timer) => clearTimeout(timer));
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private list(file?: vscode.TestItem): Promise<void> {
    return file ? this.listChunks(file) : this.listFiles();
  }

  private listSoon(file?: vscode.TestItem): void {
    clearTimeout(this.timers.get(file));
    // The file or the server may be gone by then. The next run says so.
    const timer = setTimeout(() => this.list(file).catch(() => {}), QUIET_MS);
    this.timers.set(file, timer);
  }

  private async listFiles(): Promise<void> {
    this.watcher ??= this.watch();
    const { items } = this.controller;
    const uris = (await this.server.execute<string[]>("mlird.findTests")).map((text) => vscode.Uri.parse(text));
    const create = (uri: vscode.Uri) =>
      this.controller.createTestItem(`${uri}`, vscode.workspace.asRelativePath(uri), uri);
    items.replace(uris.map((uri) => items.get(`${uri}`) ?? Object.assign(create(uri), { canResolveChildren: true })));
  }

  private async listChunks(file: vscode.TestItem): Promise<void> {
    this.expanded.add(file);
    await vscode.workspace.openTextDocument(file.uri!);
    const chunks = await this.server.execute<Chunk[]>("mlird.testChunks", file.id);
    file.children.replace(
      chunks.map(({ id, name, range }) =>
        Object.assign(file.children.get(id) ?? this.controller.createTestItem(id, name, file.uri), {
          label: name,
          range: this.server.range(range),
        }),
      ),
    );
  }

  /** All files, since a folder that is moved or deleted is reported in place of its tests. */
  private watch(): vscode.FileSystemWatcher {
    const watcher = vscode.workspace.createFileSystemWatcher("**");
    const changed = (uri: vscode.Uri) => {
      this.outdate(uri);
      this.listSoon();
    };
    this.subscriptions.push(
      watcher,
      watcher.onDidCreate(changed),
      watcher.onDidDelete(changed),
      watcher.onDidChange((uri) => /\.(mlir|toy|ttg?ir)$/.test(uri.path) && changed(uri)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.listSoon()),
    );
    return watcher;
  }

  private outdate(uri: vscode.Uri): void {
    const file = this.controller.items.get(`${uri}`);
    if (file) {
      this.controller.invalidateTestResults(file);
      if (this.expanded.has(file)) {
        this.listSoon(file);
      }
    }
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    if (!request.include?.length) {
      await this.listFiles();
    }
    const run = this.controller.createTestRun(request);
    const all = request.include?.length ? request.include : [...this.controller.items].map(([, item]) => item);
    const waiting = all.filter((item) => !request.exclude?.includes(item));
    const series = randomUUID();
    waiting.forEach((item) => run.enqueued(item));
    const work = async () => {
      for (let item; !run.token.isCancellationRequested && (item = waiting.shift()); ) {
        try {
          run.started(item);
          await this.runOne(run, item, series);
        } catch (error) {
          if (!run.token.isCancellationRequested) {
            run.errored(item, new vscode.TestMessage(reasonOf(error)));
          }
        }
      }
    };
    await Promise.all(Array.from({ length: availableParallelism() }, work));
    run.end();
  }

  private async runOne(run: vscode.TestRun, item: vscode.TestItem, series: string): Promise<void> {
    const file = item.parent ?? item;
    const chunkId = item === file ? null : item.id;
    await this.listChunks(file);
    const outcome = await this.server.executeUntil<Outcome>(run.token, "mlird.runTest", file.id, chunkId, true, series);
    const { status, remark, caveat } = outcome;
    const summary = `${item.label}: ${status}${remark && ` (${remark})`}\n${caveat && `Note: ${caveat}\n`}`;
    const log = `${outcome.log.trimEnd()}\n${summary}\n`;
    run.appendOutput(log.replace(/\r?\n/g, "\r\n"), undefined, item);
    const shown = new Set<string>();
    for (const [id, chunk] of file.children) {
      const verdict = outcome.chunks[id];
      if (verdict) {
        this.report(run, chunk, verdict, shown);
      } else if (item === file) {
        // Another failure hides its verdict, and its earlier one must not stand.
        run.skipped(chunk);
      }
    }
    this.report(run, file, outcome.file, shown);
  }

  /** A failure that is `shown` already is not repeated in the editor. */
  private report(run: vscode.TestRun, item: vscode.TestItem, verdict: Verdict, shown: Set<string>): void {
    const fresh = verdict.failures.filter((each) => !shown.has(JSON.stringify(each)));
    fresh.forEach((each) => shown.add(JSON.stringify(each)));
    const messages = fresh.map(({ range, message }) =>
      Object.assign(new vscode.TestMessage(message), {
        location: new vscode.Location(item.uri!, this.server.range(range)),
      }),
    );
    if (verdict.status === "passed" || verdict.status === "skipped") {
      run[verdict.status](item);
    } else {
      run[verdict.status === "failed" ? "failed" : "errored"](item, messages);
    }
  }
}

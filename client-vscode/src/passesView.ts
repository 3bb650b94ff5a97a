import * as vscode from "vscode";
import { POLLING_MS } from "./followedDocuments";
import { PassPanes } from "./passPanes";
import { Comparison, comparisonRow, Failure, failureRow, Row, Section, sectionRow } from "./passRows";
import { reasonOf, Server } from "./server";

const MEMORY = "passDump";

interface Passes {
  name: string;
  failures: Failure[];
  sections: Section[];
  advice: string | null;
}

/** What the view shows. Each change makes a new one, so that a late answer is known by its old one. */
interface Choice {
  dump?: string;
  other?: string;
  text: string;
  target: string;
  showsAll: boolean;
}

/** The failures and the passes of a dump. The server reads the dump, from the disk if need be. */
export class PassesView implements vscode.Disposable, vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly tree = vscode.window.createTreeView("mlird.passes", { treeDataProvider: this });
  private readonly panes: PassPanes;
  private readonly subscriptions: vscode.Disposable;
  private choice: Choice = { text: "", target: "", showsAll: false };
  private passes: Passes | undefined;
  private comparison: Comparison | undefined;
  private rows: Row[] = [];
  private rowsByNumber = new Map<number, Row>();
  private current = 0;
  private loading: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    const timer = setInterval(() => this.tree.visible && !this.loading && this.load(), POLLING_MS);
    const command = vscode.commands.registerCommand;
    this.panes = new PassPanes(server);
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      this.panes,
      new vscode.Disposable(() => clearInterval(timer)),
      command("mlird.openPassDump", (uri?: vscode.Uri) => this.show(uri, false)),
      command("mlird.openPassFolder", (uri?: vscode.Uri) => this.show(uri, true)),
      command("mlird.showPasses", () => this.show(vscode.window.activeTextEditor?.document.uri, false)),
      command("mlird.compareWithRun", (uri?: unknown) => this.compare(uri, false)),
      command("mlird.compareWithRunFolder", (uri?: unknown) => this.compare(uri, true)),
      command("mlird.openPass", (number: number) => this.open(number)),
      command("mlird.openParting", (which: "first" | "second") => this.openParting(which)),
      command("mlird.copyPassCommand", (text: string) => vscode.env.clipboard.writeText(text)),
      command("mlird.nextPass", () => this.step(1)),
      command("mlird.previousPass", () => this.step(-1)),
      command("mlird.toggleUnchangedPasses", () => this.choose({ showsAll: !this.choice.showsAll })),
      command("mlird.filterPassesByText", () => this.askForText()),
      command("mlird.filterPassesByFunction", () => this.askForTarget()),
    );
    server.showPass = async (dump, number) => {
      await this.show(vscode.Uri.parse(dump), false);
      await this.open(number);
    };
    this.choice = memory.get(MEMORY, this.choice);
    void vscode.commands.executeCommand("setContext", "mlird.hasPassDump", Boolean(this.choice.dump));
  }

  getChildren(parent?: Row): Row[] {
    return parent?.children ?? this.rows;
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async show(given: vscode.Uri | undefined, isFolder: boolean): Promise<void> {
    const dump = given?.toString() ?? (await askForDump("Open Pass Dump", isFolder));
    if (dump) {
      await this.choose(dump === this.choice.dump ? {} : { dump, other: undefined, text: "", target: "" });
    }
  }

  private async compare(given: unknown, isFolder: boolean): Promise<void> {
    if (!this.choice.dump) {
      await this.show(vscode.window.activeTextEditor?.document.uri, false);
    }
    const other = given instanceof vscode.Uri ? `${given}` : await askForDump("Compare with Another Run", isFolder);
    if (other) {
      await this.choose({ other });
      await (this.comparison?.first && this.openParting("first"));
    }
  }

  private async choose(change: Partial<Choice>): Promise<void> {
    if (change.dump) {
      [this.passes, this.current] = [undefined, 0];
    }
    if ("other" in change) {
      this.comparison = undefined;
    }
    this.choice = { ...this.choice, ...change };
    this.draw();
    await this.memory.update(MEMORY, this.choice);
    await vscode.commands.executeCommand("setContext", "mlird.hasPassDump", true);
    await vscode.commands.executeCommand("mlird.passes.focus");
    await vscode.window.withProgress({ location: { viewId: "mlird.passes" } }, () => this.load());
  }

  /** Cheap while the dump stays as it is. */
  private async load(): Promise<void> {
    const { choice } = this;
    if (!choice.dump) {
      return;
    }
    this.loading?.cancel();
    const loading = (this.loading = new vscode.CancellationTokenSource());
    const ask = <T>(name: string, ...args: unknown[]) => this.server.executeUntil<T>(loading.token, name, ...args);
    try {
      const passes = await ask<Passes>("mlird.passes", choice.dump, choice.text);
      const isNew = JSON.stringify(passes) !== JSON.stringify(this.passes);
      const mustCompare = choice.other && (isNew || !this.comparison);
      const comparison = mustCompare && (await ask<Comparison>("mlird.compareRuns", choice.other, choice.dump));
      if (choice === this.choice && (isNew || comparison)) {
        [this.passes, this.comparison] = [passes, comparison || undefined];
        this.draw();
      }
    } catch (error) {
      if (choice === this.choice && !loading.token.isCancellationRequested) {
        [this.passes, this.comparison] = [undefined, undefined];
        this.draw();
        this.tree.message = reasonOf(error);
      }
    } finally {
      this.loading = this.loading === loading ? undefined : this.loading;
    }
  }

  private draw(): void {
    const { dump, other, text, target, showsAll } = this.choice;
    const { name = nameOf(dump), failures = [], sections = [], advice = null } = this.passes ?? {};
    const isWanted = (each: Section) => showsAll || text || each.changed !== false || each.failed;
    const shown = sections.filter((each) => isWanted(each) && (!target || each.target === target));
    this.rowsByNumber = new Map(shown.map((each) => [each.number, sectionRow(each)]));
    this.rows = this.comparison ? [comparisonRow(nameOf(other), this.comparison)] : [];
    this.rows.push(...failures.map(failureRow));
    for (const { number, ranBy } of shown) {
      const [row, parent] = [this.rowsByNumber.get(number)!, this.rowsByNumber.get(ranBy ?? 0)];
      row.id = `${dump} ${number}`;
      if (parent) {
        parent.add(row);
      } else {
        this.rows.push(row);
      }
    }
    const kind = text ? ` that add or remove "${text}"` : showsAll ? "" : " shown; unchanged ones are hidden";
    const count = `${shown.length} ${shown.length === 1 ? "pass" : "passes"}${target && ` on ${target}`}${kind}`;
    // The view's description is hidden while its buttons show, so the name is in the message.
    this.tree.message = this.passes ? `${name}: ${count}${advice ? `. ${advice}` : ""}` : name;
    this.changed.fire();
  }

  private async askForText(): Promise<void> {
    const prompt = "Show the passes that add or remove an op, a type or an attribute. Leave empty for all.";
    const text = await vscode.window.showInputBox({ prompt, value: this.choice.text });
    await (text === undefined || this.choose({ text: text.trim() }));
  }

  private async askForTarget(): Promise<void> {
    const targets = ["All", ...new Set(this.passes?.sections.map(({ target }) => target))];
    const target = await vscode.window.showQuickPick(targets, { title: "Show the passes that ran on" });
    await (target === undefined || this.choose({ target: target === "All" ? "" : target }));
  }

  private async step(direction: 1 | -1): Promise<void> {
    const isStop = ({ number, changed, failed, doubt }: Section) =>
      (number - this.current) * direction > 0 && this.rowsByNumber.has(number) && (changed || failed || doubt);
    const next = this.passes?.sections.filter(isStop).at(direction > 0 ? 0 : -1);
    const row = next && this.rowsByNumber.get(next.number);
    if (next && row) {
      await this.open(next.number);
      await this.tree.reveal(row, { select: true });
    }
  }

  private async open(number: number): Promise<void> {
    this.current = number;
    await this.panes.open({ dump: `${this.choice.dump}`, number });
  }

  private async openParting(which: "first" | "second"): Promise<void> {
    await this.panes.open({ dump: `${this.choice.dump}`, other: `${this.choice.other}`, which });
  }
}

async function askForDump(title: string, isFolder: boolean): Promise<string | undefined> {
  const options = { canSelectFiles: !isFolder, canSelectFolders: isFolder, title };
  return (await vscode.window.showOpenDialog(options))?.[0]?.toString();
}

function nameOf(uri: string | undefined): string {
  return uri ? (vscode.Uri.parse(uri).path.split("/").pop() ?? "") : "";
}

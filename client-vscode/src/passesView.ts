import * as vscode from "vscode";
import { reasonOf, Server } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

const SCHEME = "mlird-pass";
const POLLING_MS = 2_000;

interface Section {
  number: number;
  title: string;
  target: string;
  outcome: string;
  changed: boolean | null;
  failed: boolean;
}

interface Panes {
  title: string;
  old?: string;
  new: string;
}

interface Pane {
  dump: string;
  number: number;
  side: "old" | "new";
}

/** The list of a dump's passes, and their diffs. The server reads the dump, from the disk if need be. */
export class PassesView implements vscode.Disposable, vscode.TreeDataProvider<Section> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly tree = vscode.window.createTreeView("mlird.passes", { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private dump: vscode.Uri | undefined;
  private sections: Section[] = [];
  private filter = { text: "", target: "", showsAll: false };
  private current = 0;
  private isLoading = false;

  constructor(private readonly server: Server) {
    const timer = setInterval(() => this.tree.visible && !this.isLoading && this.load(), POLLING_MS);
    const command = vscode.commands.registerCommand;
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      new vscode.Disposable(() => clearInterval(timer)),
      new VirtualDocuments(SCHEME, (uri) => this.paneText(JSON.parse(uri.query))),
      command("mlird.openPassDump", (uri?: vscode.Uri) => this.choose(uri, false)),
      command("mlird.openPassFolder", (uri?: vscode.Uri) => this.choose(uri, true)),
      command("mlird.showPasses", () => this.choose(vscode.window.activeTextEditor?.document.uri, false)),
      command("mlird.openPass", (number: number) => this.open(number)),
      command("mlird.nextPass", () => this.step(1)),
      command("mlird.previousPass", () => this.step(-1)),
      command("mlird.toggleUnchangedPasses", () => this.refilter({ showsAll: !this.filter.showsAll })),
      command("mlird.filterPassesByText", () => this.askForText()),
      command("mlird.filterPassesByFunction", () => this.askForTarget()),
    );
    server.showPass = async (dump, number) => {
      await this.choose(vscode.Uri.parse(dump), false);
      await this.open(number);
    };
  }

  getChildren(parent?: Section): Section[] {
    const { text, target, showsAll } = this.filter;
    const isWanted = (each: Section) => showsAll || text || each.changed || each.failed;
    return parent ? [] : this.sections.filter((each) => isWanted(each) && (!target || each.target === target));
  }

  getParent(): undefined {
    return undefined;
  }

  getTreeItem({ number, title, target, outcome, changed, failed }: Section): vscode.TreeItem {
    const [icon, colour] = failed
      ? ["error", "errorForeground"]
      : changed
        ? ["diff-modified", "gitDecoration.modifiedResourceForeground"]
        : ["circle-small", "disabledForeground"];
    return {
      id: String(number),
      label: `${number} ${title}`,
      description: `${outcome} · ${target}`,
      iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
      command: { title: "Open", command: "mlird.openPass", arguments: [number] },
    };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async choose(given: vscode.Uri | undefined, isFolder: boolean): Promise<void> {
    const options = { canSelectFiles: !isFolder, canSelectFolders: isFolder, title: "Open Pass Dump" };
    const dump = given ?? (await vscode.window.showOpenDialog(options))?.[0];
    if (dump && dump.toString() !== this.dump?.toString()) {
      [this.dump, this.sections, this.current] = [dump, [], 0];
      this.filter = { ...this.filter, text: "", target: "" };
      await vscode.commands.executeCommand("setContext", "mlird.hasPassDump", true);
    }
    if (dump) {
      await vscode.commands.executeCommand("mlird.passes.focus");
      await vscode.window.withProgress({ location: { viewId: "mlird.passes" } }, () => this.load());
    }
  }

  /** Cheap while the dump stays as it is. */
  private async load(): Promise<void> {
    const { dump, filter } = this;
    if (!dump) {
      return;
    }
    this.isLoading = true;
    try {
      const { sections } = await this.server.execute<{ sections: Section[] }>("mlird.passes", `${dump}`, filter.text);
      if (dump === this.dump && filter === this.filter) {
        const isNew = JSON.stringify(sections) !== JSON.stringify(this.sections);
        this.sections = sections;
        this.describe();
        if (isNew) {
          this.changed.fire();
        }
      }
    } catch (error) {
      this.tree.message = reasonOf(error);
    } finally {
      this.isLoading = false;
    }
  }

  private describe(): void {
    const { text, target, showsAll } = this.filter;
    const kind = text ? `that add or remove "${text}"` : showsAll ? "in all" : "that changed the IR or failed";
    this.tree.description = this.dump?.path.split("/").pop();
    this.tree.message = `${this.getChildren().length} passes ${kind}${target && `, on ${target}`}`;
  }

  private async refilter(change: Partial<PassesView["filter"]>): Promise<void> {
    this.filter = { ...this.filter, ...change };
    await this.load();
    this.changed.fire();
  }

  private async askForText(): Promise<void> {
    const prompt = "Show the passes that add or remove an op, a type or an attribute. Leave empty for all.";
    const text = await vscode.window.showInputBox({ prompt, value: this.filter.text });
    await (text === undefined || this.refilter({ text: text.trim() }));
  }

  private async askForTarget(): Promise<void> {
    const targets = ["All", ...new Set(this.sections.map(({ target }) => target))];
    const target = await vscode.window.showQuickPick(targets, { title: "Show the passes that ran on" });
    await (target === undefined || this.refilter({ target: target === "All" ? "" : target }));
  }

  private async step(direction: 1 | -1): Promise<void> {
    const beyond = this.getChildren().filter((each) => (each.number - this.current) * direction > 0);
    const next = beyond.filter((each) => each.changed || each.failed).at(direction > 0 ? 0 : -1);
    if (next) {
      await this.open(next.number);
      await this.tree.reveal(next, { select: true });
    }
  }

  private async open(number: number): Promise<void> {
    this.current = number;
    const dump = `${this.dump}`;
    const panes = await this.server.execute<Panes>("mlird.passPanes", dump, number);
    const uri = (side: Pane["side"]) =>
      vscode.Uri.from({
        scheme: SCHEME,
        path: `/${panes.title.replaceAll("/", " ")}.mlir`,
        // With the size, a dump that was written anew does not get a pane that is still open.
        query: JSON.stringify({ dump, number, side, size: panes[side]?.length }),
      });
    await (panes.old === undefined
      ? vscode.window.showTextDocument(uri("new"), { preview: true })
      : vscode.commands.executeCommand("vscode.diff", uri("old"), uri("new"), panes.title, { preview: true }));
  }

  private async paneText({ dump, number, side }: Pane): Promise<string> {
    return (await this.server.execute<Panes>("mlird.passPanes", dump, number))[side] ?? "";
  }
}

import * as vscode from "vscode";
import { reasonOf, Server } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

const SCHEME = "mlird-toy";

/** What a view shows. It travels in the query of the view's URI. */
interface Subject {
  source: string;
  inferShapes: boolean;
}

interface OpenView extends Subject {
  column: vscode.ViewColumn;
}

interface Emitted {
  text: string;
  /** For each line, the part of the program that it comes from. Empty while the view is out of date. */
  origins: (vscode.Range | undefined)[];
}

/** Read-only MLIR documents that follow the Toy documents they are emitted from. */
export class ToyView implements vscode.Disposable {
  private readonly views = new VirtualDocuments(SCHEME, (view) => this.emit(view));
  private readonly emitted = new Map<string, Emitted>();
  /** The last text of each untitled program. Saving one empties it before it is closed. */
  private readonly drafts = new Map<string, string>();
  private readonly counterpart = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });
  /** The last definition in a program that was asked for, and where that program was open. */
  private jump: { target: vscode.Location; columns: vscode.ViewColumn[] } | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    memory: vscode.Memento,
  ) {
    // VS Code restores no computed document when the window is reloaded.
    for (const { source, inferShapes, column } of memory.get<OpenView[]>(SCHEME, [])) {
      const program = vscode.Uri.parse(source);
      openSource(program).then(() => open(program, inferShapes, column), () => {});
    }
    const files = vscode.workspace.createFileSystemWatcher("**/*.toy", false, true, false);
    this.subscriptions = vscode.Disposable.from(
      this.views,
      this.counterpart,
      files,
      files.onDidCreate((uri) => this.refresh(uri)),
      files.onDidDelete((uri) => this.refresh(uri)),
      vscode.workspace.onDidDeleteFiles(() => this.refresh()),
      vscode.workspace.onDidRenameFiles(({ files }) => files.forEach((each) => this.follow(each.oldUri, each.newUri))),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.refresh(document.uri)),
      vscode.workspace.onDidCloseTextDocument((closed) => this.closed(closed)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.highlight(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => editor && this.landed(editor)),
      vscode.window.tabGroups.onDidChangeTabs(() => memory.update(SCHEME, openViews().map(({ tab, ...rest }) => rest))),
      server.onDidStart(() => this.refresh()),
    );
    server.redirectDefinition = (document, at, found) => this.definition(document, at, found);
  }

  async show(clicked: vscode.Uri | undefined, inferShapes: boolean): Promise<void> {
    const toy = clicked ? await vscode.workspace.openTextDocument(clicked) : vscode.window.activeTextEditor?.document;
    if (toy?.languageId !== "toy") {
      void vscode.window.showInformationMessage("Open a Toy file first, then run Show MLIR.");
      return;
    }
    await open(toy.uri, inferShapes, vscode.ViewColumn.Beside);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async emit(view: vscode.Uri): Promise<string> {
    const { source, inferShapes } = subjectOf(view);
    try {
      const program = await openSource(vscode.Uri.parse(source));
      if (program.isUntitled && program.getText()) {
        this.drafts.set(source, program.getText().trim());
      }
      const found = await this.server.execute<Emitted>("mlird.toyView", source, { inferShapes });
      const origins = found.origins.map((each) => (each ? this.server.range(each) : undefined));
      this.emitted.set(view.toString(), { text: found.text, origins });
      return found.text;
    } catch (error) {
      const stale = this.emitted.get(view.toString());
      stale?.origins.splice(0);
      const heading = stale === undefined ? "No MLIR yet" : "Out of date";
      return `${heading}: ${reasonOf(error).trimEnd()}`.replace(/^/gm, "// ") + `\n${stale?.text ?? ""}`;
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

  /** Replaces the views of a file, or of the files in a folder, that has moved. */
  private async follow(from: vscode.Uri, to: vscode.Uri): Promise<void> {
    const moved = () => openViews().filter(({ source }) => `${source}/`.startsWith(`${from}/`));
    for (const { source, inferShapes, column } of moved()) {
      await open(vscode.Uri.parse(to + source.slice(from.toString().length)), inferShapes, column);
    }
    // A tab from before the others were opened is no longer valid.
    await vscode.window.tabGroups.close(moved().map(({ tab }) => tab), true);
  }

  /** Saving an untitled document closes it, and opens a file in its place. */
  private async closed(document: vscode.TextDocument): Promise<void> {
    this.emitted.delete(document.uri.toString());
    const draft = this.drafts.get(document.uri.toString());
    if (this.drafts.delete(document.uri.toString())) {
      const saved = vscode.workspace.textDocuments.findLast(
        (each) => each.languageId === "toy" && !each.isUntitled && each.getText().trim() === draft,
      );
      await (saved ? this.follow(document.uri, saved.uri) : this.refresh(document.uri));
    }
  }

  /** Marks, on the other side, what the cursor is on. */
  private highlight({ document, selection }: vscode.TextEditor): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const [view, toy] = document.uri.scheme === SCHEME ? [document, editor.document] : [editor.document, document];
      const isPair = view.uri.scheme === SCHEME && subjectOf(view.uri).source === toy.uri.toString();
      const origins = isPair ? (this.emitted.get(view.uri.toString())?.origins ?? []) : [];
      const marked =
        view === document
          ? origins.slice(selection.active.line, selection.active.line + 1).filter((each) => each !== undefined)
          : innermost(origins, selection.active).map((line) => view.lineAt(Math.min(line, view.lineCount - 1)).range);
      editor.setDecorations(this.counterpart, marked);
      if (marked[0]) {
        editor.revealRange(marked[0]);
      }
    }
  }

  /** Values and symbols are defined in the view. Anything else leads to the program. */
  private definition(document: vscode.TextDocument, at: vscode.Position, found: vscode.Location[]): vscode.Location[] {
    const origin = this.emitted.get(document.uri.toString())?.origins[at.line];
    const isLocal = found.some(({ uri, range }) => uri.scheme === SCHEME && !range.contains(at));
    if (!origin || isLocal) {
      return found;
    }
    const target = new vscode.Location(vscode.Uri.parse(subjectOf(document.uri).source), origin);
    this.jump = { target, columns: tabsOf(target.uri).map(({ group }) => group.viewColumn) };
    return [target];
  }

  /** VS Code opens a definition beside the view's own tab. This moves on to where the program was open already. */
  private async landed(editor: vscode.TextEditor): Promise<void> {
    const { jump } = this;
    this.jump = undefined;
    if (jump?.columns.length && `${editor.document.uri}` === `${jump.target.uri}`) {
      const { target, columns } = jump;
      const copies = () => tabsOf(target.uri).filter(({ group }) => !columns.includes(group.viewColumn));
      if (editor.viewColumn && !columns.includes(editor.viewColumn)) {
        const selection = target.range.with({ end: target.range.start });
        await vscode.window.showTextDocument(target.uri, { viewColumn: columns[0], selection });
        await vscode.window.tabGroups.close(copies(), true);
      }
    }
  }
}

/** The lines whose origin is the smallest that holds a position. */
function innermost(origins: Emitted["origins"], at: vscode.Position): number[] {
  const around = origins.filter((each) => each !== undefined).filter((each) => each.contains(at));
  const smallest = around.find((each) => around.every((other) => other.contains(each)));
  return origins.flatMap((each, line) => (smallest && each?.isEqual(smallest) ? [line] : []));
}

function openViews(): (OpenView & { tab: vscode.Tab })[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs, viewColumn }) =>
    tabs.flatMap((tab) =>
      tab.input instanceof vscode.TabInputText && tab.input.uri.scheme === SCHEME
        ? [{ ...subjectOf(tab.input.uri), column: viewColumn, tab }]
        : [],
    ),
  );
}

function tabsOf(file: vscode.Uri): vscode.Tab[] {
  const all = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
  return all.filter(({ input }) => input instanceof vscode.TabInputText && `${input.uri}` === `${file}`);
}

function open(source: vscode.Uri, inferShapes: boolean, viewColumn: vscode.ViewColumn): Thenable<unknown> {
  const subject: Subject = { source: source.toString(), inferShapes };
  const path = source.path + (inferShapes ? ".shapes.mlir" : ".mlir");
  const view = vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(subject) });
  return vscode.window.showTextDocument(view, { viewColumn, preserveFocus: true, preview: false });
}

/** The server knows only open documents, and a restored view may come before its source. */
async function openSource(source: vscode.Uri): Promise<vscode.TextDocument> {
  if (source.scheme === "untitled") {
    // Opening it would make a new one.
    const draft = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === source.toString());
    return draft ?? Promise.reject(new Error("the untitled program was closed. Run Show MLIR on a Toy file."));
  }
  await vscode.workspace.fs.stat(source).then(undefined, () => {
    throw new Error(`${vscode.workspace.asRelativePath(source)} was deleted or moved.`);
  });
  return vscode.workspace.openTextDocument(source);
}

function subjectOf(view: vscode.Uri): Subject {
  return JSON.parse(view.query);
}

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { FromPage, Graph, GraphNode, Place, ToPage } from "./graphMessages";
import { reasonOf, Server } from "./server";

const SETTLE_MS = 150;

/** What the user has asked to see beyond the neighbourhood. A node is named by where it starts. */
type Growth = Record<"grownBefore" | "grownAfter" | "unfolded", Place[]>;

const noGrowth = (): Growth => ({ grownBefore: [], grownAfter: [], unfolded: [] });

/** The one graph of this window. It follows the cursor through all MLIR documents. */
export function registerGraph(server: Server, extension: vscode.Uri): vscode.Disposable {
  let view: GraphView | undefined;
  const command = vscode.commands.registerCommand("mlird.showGraph", () => {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.languageId !== "mlir") {
      void vscode.window.showInformationMessage("Put the cursor on an op of an MLIR file, then run Show Graph.");
    } else if (view) {
      view.panel.reveal(undefined, true);
      view.follow(editor);
    } else {
      view = new GraphView(server, extension, editor);
      view.panel.onDidDispose(() => (view = undefined));
    }
  });
  return new vscode.Disposable(() => [command, view?.panel].forEach((each) => each?.dispose()));
}

class GraphView {
  readonly panel: vscode.WebviewPanel;
  private line: number;
  private growth = noGrowth();
  private blocks = false;
  /** Where a click on a node has put the cursor. The graph stays as it is for that move. */
  private revealed: vscode.Range | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Counts requests and edits, so that an answer about older text is dropped. */
  private turn = 0;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
    private editor: vscode.TextEditor,
  ) {
    const folder = vscode.Uri.joinPath(extension, "dist", "webview");
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    this.line = editor.selection.active.line;
    this.panel = vscode.window.createWebviewPanel("mlird.graph", "Graph", where, options);
    const subscriptions = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: FromPage) => this.act(message)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.moved(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((now) => now && now.document !== this.editor.document && this.moved(now)),
      vscode.workspace.onDidChangeTextDocument((event) => this.edited(event)),
      server.onDidStart(() => this.later()),
    );
    this.panel.onDidDispose(() => {
      subscriptions.dispose();
      clearTimeout(this.timer);
      this.turn++;
    });
    this.panel.webview.html = page(this.panel.webview, folder);
  }

  follow(editor: vscode.TextEditor): void {
    this.editor = editor;
    this.centre(editor.selection.active.line);
  }

  private centre(line: number): void {
    [this.line, this.growth] = [line, noGrowth()];
    this.later();
  }

  private moved(editor: vscode.TextEditor): void {
    if (editor.document.languageId !== "mlir" || editor !== vscode.window.activeTextEditor) {
      return;
    }
    const isSame = editor.document === this.editor.document;
    if (!(isSame && (editor.selection.active.line === this.line || this.revealed?.isEqual(editor.selection)))) {
      this.revealed = undefined;
      this.follow(editor);
    }
  }

  private edited({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document !== this.editor.document || contentChanges.length === 0) {
      return;
    }
    for (const { range, text } of contentChanges) {
      const growth = text.split("\n").length - 1 - (range.end.line - range.start.line);
      for (const place of Object.values(this.growth).flat()) {
        place.line += range.end.isAfter(new vscode.Position(Math.max(place.line, 0), place.character)) ? 0 : growth;
      }
      this.line += range.end.isAfter(new vscode.Position(Math.max(this.line, 0), 0)) ? 0 : growth;
    }
    this.later();
  }

  private async act(message: FromPage): Promise<void> {
    if (!("node" in message)) {
      if (message.action !== "ready") {
        [this.blocks, this.growth] = [message.action === "blocks", noGrowth()];
      }
      return this.update();
    }
    const { action, node } = message;
    const { start } = node.range;
    if (action === "reveal") {
      return this.reveal(node);
    } else if (action === "centre") {
      return this.centre(start.line);
    } else if (action !== "fold") {
      this.growth[action === "growBefore" ? "grownBefore" : "grownAfter"].push(start);
    } else if (node.folded) {
      this.growth.unfolded.push(start);
    } else {
      const others = this.growth.unfolded.filter((it) => it.line !== start.line || it.character !== start.character);
      if (others.length === this.growth.unfolded.length) {
        // It is open because the focus is in it.
        return this.centre(start.line);
      }
      this.growth.unfolded = others;
    }
    await this.update(node.id);
  }

  private async reveal({ range }: GraphNode): Promise<void> {
    this.revealed = this.server.range(range as vscode.Range);
    const { document, viewColumn } = this.editor;
    const options = { viewColumn, selection: this.revealed, preserveFocus: true };
    this.editor = await vscode.window.showTextDocument(document.uri, options);
  }

  private later(): void {
    this.turn++;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.update(), SETTLE_MS);
  }

  private async update(anchor?: string): Promise<void> {
    // A hidden page is thrown away, and asks again when it is shown.
    if (!this.panel.visible) {
      return;
    }
    const { blocks, editor, growth, line } = this;
    const turn = ++this.turn;
    const message = await this.server
      .execute<Graph>("mlird.graph", editor.document.uri.toString(), line, { blocks, ...growth })
      .then<ToPage, ToPage>(
        (graph) => ({ graph, blocks, anchor: anchor ?? graph.focus }),
        (error) => ({ failure: `No graph: ${reasonOf(error)}` }),
      );
    if (turn === this.turn) {
      await this.panel.webview.postMessage(message);
    }
  }
}

/** It holds none of the user's text, and loads nothing but the extension's own two files. */
function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const nonce = randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${file("graph.css")}">
</head>
<body>
<header>
<button id="dataflow" aria-pressed="true">Dataflow</button>
<button id="blocks" aria-pressed="false">Blocks</button>
<span id="title" role="status"></span>
<button id="out" aria-label="Zoom out">−</button>
<button id="in" aria-label="Zoom in">+</button>
</header>
<main></main>
<script nonce="${nonce}" src="${file("graph.js")}"></script>
</body>
</html>`;
}

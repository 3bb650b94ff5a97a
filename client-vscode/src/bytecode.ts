import * as vscode from "vscode";
import { FollowedDocuments } from "./followedDocuments";
import { Server } from "./server";

const SCHEME = "mlird-bytecode";

/** Opens bytecode as read-only MLIR. Only a custom editor can claim a binary file, so one stands in for a moment. */
export function registerBytecode(server: Server): vscode.Disposable {
  const views = new FollowedDocuments(SCHEME, (view) => server.execute("mlird.decodeBytecode", view.query), versionOf);
  const editor: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    async resolveCustomEditor({ uri }, panel) {
      const view = vscode.Uri.from({ scheme: SCHEME, path: `${uri.path}.mlir`, query: `${uri}` });
      // The tool that decodes it may have been built since.
      views.outdate(view);
      await vscode.window.showTextDocument(view, { viewColumn: panel.viewColumn, preview: false });
      setTimeout(() => panel.dispose());
    },
  };
  return vscode.Disposable.from(
    views,
    server.onDidStart(() => views.outdate()),
    server.onDidChangeSetup(() => views.outdate()),
    vscode.window.registerCustomEditorProvider("mlird.bytecode", editor),
    // An export has no extension of its own, so "Open With" offers this one for any file.
    vscode.window.registerCustomEditorProvider("mlird.export", editor),
  );
}

async function versionOf(view: vscode.Uri): Promise<string> {
  const { mtime, size } = await vscode.workspace.fs.stat(vscode.Uri.parse(view.query));
  return `${mtime} ${size}`;
}

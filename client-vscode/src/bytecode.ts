import * as vscode from "vscode";
import { reasonOf, Server } from "./server";
import { VirtualDocuments } from "./virtualDocuments";

const SCHEME = "mlird-bytecode";

/** Opens bytecode as read-only MLIR. Only a custom editor can claim a binary file, so one stands in for a moment. */
export function registerBytecode(server: Server): vscode.Disposable {
  const decoded = (view: vscode.Uri) =>
    server.execute<string>("mlird.decodeBytecode", view.query).catch((error) => `// ${reasonOf(error)}\n`);
  const show = (file: vscode.Uri, viewColumn?: vscode.ViewColumn) =>
    vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path: `${file.path}.mlir`, query: `${file}` }), {
      viewColumn,
      preview: false,
    });
  const editor: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    async resolveCustomEditor({ uri }, panel) {
      await show(uri, panel.viewColumn);
      setTimeout(() => panel.dispose());
    },
  };
  return vscode.Disposable.from(
    new VirtualDocuments(SCHEME, decoded),
    vscode.window.registerCustomEditorProvider("mlird.bytecode", editor),
    // An export has no extension of its own, so "Open With" offers this one for any file.
    vscode.window.registerCustomEditorProvider("mlird.export", editor),
  );
}

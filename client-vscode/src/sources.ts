import * as vscode from "vscode";
import type { Server } from "./server";

/** From a line of a Python program, or of any other source, to the ops that came from it. */
export async function showOpsFromLine(server: Server, { document, selection }: vscode.TextEditor): Promise<void> {
  type Found = { uri: string; range: vscode.Range }[];
  const found = await server.execute<Found>("mlird.opsFromSource", `${document.uri}`, selection.active.line);
  const places = found.map(({ uri, range }) => new vscode.Location(vscode.Uri.parse(uri), server.range(range)));
  await (places.length
    ? vscode.commands.executeCommand("editor.action.showReferences", document.uri, selection.active, places)
    : vscode.window.showInformationMessage("No op in the open MLIR files comes from this line."));
}

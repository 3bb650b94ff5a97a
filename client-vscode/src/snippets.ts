import * as vscode from "vscode";
import { Middleware } from "vscode-languageclient/node";

const LAST_BLANK = /\$\{\d+(:[^}]*\})$/;

/**
 * VS Code adds a stop after a snippet's last blank. Inside another snippet each of those takes a Tab that moves nothing,
 * so a blank at the very end becomes that stop. The server can't do this: Neovim would not select such a blank.
 */
export const provideCompletionItem: Middleware["provideCompletionItem"] = async (document, at, context, token, next) => {
  const found = await next(document, at, context, token);
  for (const { insertText } of Array.isArray(found) ? found : (found?.items ?? [])) {
    if (insertText instanceof vscode.SnippetString) {
      insertText.value = insertText.value.replace(LAST_BLANK, (_, rest) => "${0" + rest);
    }
  }
  return found;
};

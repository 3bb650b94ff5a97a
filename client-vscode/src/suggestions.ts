import * as vscode from "vscode";
import { Middleware } from "vscode-languageclient/node";

const SNIPPET_TAKEN = "mlird.snippetTaken";
const LAST_BLANK = /\$\{\d+(:[^}]*\})$/;
// Each snippet inside another adds a decimal place to VS Code's numbers for the blanks. Soon after this many they are
// all equal, and one key overwrites them all.
const MOST_NESTED = 12;
const LONGEST_STALE_MS = 25;
const REQUEST_AFTER_COMMAND_MS = 250;

/** Fits the server's completions to VS Code's list and snippets. */
export class Suggestions implements vscode.Disposable {
  private readonly command = vscode.commands.registerCommand(SNIPPET_TAKEN, (indent: number) => this.count(indent));
  /** The snippet that later ones may lie in. VS Code does not tell when one ends, so indentation must. */
  private outermost = { indent: Infinity, nested: 0 };
  private lastAsked = new vscode.Position(0, 0);
  /** An incomplete list that comes after the next key is never shown. */
  private cameInTime = false;
  private reopenings = 0;

  readonly provide: Middleware["provideCompletionItem"] = async (document, at, context, token, next) => {
    if (this.reopenings && !isInWord(document, at)) {
      // The user had typed on when the list was to open again.
      return [];
    }
    const timer = this.mayBeShown(at, context) ? setTimeout(() => this.reopen(token), LONGEST_STALE_MS) : undefined;
    const { version } = document;
    this.lastAsked = at;
    const found = await Promise.resolve(next(document, at, context, token)).finally(() => clearTimeout(timer));
    this.cameInTime = document.version === version;
    const indent = document.lineAt(at).firstNonWhitespaceCharacterIndex;
    const items = Array.isArray(found) ? found : (found?.items ?? []);
    if (this.outermost.nested >= MOST_NESTED && items.some(({ kind }) => kind === vscode.CompletionItemKind.Function)) {
      // An op starts here, so no blank of the one before is lost.
      this.outermost = { indent: Infinity, nested: 0 };
      await vscode.commands.executeCommand("leaveSnippet");
    }
    for (const item of items) {
      if (item.insertText instanceof vscode.SnippetString) {
        item.insertText.value = endAtLastBlank(item.insertText.value);
        item.command = { title: "", command: SNIPPET_TAKEN, arguments: [indent] };
      }
    }
    return found;
  };

  dispose(): void {
    this.command.dispose();
  }

  /** VS Code asks again with its list open when that is incomplete, and after Backspace. */
  private mayBeShown(at: vscode.Position, { triggerKind }: vscode.CompletionContext): boolean {
    const isBack = at.line === this.lastAsked.line && at.character === this.lastAsked.character - 1;
    return isBack || (this.cameInTime && triggerKind === vscode.CompletionTriggerKind.TriggerForIncompleteCompletions);
  }

  /** Until the reply comes, an open list is neither filtered nor closed, and would take Tab and Enter for an old item. */
  private async reopen(token: vscode.CancellationToken): Promise<void> {
    if (!token.isCancellationRequested) {
      this.reopenings++;
      void vscode.commands.executeCommand("hideSuggestWidget");
      await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
      setTimeout(() => this.reopenings--, REQUEST_AFTER_COMMAND_MS);
    }
  }

  private count(indent: number): void {
    if (indent <= this.outermost.indent) {
      this.outermost = { indent, nested: 0 };
    } else {
      this.outermost.nested++;
    }
  }
}

/** As opposed to between words, or in a blank that is still selected. */
function isInWord(document: vscode.TextDocument, at: vscode.Position): boolean {
  return !!document.getWordRangeAtPosition(at)?.start.isBefore(at) && !!vscode.window.activeTextEditor?.selection.isEmpty;
}

/**
 * VS Code adds a stop after a snippet's last blank. Inside another snippet each of those takes a Tab that moves nothing,
 * so a blank at the very end becomes that stop. The server can't do this: Neovim would not select such a blank.
 */
function endAtLastBlank(snippet: string): string {
  return snippet.replace(LAST_BLANK, (_, rest) => "${0" + rest);
}

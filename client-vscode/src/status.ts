import * as vscode from "vscode";

/** What the server sends as `mlird/status`. */
export interface ServerStatus {
  problems: string[];
  tool: string;
  isImporting: boolean;
}

const RESTART = { title: "Restart", command: "mlird.restart" };
const SHOW_OUTPUT = { title: "Show Output", command: "mlird.showOutput" };

/** The language status items of the server and of the project's tool. */
export class Status implements vscode.Disposable {
  private readonly server = vscode.languages.createLanguageStatusItem("mlird.server", ["mlir", "toy"]);
  private readonly tool = vscode.languages.createLanguageStatusItem("mlird.tool", []);
  private hasProblem = false;

  starting(): void {
    Object.assign(this.server, { name: "mlird", text: "mlird", detail: "starting", busy: true, command: SHOW_OUTPUT });
  }

  stopped(reason: string): void {
    this.hasProblem = true;
    const severity = vscode.LanguageStatusSeverity.Error;
    Object.assign(this.server, { text: "mlird has stopped", detail: reason, busy: false, severity, command: RESTART });
  }

  running({ problems, tool, isImporting }: ServerStatus): void {
    if (this.hasProblem && !problems.length) {
      // An extension can't close one pop-up. They all stay in the notification centre.
      void vscode.commands.executeCommand("notifications.hideToasts");
    }
    this.hasProblem = problems.length > 0;
    const { Information, Warning } = vscode.LanguageStatusSeverity;
    Object.assign(this.server, {
      text: "mlird",
      detail: problems.join("; ") || (isImporting ? "importing the project's dialects" : "running"),
      busy: isImporting,
      severity: this.hasProblem ? Warning : Information,
      command: SHOW_OUTPUT,
    });
    Object.assign(this.tool, { name: "mlird: tool", text: tool, selector: tool ? ["mlir"] : [] });
  }

  dispose(): void {
    this.server.dispose();
    this.tool.dispose();
  }
}

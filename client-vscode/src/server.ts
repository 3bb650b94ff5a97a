import * as vscode from "vscode";
import { DidChangeConfigurationNotification, ExecuteCommandRequest } from "vscode-languageclient/node";
import { Client } from "./client";
import { Launch, LaunchError, planLaunch } from "./launch";
import { provideCompletionItem } from "./snippets";

/** The one server process of this window, for both languages and all workspace folders. */
export class Server {
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;

  private client: Client | undefined;
  /** The last queued restart. Restarts take turns, so that two servers never run at once. */
  private turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly bundle: string,
    private readonly output: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    this.turn = this.turn
      .then(async () => {
        await this.stop();
        this.start(await this.plan());
      })
      .catch((error) => void this.report(error));
    return this.turn;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The process is ended even when it refuses to shut down.
    await client?.dispose().catch((error) => this.output.warn(`The server did not stop cleanly: ${error}`));
  }

  async applySettings(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (change.affectsConfiguration("mlird.python") || change.affectsConfiguration("mlird.serverCommand")) {
      await this.restart();
    } else if (change.affectsConfiguration("mlird")) {
      await this.turn;
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, {
        settings: { mlird: serverSettings() },
      });
    }
  }

  async execute(command: string, ...args: unknown[]): Promise<unknown> {
    await this.turn;
    if (!this.client) {
      throw new Error("The mlird server is not running.");
    }
    return this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  private plan(): Promise<Launch> {
    const settings = vscode.workspace.getConfiguration("mlird");
    const folders = vscode.workspace.workspaceFolders ?? [];
    return planLaunch(
      { python: settings.get("python", ""), serverCommand: settings.get("serverCommand", []) },
      {
        bundle: this.bundle,
        workspaceFolders: folders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath),
        trusted: vscode.workspace.isTrusted,
        searchPath: process.env.PATH ?? "",
      },
    );
  }

  private start(launch: Launch): void {
    this.output.info(`Starting ${[launch.command, ...launch.args].join(" ")}`);
    const client = new Client("mlird", "mlird", launch, {
      documentSelector: [{ language: "mlir" }, { language: "toy" }],
      initializationOptions: serverSettings,
      initializationFailedHandler: () => false,
      middleware: { provideCompletionItem },
      outputChannel: this.output,
    });
    this.client = client;
    // Not awaited: a command that never answers must not hold up the restart that replaces it.
    client.start().then(
      () => this.started.fire(),
      (error) => {
        if (this.client === client) {
          void this.stop();
          void this.report(error);
        }
      },
    );
  }

  private async report(error: unknown): Promise<void> {
    const known = error instanceof LaunchError;
    const message = known ? error.message : "The mlird server did not start. Its output says why.";
    this.output.error(known ? message : String(error));
    const choice = await vscode.window.showErrorMessage(message, "Open Settings", "Show Output");
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", known ? error.setting : "mlird");
    } else if (choice === "Show Output") {
      this.output.show();
    }
  }
}

/** `trusted` comes last, so that a workspace cannot grant itself trust with a setting of that name. */
function serverSettings(): object {
  return { ...vscode.workspace.getConfiguration().get<object>("mlird"), trusted: vscode.workspace.isTrusted };
}

import * as vscode from "vscode";
import { DidChangeConfigurationNotification, ExecuteCommandRequest } from "vscode-languageclient/node";
import { Client } from "./client";
import { Launch, LaunchError, planLaunch } from "./launch";
import { chosenPython } from "./pythonChoice";
import { ServerStatus, Status } from "./status";
import { Suggestions } from "./suggestions";

/** The one server process of this window, for both languages and all workspace folders. */
export class Server {
  private readonly needed = new vscode.EventEmitter<void>();
  /** Fires once, when the first start is asked for. */
  readonly onceNeeded = this.needed.event;
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly setupChanged = new vscode.EventEmitter<void>();
  /** The server has taken in other tools or dialects. */
  readonly onDidChangeSetup = this.setupChanged.event;

  /** Set by the views that take the place of what the server would do. */
  redirectDefinition = (_document: vscode.TextDocument, _at: vscode.Position, found: vscode.Location[]) => found;
  showPass = async (_dump: string, _number: number) => {};

  private isNeeded = false;
  private client: Client | undefined;
  /** The last queued restart. Restarts take turns, so that two servers never run at once. */
  private turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly bundle: string,
    private readonly output: vscode.LogOutputChannel,
    private readonly status: Status,
    private readonly suggestions: Suggestions,
  ) {}

  /** Starts the server, unless that has been tried before. */
  need(): void {
    if (!this.isNeeded) {
      void this.restart();
    }
  }

  async restartIfNeeded(): Promise<void> {
    if (this.isNeeded) {
      await this.restart();
    }
  }

  restart(): Promise<void> {
    if (!this.isNeeded) {
      this.isNeeded = true;
      this.needed.fire();
    }
    this.turn = this.turn
      .then(async () => {
        this.status.starting();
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
      await this.restartIfNeeded();
    } else if (change.affectsConfiguration("mlird")) {
      await this.sendSettings();
    }
  }

  async sendSettings(): Promise<void> {
    await this.turn;
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { mlird: serverSettings() },
    });
  }

  execute<T>(command: string, ...args: unknown[]): Promise<T> {
    return this.executeUntil(undefined, command, ...args);
  }

  async executeUntil<T>(stop: vscode.CancellationToken | undefined, command: string, ...args: unknown[]): Promise<T> {
    this.need();
    await this.turn;
    if (!this.client) {
      throw new Error("The mlird server is not running.");
    }
    return this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }, stop);
  }

  /** Of a range in a command's result. */
  range({ start, end }: vscode.Range): vscode.Range {
    return new vscode.Range(start.line, start.character, end.line, end.character);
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
      documentSelector: [{ language: "mlir" }, { language: "toy" }, { scheme: "file", pattern: "**/*.td" }],
      initializationOptions: serverSettings,
      initializationFailedHandler: () => false,
      middleware: {
        provideCompletionItem: this.suggestions.provide,
        provideDefinition: async (document, at, token, next) =>
          this.redirectDefinition(document, at, ((await next(document, at, token)) ?? []) as vscode.Location[]),
        executeCommand: (command, args, next) =>
          command === "mlird.showPassDiff" ? this.showPass(args[0], args[1]) : next(command, args),
        workspace: { configuration: ({ items }) => items.map(serverSettings) },
      },
      outputChannel: this.output,
    });
    client.onNotification("mlird/status", (state: ServerStatus) => this.status.running(state));
    client.onNotification("mlird/didChangeSetup", () => this.setupChanged.fire());
    client.onGivenUp = () => void this.report(new Crashed("The mlird server keeps crashing. Its output says why."));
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
    const crashed = error instanceof Crashed;
    const message = known || crashed ? error.message : "The mlird server did not start. Its output says why.";
    this.output.error(known ? message : String(error));
    this.status.stopped(message);
    const choice = await vscode.window.showErrorMessage(message, crashed ? "Restart" : "Open Settings", "Show Output");
    if (choice === "Open Settings") {
      await openSettings(known ? error.setting : "mlird.serverCommand");
    } else if (choice === "Restart") {
      await this.restart();
    } else if (choice === "Show Output") {
      this.output.show();
    }
  }
}

class Crashed extends Error {}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where the setting has its value. In a remote window, the user's own tab lacks the settings that name programs. */
function openSettings(query: string): Thenable<unknown> {
  const isOfWorkspace = vscode.workspace.getConfiguration().inspect(query)?.workspaceValue !== undefined;
  const scope = isOfWorkspace ? "Workspace" : vscode.env.remoteName ? "Remote" : "";
  return vscode.commands.executeCommand(`workbench.action.open${scope}Settings`, { query });
}

/** `trusted` comes last, so that a workspace cannot grant itself trust with a setting of that name. */
function serverSettings(): object {
  const settings = vscode.workspace.getConfiguration().get<{ pythonEnvironment?: string }>("mlird");
  const pythonEnvironment = settings?.pythonEnvironment || chosenPython();
  return { ...settings, pythonEnvironment, trusted: vscode.workspace.isTrusted };
}

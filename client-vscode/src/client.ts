import { setTimeout as delay } from "node:timers/promises";
import { CancellationToken } from "vscode";
import {
  CloseAction,
  ErrorHandler,
  ExecuteCommandRequest,
  InitializeParams,
  LanguageClient,
  LSPErrorCodes,
  MessageSignature,
  ResponseError,
} from "vscode-languageclient/node";

const START_GRACE_MS = 10_000;

/**
 * A client that leaves a failed first start for its owner to report. The library would try a wrong command
 * five times, and raise several popups about its own internals.
 */
export class Client extends LanguageClient {
  private hasRun = false;
  private starting: Promise<void> | undefined;
  /** Called when the server has ended so often that the library gives up. */
  onGivenUp = () => {};

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { mlirdStatus: true };
  }

  override async start(): Promise<void> {
    this.starting = super.start();
    await this.starting;
    this.hasRun = true;
  }

  /** A client that is disposed of while it starts goes on to register its commands, and then its successor cannot. */
  override async dispose(timeout?: number): Promise<void> {
    await Promise.race([this.starting?.catch(() => {}), delay(START_GRACE_MS, undefined, { ref: false })]);
    if (!this.hasRun) {
      this.serverProcess?.kill();
    }
    await super.dispose(timeout);
  }

  override error(message: string, data?: unknown, notify: boolean | "force" = true): void {
    super.error(message, data, this.hasRun && notify);
  }

  /** VS Code itself shows why a command failed. The library would add a pop-up with the raw reply. */
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: CancellationToken | undefined,
    error: unknown,
    fallback: T,
    notify = true,
    throwOnCancel?: boolean,
  ): T {
    const isRefusal = error instanceof ResponseError && error.code === LSPErrorCodes.RequestFailed;
    const isNews = !isRefusal && type.method !== ExecuteCommandRequest.method;
    return super.handleFailedRequest(type, token, error, fallback, notify && isNews, throwOnCancel);
  }

  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...args) => usual.error(...args),
      closed: async () => {
        const result = this.hasRun ? await usual.closed() : { action: CloseAction.DoNotRestart };
        if (this.hasRun && result.action === CloseAction.DoNotRestart) {
          this.onGivenUp();
          return { ...result, handled: true };
        }
        return result;
      },
    };
  }
}

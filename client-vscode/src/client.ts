import { CloseAction, ErrorHandler, LanguageClient } from "vscode-languageclient/node";

/**
 * A client that leaves a failed first start for its owner to report. The library would try a wrong command
 * five times, and raise several popups about its own internals.
 */
export class Client extends LanguageClient {
  private hasRun = false;

  override async start(): Promise<void> {
    await super.start();
    this.hasRun = true;
  }

  override error(message: string, data?: unknown, notify: boolean | "force" = true): void {
    super.error(message, data, this.hasRun && notify);
  }

  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...args) => usual.error(...args),
      closed: () => (this.hasRun ? usual.closed() : { action: CloseAction.DoNotRestart }),
    };
  }
}

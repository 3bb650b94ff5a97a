// Stands in for the module "vscode", with only what virtual documents need.
type Listener<T> = (value: T) => unknown;

export class Disposable {
  constructor(readonly dispose: () => unknown) {}

  static from(...parts: Disposable[]): Disposable {
    return new Disposable(() => parts.forEach((part) => part.dispose()));
  }
}

export class EventEmitter<T> {
  private readonly listeners = new Set<Listener<T>>();

  readonly event = (listener: Listener<T>) => {
    this.listeners.add(listener);
    return new Disposable(() => this.listeners.delete(listener));
  };

  fire(value: T): void {
    [...this.listeners].forEach((listener) => listener(value));
  }

  dispose(): void {
    this.listeners.clear();
  }
}

export class Document {
  readonly uri = { scheme: "view", toString: () => "view:/a" };
  isClosed = false;

  constructor(private text: string) {}

  getText(): string {
    return this.text;
  }

  open(): void {
    opened.fire(this);
  }

  /** Applies the oldest update that the window has been sent. */
  applyUpdate(): void {
    this.text = updates.shift()!;
    changed.fire({ document: this });
  }

  close(): void {
    this.isClosed = true;
    closed.fire(this);
  }
}

/** The texts that the window has been sent and has not applied yet. */
export const updates: string[] = [];

const opened = new EventEmitter<Document>();
const changed = new EventEmitter<{ document: Document }>();
const closed = new EventEmitter<Document>();

interface Provider {
  onDidChange: EventEmitter<Document["uri"]>["event"];
  provideTextDocumentContent(uri: Document["uri"]): string | Promise<string>;
}

export const workspace = {
  onDidOpenTextDocument: opened.event,
  onDidChangeTextDocument: changed.event,
  onDidCloseTextDocument: closed.event,
  registerTextDocumentContentProvider: (_scheme: string, provider: Provider) =>
    provider.onDidChange(async (uri) => updates.push(await provider.provideTextDocumentContent(uri))),
};

import * as vscode from "vscode";

export interface Section {
  number: number;
  title: string;
  target: string;
  outcome: string;
  changed: boolean | null;
  failed: boolean;
  ranBy: number | null;
  doubt: string | null;
}

export interface Failure {
  section: number;
  title: string;
  message: string | null;
  op: { text: string } | null;
  source: { file: string; line: number; text: string } | null;
  sourceUri: string | null;
  command: string | null;
  lacksOptions: boolean;
  guessesTool: boolean;
}

interface Pair {
  pass: string;
  target: string;
  oldSection: number | null;
  newSection: number | null;
  certain?: boolean;
}

export interface Comparison {
  summary: string;
  first: Pair | null;
  meet: Pair | null;
  second: Pair | null;
}

/** A row of the Passes view. */
export class Row extends vscode.TreeItem {
  parent: Row | undefined;
  readonly children: Row[] = [];

  constructor(label: string, description: string, [icon, colour]: [string, string?], command?: [string, ...unknown[]]) {
    super(label);
    this.description = description;
    this.tooltip = `${label}\n${description}`;
    this.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    this.command = command && { title: "Open", command: command[0], arguments: command.slice(1) };
  }

  add(child: Row): void {
    child.parent = this;
    this.children.push(child);
    this.collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  }
}

const FAILED: [string, string] = ["error", "errorForeground"];
const CHANGED: [string, string] = ["diff-modified", "gitDecoration.modifiedResourceForeground"];

export function sectionRow({ number, title, target, outcome, changed, failed, doubt }: Section): Row {
  const icon = changed === null ? "question" : "circle-small";
  // The sidebar cuts a row off at its end, so what matters most comes first.
  const row = new Row(
    `${number} ${failed ? "Failed: " : ""}${title}`,
    `${outcome.replace(/^failed, /, "")} · ${target}`,
    failed ? FAILED : changed ? CHANGED : [icon, "disabledForeground"],
    ["mlird.openPass", number],
  );
  row.tooltip += doubt ? `\n${doubt}` : "";
  return row;
}

export function failureRow(failure: Failure): Row {
  const { section, title, message, op, source, sourceUri, command, lacksOptions, guessesTool } = failure;
  const open: [string, number] = ["mlird.openPass", section];
  const row = new Row(`Failed: ${message ?? title}`, "", FAILED, open);
  if (message) {
    row.add(new Row(title, "", ["debug-stackframe"], open));
  }
  if (op) {
    row.add(new Row(op.text, "", ["symbol-operator"], open));
  }
  if (source) {
    const selection = new vscode.Range(source.line - 1, 0, source.line - 1, 0);
    const name = `${source.file.split(/[\\/]/).pop()}:${source.line}`;
    const uri = sourceUri && vscode.Uri.parse(sourceUri);
    row.add(new Row(name, source.text, ["go-to-file"], uri ? ["vscode.open", uri, { selection }] : undefined));
  }
  if (command) {
    const doubts = [guessesTool && "the tool is a guess", lacksOptions && "the dump does not tell its options"];
    const description = [...doubts.filter(Boolean), command].join("; ");
    row.add(new Row("Copy the command that runs it again", description, ["copy"], ["mlird.copyPassCommand", command]));
  }
  return row;
}

export function comparisonRow(other: string, { summary, first, meet, second }: Comparison): Row {
  const row = new Row(`Compared with ${other}`, "", ["git-compare"]);
  const add = (words: string, pair: Pair, icon: [string, string?], command?: [string, ...unknown[]]) => {
    const where = `sections ${pair.oldSection ?? "none"} and ${pair.newSection ?? "none"} · ${pair.target}`;
    row.add(new Row(`${words} ${pair.pass.split("::").pop()}`, where, icon, command));
  };
  row.tooltip = summary;
  if (!first) {
    row.add(new Row(summary, "", ["info"]));
    return row;
  }
  add(first.certain ? "Part at" : "Differ by", first, CHANGED, ["mlird.openParting", "first"]);
  if (meet) {
    add("Meet after", meet, ["check"]);
  } else {
    row.add(new Row("They don't meet again", "", ["info"]));
  }
  if (second) {
    add(second.certain ? "Part again at" : "Differ again by", second, CHANGED, ["mlird.openParting", "second"]);
  }
  return row;
}

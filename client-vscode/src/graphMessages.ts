/** What the graph's view and its page tell each other. */

export interface Place {
  line: number;
  character: number;
}

export interface GraphNode {
  id: string;
  kind: "op" | "argument" | "region" | "block";
  title: string;
  details: string[];
  parent: string | null;
  folded: boolean | null;
  moreBefore: number;
  moreAfter: number;
  range: { start: Place; end: Place };
}

export interface Graph {
  title: string;
  focus: string | null;
  nodes: GraphNode[];
  edges: { source: string; target: string; label: string }[];
}

/** `anchor` is the node to bring into view. */
export type ToPage = { graph: Graph; blocks: boolean; anchor: string | null } | { failure: string };

export type NodeAction = "reveal" | "centre" | "growBefore" | "growAfter" | "fold";
export type FromPage = { action: "ready" | "dataflow" | "blocks" } | { action: NodeAction; node: GraphNode };

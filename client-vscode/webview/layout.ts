import ELK, { ElkNode } from "elkjs/lib/elk.bundled.js";
import { Graph, GraphNode } from "../src/graphMessages";

export const LINE = 16;
export const MARGIN = 10;
export const FOLD_WIDTH = 18;

const elk = new ELK();
// Nested nodes don't inherit these.
const SPACING = {
  "elk.spacing.nodeNode": "16",
  "elk.layered.spacing.nodeNodeBetweenLayers": "34",
  "elk.layered.spacing.edgeNodeBetweenLayers": "18",
};

/** All coordinates count from the corner of the whole. Edges have their indices as ids. */
export function layOut(graph: Graph, widthOf: (text: string) => number): Promise<ElkNode> {
  const root: ElkNode = {
    id: "root",
    layoutOptions: {
      ...SPACING,
      "elk.algorithm": "layered",
      "elk.direction": "DOWN",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
      "elk.padding": "[top=20,left=12,bottom=20,right=12]",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
    },
    children: [],
    edges: graph.edges.map(({ source, target, label }, index) => ({
      id: String(index),
      sources: [source],
      targets: [target],
      labels: label ? [{ text: label, width: widthOf(label), height: LINE }] : [],
    })),
  };
  const boxes = new Map<string | null, ElkNode>([[null, root]]);
  const parents = new Set(graph.nodes.map((node) => node.parent));
  for (const node of graph.nodes) {
    const box = boxOf(node, parents.has(node.id), widthOf);
    boxes.set(node.id, box);
    boxes.get(node.parent)?.children?.push(box);
  }
  return elk.layout(root);
}

function boxOf(node: GraphNode, hasChildren: boolean, widthOf: (text: string) => number): ElkNode {
  const head = widthOf(node.title) + (node.folded === null ? 0 : FOLD_WIDTH);
  const width = Math.max(head, ...node.details.map(widthOf)) + 2 * MARGIN;
  const height = LINE * (1 + node.details.length) + 2 * MARGIN;
  if (!hasChildren) {
    return { id: node.id, width, height };
  }
  const layoutOptions = {
    ...SPACING,
    "elk.padding": `[top=${height + 4},left=${MARGIN},bottom=${2 * MARGIN},right=${MARGIN}]`,
    "elk.nodeSize.constraints": "MINIMUM_SIZE",
    // ELK takes these two as if the graph ran from left to right.
    "elk.nodeSize.minimum": `(${height},${width})`,
  };
  return { id: node.id, children: [], layoutOptions };
}

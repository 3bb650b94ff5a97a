import { ElkExtendedEdge, ElkNode } from "elkjs/lib/elk.bundled.js";
import { Graph, GraphNode, NodeAction } from "../src/graphMessages";
import { FOLD_WIDTH, LINE, MARGIN } from "./layout";

type Act = (action: NodeAction, node: GraphNode) => void;

/** The server counts no further. */
const MOST_HIDDEN = 100;

/** The IR's text only ever becomes the text of an element. */
export function draw(graph: Graph, laidOut: ElkNode, act: Act): SVGElement {
  const boxes = new Map(within(laidOut).map((box) => [box.id, box]));
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" };
  const nodes = graph.nodes.map((node) => [node, boxes.get(node.id)!] as const);
  return element(
    "svg",
    { viewBox: `0 0 ${laidOut.width} ${laidOut.height}` },
    element("marker", arrow, element("path", { d: "M0 0 8 4 0 8z" })),
    ...nodes.map(([node, box]) => drawNode(node, box, node.id === graph.focus, act)),
    ...(laidOut.edges ?? []).flatMap(drawEdge),
    ...nodes.flatMap(([node, box]) => drawButtons(node, box, act)),
  );
}

function within(box: ElkNode): ElkNode[] {
  return (box.children ?? []).flatMap((child) => [child, ...within(child)]);
}

function drawNode(node: GraphNode, box: ElkNode, isFocus: boolean, act: Act): SVGElement {
  const { x = 0, y = 0, width = 0, height = 0, children } = box;
  const lines = [node.title, ...node.details].map((text, row) => {
    const indent = row === 0 && node.folded !== null ? FOLD_WIDTH : 0;
    const place = { x: x + MARGIN + indent, y: y + MARGIN + LINE * (row + 0.5) };
    return element("text", { ...place, class: row === 0 ? "name" : "detail" }, text);
  });
  const classes = ["node", node.kind, children?.length ? "open" : "", isFocus ? "focus" : ""].join(" ");
  const shape = element("rect", { x, y, width, height, rx: node.kind === "argument" ? 14 : 4 });
  const label = `${node.title}, line ${node.range.start.line + 1}`;
  const drawn = button(label, classes, () => act("reveal", node), shape, ...lines);
  drawn.id = node.id;
  drawn.addEventListener("dblclick", () => act("centre", node));
  return drawn;
}

function drawButtons(node: GraphNode, { x = 0, y = 0, width = 0, height = 0 }: ElkNode, act: Act): SVGElement[] {
  const pill = (label: string, action: NodeAction, text: string, left: number, middle: number, wide: number) =>
    button(
      label,
      "pill",
      () => act(action, node),
      element("rect", { x: left, y: middle - 7, width: wide, height: 14, rx: 7 }),
      element("text", { x: left + wide / 2, y: middle }, text),
    );
  const more = (count: number, side: string, action: NodeAction, middle: number) => {
    const text = count < MOST_HIDDEN ? `+${count}` : "many";
    return count ? [pill(`Show more ${side} ${node.title}`, action, text, x + width - 38, middle, 32)] : [];
  };
  const [verb, sign] = node.folded ? ["Unfold", "▸"] : ["Fold", "▾"];
  return [
    ...more(node.moreBefore, "before", "growBefore", y),
    ...more(node.moreAfter, "after", "growAfter", y + height),
    ...(node.folded === null ? [] : [pill(`${verb} ${node.title}`, "fold", sign, x + MARGIN, y + MARGIN + LINE / 2, 14)]),
  ];
}

function drawEdge({ sections = [], labels = [] }: ElkExtendedEdge): SVGElement[] {
  const lines = sections.map(({ startPoint, bendPoints = [], endPoint }) => {
    const points = [startPoint, ...bendPoints, endPoint].map(({ x, y }) => `${x},${y}`).join(" ");
    return element("polyline", { points, "marker-end": "url(#arrow)" });
  });
  const words = labels.map(({ x = 0, y = 0, text = "" }) => element("text", { x, y: y + LINE / 2, class: "detail" }, text));
  return [...lines, ...words];
}

function button(label: string, classes: string, press: () => void, ...children: SVGElement[]): SVGElement {
  const attributes = { class: classes, role: "button", tabindex: 0, "aria-label": label };
  const made = element("g", attributes, element("title", {}, label), ...children);
  made.addEventListener("click", press);
  made.addEventListener("keydown", ({ key }) => key === "Enter" && press());
  return made;
}

function element(name: string, attributes: object, ...children: (SVGElement | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    made.setAttribute(key, String(value));
  }
  made.append(...children);
  return made;
}

/** The page of the graph: its toolbar, zooming and panning. */
import { FromPage, ToPage } from "../src/graphMessages";
import { draw } from "./drawing";
import { layOut } from "./layout";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

/** Text is not legible below this, so a wider graph scrolls. */
const SMALLEST_FIT = 0.75;
const ZOOM_STEP = 1.2;

const editor = acquireVsCodeApi();
const main = document.querySelector("main")!;
const part = (id: string) => document.getElementById(id)!;
const ruler = document.createElement("canvas").getContext("2d")!;

let size = { width: 1, height: 1 };
/** Once the user has chosen one. */
let zoom: number | undefined;
let latest: ToPage | undefined;

async function show(message: ToPage): Promise<void> {
  latest = message;
  if ("failure" in message) {
    part("title").textContent = message.failure;
    main.replaceChildren();
    return;
  }
  const { graph, blocks, anchor } = message;
  ruler.font = `12px ${getComputedStyle(main).fontFamily}`;
  const laidOut = await layOut(graph, (text) => ruler.measureText(text).width);
  if (latest === message) {
    part("title").textContent = graph.title;
    part("blocks").ariaPressed = String(blocks);
    part("dataflow").ariaPressed = String(!blocks);
    size = { width: laidOut.width ?? 1, height: laidOut.height ?? 1 };
    main.replaceChildren(draw(graph, laidOut, (action, node) => editor.postMessage({ action, node })));
    resize();
    centre(document.getElementById(anchor ?? "") ?? main);
  }
}

/** `scrollIntoView` would also scroll the frames around the page. */
function centre(target: Element): void {
  const [inner, outer] = [target.getBoundingClientRect(), main.getBoundingClientRect()];
  main.scrollBy(
    (inner.left + inner.right - outer.left - outer.right) / 2,
    (inner.top + inner.bottom - outer.top - outer.bottom) / 2,
  );
}

function scale(): number {
  const fit = Math.min(main.offsetWidth / size.width, main.offsetHeight / size.height, 1);
  return zoom ?? Math.max(fit, SMALLEST_FIT);
}

function resize(): void {
  const factor = scale();
  main.querySelector("svg")?.setAttribute("width", String(Math.floor(size.width * factor)));
  main.querySelector("svg")?.setAttribute("height", String(Math.floor(size.height * factor)));
}

function zoomBy(factor: number): void {
  const before = scale();
  zoom = Math.min(Math.max(before * factor, 0.1), 3);
  const [left, top] = [main.scrollLeft + main.clientWidth / 2, main.scrollTop + main.clientHeight / 2];
  resize();
  main.scrollTo((left * zoom) / before - main.clientWidth / 2, (top * zoom) / before - main.clientHeight / 2);
}

for (const action of ["dataflow", "blocks"] as const) {
  part(action).addEventListener("click", () => editor.postMessage({ action }));
}
part("in").addEventListener("click", () => zoomBy(ZOOM_STEP));
part("out").addEventListener("click", () => zoomBy(1 / ZOOM_STEP));
main.addEventListener("pointermove", (event) => event.buttons === 1 && main.scrollBy(-event.movementX, -event.movementY));
main.addEventListener("wheel", (event) => {
  if (event.ctrlKey) {
    event.preventDefault();
    zoomBy(ZOOM_STEP ** -Math.sign(event.deltaY));
  }
});
window.addEventListener("resize", resize);
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) =>
  show(data).catch((error) => show({ failure: `The graph could not be laid out: ${error}` })),
);
editor.postMessage({ action: "ready" });

import fontUrl from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";
import { download } from "../../lib/download";
import type { Rect } from "../layout/shapes";

const MARGIN = 48;
// What browsers let a canvas be, and the scale at which names can still be read.
const [LONGEST_SIDE, MOST_PIXELS, LEAST_SCALE] = [16_384, 100_000_000, 0.9];
const SVG = "http://www.w3.org/2000/svg";

/** Downloads all of the graph that is expanded, on screen or not: as a PNG, or an SVG if that is too large. */
export async function exportImage(flow: HTMLElement, bounds: Rect, name: string): Promise<void> {
  const frame = {
    x: bounds.x - MARGIN,
    y: bounds.y - MARGIN,
    width: bounds.width + 2 * MARGIN,
    height: bounds.height + 2 * MARGIN,
  };
  const { width, height } = frame;
  const scale = Math.min(
    2,
    LONGEST_SIDE / Math.max(width, height),
    Math.sqrt(MOST_PIXELS / (width * height)),
  );
  const svg = await svgOf(flow, frame);
  if (scale < LEAST_SCALE) return download(`${name}.svg`, svg);
  const image = new Image();
  image.src = await dataUrlOf(svg);
  await image.decode();

  const canvas = new OffscreenCanvas(frame.width * scale, frame.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, await canvas.convertToBlob());
}

/** A copy of the graph in an SVG file. An image can load nothing, so the styles and the font go in it. */
async function svgOf(flow: HTMLElement, { x, y, width, height }: Rect): Promise<Blob> {
  const graph = flow.querySelector(".react-flow__viewport")?.cloneNode(true) as HTMLElement;
  graph.style.transform = `translate(${-x}px, ${-y}px)`;
  for (const node of graph.querySelectorAll(".zoomed-out")) node.classList.remove("zoomed-out");
  const body = document.createElement("body");
  body.className = flow.classList.contains("tracing") ? "tracing" : "";
  body.style.setProperty("--faint-ink", "55%"); // in an image, no node can be pointed at
  body.append(graph);

  const font = await dataUrlOf(await (await fetch(fontUrl)).blob());
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText));
  const style = Object.assign(document.createElementNS(SVG, "style"), {
    textContent: `${rules.join("\n").replace(/url\([^)]*woff2"?\)/, `url(${font})`)} .side.open { display: none; }`,
  });

  const [svg, holder] = [
    document.createElementNS(SVG, "svg"),
    document.createElementNS(SVG, "foreignObject"),
  ];
  for (const element of [svg, holder]) {
    element.setAttribute("width", String(width));
    element.setAttribute("height", String(height));
  }
  svg.dataset.theme = document.documentElement.dataset.theme;
  holder.append(body);
  svg.append(style, holder);
  // XML has no way to write control characters, which a name may hold.
  const text = new XMLSerializer().serializeToString(svg).replace(/(?!\n)\p{Cc}/gu, " ");
  return new Blob([text], { type: "image/svg+xml" });
}

function dataUrlOf(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(reader.result as string),
      onerror: reject,
    });
    reader.readAsDataURL(blob);
  });
}

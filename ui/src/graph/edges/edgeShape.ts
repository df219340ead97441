// Where an edge leaves and meets its nodes, and the way that it takes between them.
import { HEADER } from "../cards";
import { edgeKey, type Layout, type LayoutEdge, type Point, type Rect } from "../layout/shapes";
import { bow, curve } from "./curve";

export interface EdgeShape {
  source: string;
  target: string;
  path: string;
  arrow: string;
  middle: Point;
}

/** How far beneath the tops of its source and its target a flow meets them. */
type Heights = readonly [number, number];

const AT_HEADERS: Heights = [HEADER / 2, HEADER / 2];
const BENEATH_SIDE_BUTTONS: Heights = [HEADER - 7, HEADER - 7];
const ARROWS = { right: "l-7 -4v8z", left: "l7 -4v8z", down: "l-4 -7h8z" };
const NOWHERE: Rect = { x: 0, y: 0, width: 0, height: 0 };
const [LOOP_GAP, WITHIN_LAYER] = [18, 260];

export function shaper({ rects, bends }: Layout) {
  return (edge: LayoutEdge, heights?: Heights): EdgeShape => {
    const [source = NOWHERE, target = NOWHERE] = [rects.get(edge.source), rects.get(edge.target)];
    const route = edge.source === edge.target ? over(source) : bends.get(edgeKey(edge));
    const isAgainstFlow = edge.flow && !route && target.x < source.x + source.width;
    const shape = isAgainstFlow
      ? leftwards(source, target, heights ?? BENEATH_SIDE_BUTTONS)
      : edge.flow
        ? rightwards(source, route ?? [], target, heights ?? AT_HEADERS)
        : downwards(source, route ?? [], target);
    return { source: edge.source, target: edge.target, ...shape };
  };
}

const leftOf = ({ x, y }: Rect, height: number) => ({ x, y: y + height });
const rightOf = ({ x, y, width }: Rect, height: number) => ({ x: x + width, y: y + height });
const isBesideHeader = (bend: Point, card: Rect, end: Point) =>
  Math.abs(bend.y - card.y - HEADER / 2) < 1 && Math.abs(bend.x - end.x) < WITHIN_LAYER;
const arrowAt = ({ x, y }: Point, way: keyof typeof ARROWS) => `M${x} ${y}${ARROWS[way]}`;

function rightwards(source: Rect, bends: Point[], target: Rect, [out, into]: Heights) {
  const [from, to] = [rightOf(source, out), leftOf(target, into)];
  // The layout joins headers. Until it leaves a card's layer, a column's edge keeps to the column's row.
  const levelled = bends.map((bend) => {
    if (isBesideHeader(bend, source, from)) return { ...bend, y: from.y };
    return isBesideHeader(bend, target, to) ? { ...bend, y: to.y } : bend;
  });
  return { ...curve(from, levelled, to, "x"), arrow: arrowAt(to, "right") };
}

/** The layout has left no lane for it, so it joins the sides that are nearest. */
function leftwards(source: Rect, target: Rect, [out, into]: Heights) {
  const to = rightOf(target, into);
  const isInOneLayer = to.x > source.x;
  const shape = isInOneLayer ? bow(rightOf(source, out), to) : curve(to, [], leftOf(source, out), "x");
  return { ...shape, arrow: arrowAt(to, "left") };
}

function downwards(source: Rect, bends: Point[], target: Rect) {
  const from = { x: source.x + source.width / 2, y: source.y + source.height };
  const to = { x: target.x + target.width / 2, y: target.y };
  return { ...curve(from, bends, to, "y"), arrow: arrowAt(to, "down") };
}

/** The way round a dataset that reads itself. */
const over = ({ x, y, width }: Rect): Point[] =>
  [x + width + LOOP_GAP, x - LOOP_GAP].map((side) => ({ x: side, y: y - LOOP_GAP }));

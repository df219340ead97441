import type { Point } from "../layout/shapes";

type Axis = "x" | "y";

const [LOOP, CORNER, CLEAR_OF_ENDS] = [60, 18, 30];

/** An edge's path, and the middle of it. It leaves and arrives going forwards along the axis. */
export function curve(from: Point, bends: readonly Point[], to: Point, axis: Axis) {
  const isBackwards = bends.length > 0 && to[axis] < from[axis];
  const isClear = (bend: Point) =>
    [from, to].every((end) => Math.abs(bend[axis] - end[axis]) > CLEAR_OF_ENDS);
  const points = [from, ...(isBackwards ? detour(from, bends, to, axis) : bends.filter(isClear)), to];
  const steps = points.slice(1).map((next, at) => {
    const [last = next, after = next] = [points[at], points[at + 2]];
    return isBackwards ? roundCorner(last, next, after) : ease(last, next, axis);
  });
  const [before = from, after = to] = points.slice((points.length >> 1) - 1);
  return {
    path: `M${text(from)}${steps.join("")}`,
    middle: { x: (before.x + after.x) / 2, y: (before.y + after.y) / 2 },
  };
}

/** Between two nodes of one layer. It bulges to the right, the further the longer it is. */
export function bow(from: Point, to: Point) {
  const x = Math.max(from.x, to.x) + LOOP / 2 + Math.min(Math.abs(to.y - from.y) / 8, LOOP);
  return {
    path: `M${text(from)}C${text({ x, y: from.y })} ${text({ x, y: to.y })} ${text(to)}`,
    middle: { x: (from.x + to.x + 6 * x) / 8, y: (from.y + to.y) / 2 },
  };
}

/** The four corners of a way back, along the lane that the layout has left free. */
function detour(from: Point, bends: readonly Point[], to: Point, axis: Axis): Point[] {
  const across = axis === "x" ? "y" : "x";
  const outwards = (bend: Point) =>
    Math.abs(bend[across] - from[across]) + Math.abs(bend[across] - to[across]);
  const lane = bends.reduce((furthest, bend) => (outwards(bend) > outwards(furthest) ? bend : furthest));
  const alongs = bends.map((bend) => bend[axis]);
  const [out, back] = [Math.max(from[axis] + CORNER, ...alongs), Math.min(to[axis] - CORNER, ...alongs)];
  return [
    { ...from, [axis]: out },
    { ...lane, [axis]: out },
    { ...lane, [axis]: back },
    { ...to, [axis]: back },
  ];
}

function ease(from: Point, to: Point, axis: Axis): string {
  const half = to[axis] < from[axis] ? LOOP : (to[axis] - from[axis]) / 2;
  return `C${text({ ...from, [axis]: from[axis] + half })} ${text({ ...to, [axis]: to[axis] - half })} ${text(to)}`;
}

function roundCorner(before: Point, corner: Point, after: Point): string {
  const towards = ({ x, y }: Point) => {
    const part = Math.min(CORNER / Math.hypot(x - corner.x, y - corner.y), 0.5);
    return text({ x: corner.x + (x - corner.x) * part, y: corner.y + (y - corner.y) * part });
  };
  return `L${towards(before)}Q${text(corner)} ${towards(after)}`;
}

const text = ({ x, y }: Point) => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;

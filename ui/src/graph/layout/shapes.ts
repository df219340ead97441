export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

/** A node to place. One that holds others grows to fit them. */
export interface LayoutNode extends Size {
  id: string;
  parent: string | null;
}

/** A flow runs left to right; any other edge runs from a parent down to its child. */
export interface LayoutEdge {
  source: string;
  target: string;
  flow: boolean;
  straight?: boolean; // its ends are to be level, rather than those of other edges
}

export interface LayoutGraph {
  nodes: LayoutNode[];
  edges: LayoutEdge[];
  keepsOrder?: boolean; // each layer has its nodes in this order, even if more edges then cross
}

export interface Layout {
  rects: Map<string, Rect>;
  bends: Map<string, Point[]>; // by `edgeKey`: the points that take a long edge around the nodes between its ends
}

export const edgeKey = ({ source, target, flow }: LayoutEdge) =>
  `${source} ${flow ? "feeds" : "holds"} ${target}`;

export const endsOf = ({ source, target }: LayoutEdge) => [source, target];

export const plus = <Placed extends Point>(placed: Placed, by: Point): Placed => ({
  ...placed,
  x: placed.x + by.x,
  y: placed.y + by.y,
});

export const minus = (one: Point, other: Point): Point => ({ x: one.x - other.x, y: one.y - other.y });

export function shifted({ rects, bends }: Layout, by: Point): Layout {
  return {
    rects: new Map([...rects].map(([id, rect]) => [id, plus(rect, by)])),
    bends: new Map([...bends].map(([id, points]) => [id, points.map((point) => plus(point, by))])),
  };
}

export function boundsOf(rects: readonly Rect[]): Rect {
  const [x, y] = [Math.min(...rects.map((r) => r.x)), Math.min(...rects.map((r) => r.y))];
  const [right, bottom] = [
    Math.max(...rects.map((r) => r.x + r.width)),
    Math.max(...rects.map((r) => r.y + r.height)),
  ];
  return { x, y, width: right - x, height: bottom - y };
}

/** The bounds of a layout's nodes and edges. */
export function extentOf({ rects, bends }: Layout): Rect {
  return boundsOf([
    ...rects.values(),
    ...[...bends.values()].flat().map((point) => ({ ...point, width: 0, height: 0 })),
  ]);
}

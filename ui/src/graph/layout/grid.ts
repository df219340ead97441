// A node's many leaves go in a grid. One long row of them could be neither read nor fitted on the screen.
import { groupBy } from "../../lib/groupBy";
import { edgeKey, endsOf, type Layout, type LayoutEdge, type Point, type Rect, type Size } from "./shapes";

export type End = "source" | "target";

/** A node that has one edge. */
export interface Leaf extends Size {
  id: string;
  edge: LayoutEdge;
}

/** The leaves at one end of the edges, for each node that has more than `most`. Only `sizes` can be leaves. */
export function manyLeaves(edges: LayoutEdge[], end: End, sizes: Map<string, Size>, most: number): Leaf[][] {
  const degrees = groupBy(edges.flatMap(endsOf), (id) => id);
  const leaves = edges.flatMap((edge) => {
    const [id, size] = [edge[end], sizes.get(edge[end])];
    return size && degrees.get(id)?.length === 1 ? { id, edge, width: size.width, height: size.height } : [];
  });
  const byHub = groupBy(leaves, ({ edge }) => (end === "target" ? edge.source : edge.target));
  return [...byHub.values()].filter((group) => group.length > most);
}

export const widestOf = (leaves: Leaf[]) => Math.max(...leaves.map((leaf) => leaf.width));

/** `route` gives the bends that take a leaf's edge between the other cells. */
export function gridOf(
  leaves: Leaf[],
  columns: number,
  gap: Point,
  route: (cell: Rect, column: number) => Point[],
): Layout {
  const stride = widestOf(leaves) + gap.x;
  const grid: Layout = { rects: new Map(), bends: new Map() };
  for (let first = 0, y = 0; first < leaves.length; first += columns) {
    const row = leaves.slice(first, first + columns);
    row.forEach(({ id, edge, width, height }, column) => {
      const cell = { x: column * stride, y, width, height };
      grid.rects.set(id, cell);
      grid.bends.set(edgeKey(edge), route(cell, column));
    });
    y += Math.max(...row.map((leaf) => leaf.height)) + gap.y;
  }
  return grid;
}

// The layout takes a hub's many readers, or sources, for one node, which is then replaced by their grid.
import { gridOf, manyLeaves, widestOf, type End, type Leaf } from "./grid";
import {
  boundsOf,
  edgeKey,
  shifted,
  type LayoutNode,
  type Layout,
  type LayoutGraph,
  type LayoutEdge,
} from "./shapes";

const [LONGEST_ROW, ASPECT_RATIO] = [30, 1.9];
const GAP = { x: 76, y: 26 };

/** A node that stands in for the lone neighbours on one side of a hub. */
interface Fan {
  node: LayoutNode;
  edge: LayoutEdge;
  grid: Layout;
}

/** The graph with a node for each fan, in place of its members. */
export function withFans({ nodes, edges }: LayoutGraph): LayoutGraph & { fans: Fan[] } {
  const holders = new Set(nodes.map((node) => node.parent));
  const sizes = new Map(
    nodes.filter(({ id, parent }) => !parent && !holders.has(id)).map((node) => [node.id, node]),
  );
  const fans = (["target", "source"] as const).flatMap((end) =>
    manyLeaves(edges, end, sizes, LONGEST_ROW).map((leaves) => fanOf(leaves, end)),
  );
  const gathered = new Set(fans.flatMap((fan) => [...fan.grid.rects.keys()]));
  return {
    fans,
    nodes: [...nodes.filter((node) => !gathered.has(node.id)), ...fans.map((fan) => fan.node)],
    edges: [
      ...edges.filter((edge) => !gathered.has(edge.source) && !gathered.has(edge.target)),
      ...fans.map((fan) => fan.edge),
    ],
  };
}

/** Puts each fan's members where its node was laid. */
export function spreadFans(layout: Layout, fans: Fan[]): Layout {
  for (const { node, edge, grid } of fans) {
    const { rects, bends } = shifted(grid, layout.rects.get(node.id) ?? { x: 0, y: 0 });
    layout.rects.delete(node.id);
    layout.bends.delete(edgeKey(edge));
    rects.forEach((rect, id) => layout.rects.set(id, rect));
    bends.forEach((points, id) => layout.bends.set(id, points));
  }
  return layout;
}

/** An edge to a further column runs along the gap above its row. */
function fanOf(leaves: Leaf[], end: End): Fan {
  const stride = widestOf(leaves) + GAP.x;
  const length = leaves.reduce((sum, leaf) => sum + leaf.height + GAP.y, 0);
  const columns = Math.max(Math.round(Math.sqrt((ASPECT_RATIO * length) / stride)), 2);
  const width = columns * stride - GAP.x;
  const grid = gridOf(leaves, columns, GAP, (cell, column) => {
    const isNearest = column === (end === "target" ? 0 : columns - 1);
    const along = end === "target" ? [0, cell.x - GAP.x / 2] : [cell.x + cell.width + GAP.x / 2, width];
    return isNearest ? [] : along.map((x) => ({ x, y: cell.y - GAP.y / 2 }));
  });
  const { id: first, edge } = leaves[0] as Leaf;
  const id = `fan ${end} ${first}`;
  const { height } = boundsOf([...grid.rects.values()]);
  return { node: { id, parent: null, width, height }, edge: { ...edge, [end]: id }, grid };
}

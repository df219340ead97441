// A hub's many readers, or sources, go in a grid. One long row of them could be neither read nor fitted.
import { groupBy } from "../../lib/groupBy";
import { shifted, edgeKey, type LayoutNode, type Layout, type LayoutGraph, type LayoutEdge } from "./shapes";

const [LONGEST_ROW, COLUMN_GAP, ROW_GAP, SHAPE] = [30, 76, 26, 1.9];

/** A node that stands in for the lone neighbours on one side of a hub. */
export interface Fan {
  node: LayoutNode;
  edge: LayoutEdge;
  grid: Layout;
}

/** The graph with a node for each fan, in place of its members. */
export function withFans({ nodes, edges }: LayoutGraph): LayoutGraph & { fans: Fan[] } {
  const holders = new Set(nodes.map((node) => node.parent));
  const degrees = groupBy(
    edges.flatMap((edge) => [edge.source, edge.target]),
    (id) => id,
  );
  const isLone = ({ id, parent }: LayoutNode) => !parent && !holders.has(id) && degrees.get(id)?.length === 1;
  const lone = new Map(nodes.filter(isLone).map((node) => [node.id, node]));
  const fans = (["target", "source"] as const).flatMap((end) => {
    const hubOf = (edge: LayoutEdge) => (end === "target" ? edge.source : edge.target);
    const groups = groupBy(
      edges.filter((edge) => lone.has(edge[end])),
      hubOf,
    );
    return [...groups.values()]
      .filter((group) => group.length > LONGEST_ROW)
      .map((group) => fanOf(group, end, lone));
  });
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
function fanOf(edges: LayoutEdge[], end: "source" | "target", lone: Map<string, LayoutNode>): Fan {
  const cells = edges.map((edge) => ({ edge, ...(lone.get(edge[end]) as LayoutNode) }));
  const stride = Math.max(...cells.map((cell) => cell.width)) + COLUMN_GAP;
  const length = cells.reduce((sum, cell) => sum + cell.height + ROW_GAP, 0);
  const columns = Math.max(Math.round(Math.sqrt((SHAPE * length) / stride)), 2);
  const width = columns * stride - COLUMN_GAP;
  const grid: Layout = { rects: new Map(), bends: new Map() };
  let y = 0;
  for (let first = 0; first < cells.length; first += columns) {
    const row = cells.slice(first, first + columns);
    row.forEach((cell, column) => {
      const [x, lane] = [column * stride, y - ROW_GAP / 2];
      grid.rects.set(cell.id, { x, y, width: cell.width, height: cell.height });
      const along = end === "target" ? [0, x - COLUMN_GAP / 2] : [x + cell.width + COLUMN_GAP / 2, width];
      const isNearest = column === (end === "target" ? 0 : columns - 1);
      if (!isNearest)
        grid.bends.set(
          edgeKey(cell.edge),
          along.map((each) => ({ x: each, y: lane })),
        );
    });
    y += Math.max(...row.map((cell) => cell.height)) + ROW_GAP;
  }
  const id = `fan ${end} ${cells[0]?.id}`;
  return {
    node: { id, parent: null, width, height: y - ROW_GAP },
    edge: { ...(edges[0] as LayoutEdge), [end]: id },
    grid,
  };
}

import { gridOf, manyLeaves } from "./grid";
import type { Layout, LayoutEdge, Rect } from "./shapes";

const LONGEST_ROW = 5;
const GAP = { x: 36, y: 44 };

/** Makes one component, a grid, of each parent's many children that are components by themselves. */
export function withChildrenInGrids(components: Layout[], edges: LayoutEdge[]): Layout[] {
  const lone = new Map(components.flatMap(({ rects }) => (rects.size === 1 ? [...rects] : [])));
  const families = manyLeaves(edges, "target", lone, LONGEST_ROW);
  const gathered = new Set(families.flat().map((child) => child.id));
  return [
    ...components.filter(({ rects }) => ![...rects.keys()].some((id) => gathered.has(id))),
    ...families.map((children) => {
      const columns = Math.max(LONGEST_ROW - 1, Math.round(Math.sqrt(children.length) * 0.8));
      return gridOf(children, columns, GAP, downTheGutter);
    }),
  ];
}

/** An edge to a lower row runs down on the left of its column. */
const downTheGutter = ({ x, y }: Rect) =>
  y ? [0, y - GAP.y].map((at) => ({ x: x - GAP.x / 2, y: at })) : [];

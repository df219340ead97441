import { groupBy } from "../../lib/groupBy";
import { edgeKey, type Layout, type Rect, type LayoutEdge } from "./shapes";

const [LONGEST_ROW, GUTTER, ROW_GAP] = [5, 36, 44];

/** Gathers a parent's many lone children into one component, a grid, so that they do not make one endless row. */
export function withTrays(components: Layout[], edges: LayoutEdge[]): Layout[] {
  const lone = new Map(components.flatMap(({ rects }) => (rects.size === 1 ? [...rects] : [])));
  const degrees = groupBy(
    edges.flatMap((edge) => [edge.source, edge.target]),
    (id) => id,
  );
  const toLeaves = edges.filter(({ target }) => lone.has(target) && degrees.get(target)?.length === 1);
  const families = [...groupBy(toLeaves, (edge) => edge.source).values()].filter(
    (family) => family.length > LONGEST_ROW,
  );
  const gathered = new Set(families.flat().map((edge) => edge.target));
  return [
    ...components.filter(({ rects }) => ![...rects.keys()].some((id) => gathered.has(id))),
    ...families.map((family) => trayOf(family, lone)),
  ];
}

/** An edge to a lower row runs down the gutter on the left of its column. */
function trayOf(family: LayoutEdge[], sizes: Map<string, Rect>): Layout {
  const cells = family.map((edge) => ({ edge, ...(sizes.get(edge.target) as Rect) }));
  const columns = Math.max(LONGEST_ROW - 1, Math.round(Math.sqrt(cells.length) * 0.8));
  const stride = Math.max(...cells.map((cell) => cell.width)) + GUTTER;
  const tray: Layout = { rects: new Map(), bends: new Map() };
  for (let first = 0, y = 0; first < cells.length; first += columns) {
    const row = cells.slice(first, first + columns);
    row.forEach(({ edge, width, height }, column) => {
      const gutter = column * stride - GUTTER / 2;
      tray.rects.set(edge.target, { x: column * stride, y, width, height });
      if (first)
        tray.bends.set(edgeKey(edge), [
          { x: gutter, y: 0 },
          { x: gutter, y: y - ROW_GAP },
        ]);
    });
    y += Math.max(...row.map((cell) => cell.height)) + ROW_GAP;
  }
  return tray;
}

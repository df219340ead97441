// Turns a diagram into React Flow's nodes.
import type { Node } from "@xyflow/react";
import type { DiagramNode, ColumnPath, Diagram, Overflow } from "../../api/types";
import { datasetKey } from "../../lib/names";
import type { Browsing } from "../../state/navigation";
import { rowsOf, type Rows } from "../cards";
import { parentsOf } from "../layout/layoutGraph";
import type { Layout } from "../layout/shapes";

/** How a column lies on a path: as the one that is held, carrying its values, or only shaping its rows. */
export type Highlight = "held" | "value" | "usage";

export type EntityData = {
  node: DiagramNode;
  rows: Rows;
  highlights: [column: string, highlight: Highlight][];
  holdsOthers: boolean;
  isSelected: boolean;
  isFound: boolean;
  isDimmed: boolean;
  isZoomedOut: boolean;
};
export type EntityNodeType = Node<EntityData, "entity">;
export type OverflowNodeType = Node<{ overflow: Overflow }, "overflow">;
export type FlowNode = EntityNodeType | OverflowNodeType;

export interface Emphasis {
  path?: ColumnPath | null;
  selected?: string;
  found?: string;
  isZoomedOut: boolean; // a flag on each node and not on the canvas, so that the change can be spread over frames
  browsing: Record<string, Browsing>;
}

const ABOVE_EDGES = 100; // containers too: they are translucent, and their buttons must be reachable

export function flowNodes(
  diagram: Diagram,
  layout: Layout,
  { path, selected, found, browsing, isZoomedOut }: Emphasis,
): FlowNode[] {
  const parents = parentsOf(diagram);
  const containers = new Set(parents.values());
  const depthOf = (id?: string | null): number => (id ? 1 + depthOf(parents.get(id)) : 0);
  const highlights = path && highlightsOf(path, path === diagram.path);
  const placed = (id: string) => {
    const { x = 0, y = 0, width = 0, height = 0 } = layout.rects.get(id) ?? {};
    const zIndex = ABOVE_EDGES + depthOf(id);
    return { id, position: { x, y }, width, height, measured: { width, height }, zIndex };
  };

  const nodes = diagram.nodes.map((node): EntityNodeType => {
    const lit = highlights?.get(datasetKey(node.entity) ?? "");
    const data = {
      node,
      rows: rowsOf(node, browsing[node.id]),
      highlights: [...(lit ?? [])],
      holdsOthers: containers.has(node.id),
      isSelected: node.entity.id === selected,
      isFound: node.entity.id === found,
      isDimmed: Boolean(diagram.path && !lit && !containers.has(node.id)),
      isZoomedOut,
    };
    return { ...placed(node.id), type: "entity", data };
  });
  return [
    ...nodes,
    ...diagram.overflows.map((overflow): OverflowNodeType => ({
      ...placed(overflow.id),
      type: "overflow",
      data: { overflow },
    })),
  ];
}

/** By dataset key, then by column name in lower case. */
function highlightsOf(path: ColumnPath, isHeld: boolean): Map<string, Map<string, Highlight>> {
  const highlights = new Map<string, Map<string, Highlight>>();
  const highlight = (key: string, column: string | null, how: Highlight) => {
    const columns = highlights.get(key) ?? new Map<string, Highlight>();
    if (column) columns.set(column.toLowerCase(), how);
    highlights.set(key, columns);
  };
  for (const link of path.links.toSorted((one, other) => Number(one.value) - Number(other.value))) {
    highlight(link.source, link.source_column, link.value ? "value" : "usage");
    highlight(link.target, link.target_column, link.value ? "value" : "usage");
  }
  highlight(path.key, path.column, isHeld ? "held" : "value");
  return highlights;
}

const [NODES_PER_FRAME, MOVES_PER_FRAME, ROWS_PER_FRAME] = [20, 120, 80];

/** As a share of one frame. */
export function costOfDrawing(node: FlowNode, before?: FlowNode): number {
  if (node.data === before?.data) return 1 / MOVES_PER_FRAME;
  return 1 / NODES_PER_FRAME + (node.type === "entity" ? node.data.rows.slots / ROWS_PER_FRAME : 0);
}

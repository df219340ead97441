// Turns a diagram's edges, and a column's path, into curves.
import type { DiagramNode, ColumnPath, PathLink, DiagramEdge } from "../../api/types";
import { label } from "../../lib/format";
import { labelOf } from "../../lib/names";
import { ROLE_MEANINGS } from "../../panel/roles";
import { HEADER, heightOf, type Rows } from "../cards";
import { nodesByKey, edgeOfOverflow } from "../layout/layoutGraph";
import { edgeKey, type Layout, type Point, type Rect, type LayoutEdge } from "../layout/shapes";
import type { Scene } from "../useScene";
import { curve } from "./curve";

export interface DrawnEdge {
  id: string;
  source: string;
  target: string;
  path: string;
  arrow: string;
  middle: Point;
  classes: string;
  name?: string; // only those with a name can be selected
  caption?: string;
}

type Ends = [string, string | null, string, string | null, PathLink["role"]];

const CHANGE_CAPTIONS = { added: "+ added", removed: "− removed", changed: "~ changed" };

export type LinkEnds = Pick<PathLink, "source" | "source_column" | "target" | "target_column" | "role">;

export const linkId = (link: LinkEnds) =>
  JSON.stringify([link.source, link.source_column, link.target, link.target_column, link.role]);

/** An edge need not be drawn to be selected. */
export function linkOfId(id: string): LinkEnds | undefined {
  try {
    const [source, source_column, target, target_column, role] = JSON.parse(id) as Ends;
    return role in ROLE_MEANINGS ? { source, source_column, target, target_column, role } : undefined;
  } catch {
    return undefined;
  }
}

export function drawEdges({ diagram, crossEdges }: Scene, layout: Layout): DrawnEdge[] {
  const names = new Map(diagram.nodes.map((node) => [node.id, labelOf(node.entity).name]));

  const edges = diagram.edges.map((edge) => ({
    id: edge.id,
    ...shapeOf(edge, layout),
    classes: classesOf({
      usage: edge.subtype === "usage",
      pivot: edge.pivot,
      cross: isCross(edge, crossEdges),
      inactive: !edge.active || isIntended(edge),
      [edge.change ?? "same"]: true,
    }),
    name: `${names.get(edge.source)} to ${names.get(edge.target)}: ${label(edge.subtype)}`,
    caption: captionOf(edge),
  }));
  const overflows = diagram.overflows.flatMap((overflow) => {
    const edge = edgeOfOverflow(overflow);
    return edge ? [{ id: overflow.id, ...shapeOf(edge, layout), classes: "tentative" }] : [];
  });
  return [...edges, ...overflows];
}

export function drawPath(
  path: ColumnPath,
  { diagram, crossEdges }: Scene,
  layout: Layout,
  rowsIn: (node: DiagramNode) => Rows,
): DrawnEdge[] {
  const nodes = nodesByKey(diagram);
  // Those that carry values come first, and are to be drawn on top.
  return path.links.toReversed().flatMap((link) => {
    const [source, target] = [nodes.get(link.source), nodes.get(link.target)];
    if (!source || !target) return [];
    const heights = [
      heightOf(rowsIn(source), link.source_column),
      heightOf(rowsIn(target), link.target_column),
    ] as const;
    const [from, to] = [
      [labelOf(source.entity).name, link.source_column],
      [labelOf(target.entity).name, link.target_column],
    ].map((end) => end.filter(Boolean).join("."));
    const edge = { source: source.id, target: target.id, flow: true };
    return {
      id: linkId(link),
      ...shapeOf(edge, layout, heights),
      classes: classesOf({
        traced: true,
        value: link.value,
        cross: !link.value && isCross(edge, crossEdges),
        usage: link.kind === "usage",
        inactive: link.expired,
      }),
      name: `${from} to ${to}: ${label(link.role)}`,
    };
  });
}

/** Where there are cross edges, one from a node to itself counts among them. */
const isCross = (edge: LayoutEdge, crossEdges: Set<string>) =>
  crossEdges.has(edgeKey(edge)) || (crossEdges.size > 0 && edge.source === edge.target);

/** A run meant to make it, and has not succeeded. */
export const isIntended = (edge: DiagramEdge) => edge.of_run && edge.status === "pending";

function captionOf(edge: DiagramEdge): string {
  if (edge.change) return CHANGE_CAPTIONS[edge.change];
  if (isIntended(edge)) return "intended";
  return [edge.caption.replaceAll("_", " "), !edge.active && edge.status].filter(Boolean).join(", ");
}

const classesOf = (flags: Record<string, boolean>) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

const NOWHERE: Rect = { x: 0, y: 0, width: 0, height: 0 };

function shapeOf(
  edge: LayoutEdge,
  layout: Layout,
  heights: readonly [number, number] = [HEADER / 2, HEADER / 2],
) {
  const [source = NOWHERE, target = NOWHERE] = [layout.rects.get(edge.source), layout.rects.get(edge.target)];
  const [from, to] = edge.flow
    ? [
        { x: source.x + source.width, y: source.y + heights[0] },
        { x: target.x, y: target.y + heights[1] },
      ]
    : [
        { x: source.x + source.width / 2, y: source.y + source.height },
        { x: target.x + target.width / 2, y: target.y },
      ];
  const bends = edge.source === edge.target ? over(source) : (layout.bends.get(edgeKey(edge)) ?? []);
  return {
    source: edge.source,
    target: edge.target,
    ...curve(from, bends, to, edge.flow ? "x" : "y"),
    arrow: `M${to.x} ${to.y}${edge.flow ? "l-7 -4v8z" : "l-4 -7h8z"}`,
  };
}

/** The way round a dataset that reads itself. */
const over = ({ x, y, width }: Rect): Point[] =>
  [x + width + 18, x - 18].map((side) => ({ x: side, y: y - 18 }));

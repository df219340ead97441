// Turns a diagram's edges, and a column's path, into curves.
import type { DiagramNode, ColumnPath, PathLink, DiagramEdge } from "../../api/types";
import { classNames } from "../../lib/classNames";
import { label } from "../../lib/format";
import { labelOf } from "../../lib/names";
import { ROLE_MEANINGS } from "../../panel/roles";
import { heightOf, type Rows } from "../cards";
import { edgeOfOverflow, nodesByKey, rootOf } from "../layout/layoutGraph";
import { edgeKey, endsOf, type Layout, type LayoutEdge } from "../layout/shapes";
import type { Scene } from "../useScene";
import { shaper, type EdgeShape } from "./edgeShape";

export interface DrawnEdge extends EdgeShape {
  id: string;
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

export function drawEdges(scene: Scene, layout: Layout): DrawnEdge[] {
  const { nodes, edges, overflows } = scene.diagram;
  const [shapeOf, isFaint] = [shaper(layout), faintness(scene)];
  const names = new Map(nodes.map((node) => [node.id, labelOf(node.entity).name]));
  const faintFirst = edges.toSorted((one, other) => Number(isFaint(other)) - Number(isFaint(one)));
  const relationships = faintFirst.map((edge) => ({
    id: edge.id,
    ...shapeOf(edge),
    classes: classNames(
      edge.subtype === "usage" && "usage",
      edge.pivot && "pivot",
      isFaint(edge) && "faint",
      (!edge.active || isIntended(edge)) && "inactive",
      edge.change,
    ),
    name: `${names.get(edge.source)} to ${names.get(edge.target)}: ${label(edge.subtype)}`,
    caption: captionOf(edge),
  }));
  const toOverflows = overflows.flatMap((overflow) => {
    const edge = edgeOfOverflow(overflow);
    return edge ? [{ id: overflow.id, ...shapeOf(edge), classes: "tentative" }] : [];
  });
  return [...relationships, ...toOverflows];
}

export function drawPath(
  path: ColumnPath,
  scene: Scene,
  layout: Layout,
  rowsIn: (node: DiagramNode) => Rows,
): DrawnEdge[] {
  const [shapeOf, isFaint] = [shaper(layout), faintness(scene)];
  const nodes = nodesByKey(scene.diagram);
  // Those that carry values come first, and are to be drawn on top.
  return path.links.toReversed().flatMap((link) => {
    const [source, target] = [nodes.get(link.source), nodes.get(link.target)];
    if (!source || !target) return [];
    const edge = { source: source.id, target: target.id, flow: true };
    const [from, to] = [
      [labelOf(source.entity).name, link.source_column],
      [labelOf(target.entity).name, link.target_column],
    ].map((end) => end.filter(Boolean).join("."));
    return {
      id: linkId(link),
      ...shapeOf(edge, [
        heightOf(rowsIn(source), link.source_column),
        heightOf(rowsIn(target), link.target_column),
      ]),
      classes: classNames(
        "traced",
        link.value ? "value" : isFaint(edge) && "faint",
        link.kind === "usage" && "usage",
        link.expired && "inactive",
      ),
      name: `${from} to ${to}: ${label(link.role)}`,
    };
  });
}

/** Cross edges are faint, and with them the loops from a node to itself. The root's own edges never are. */
function faintness({ diagram, crossEdges }: Scene): (edge: LayoutEdge) => boolean {
  const root = rootOf(diagram);
  return (edge) =>
    crossEdges.size > 0 &&
    !endsOf(edge).some((id) => id === root) &&
    (edge.source === edge.target || crossEdges.has(edgeKey(edge)));
}

/** A run meant to make it, and has not succeeded. */
export const isIntended = (edge: DiagramEdge) => edge.of_run && edge.status === "pending";

function captionOf(edge: DiagramEdge): string {
  if (edge.change) return CHANGE_CAPTIONS[edge.change];
  if (isIntended(edge)) return "intended";
  return [edge.caption.replaceAll("_", " "), !edge.active && edge.status].filter(Boolean).join(", ");
}

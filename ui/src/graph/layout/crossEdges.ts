// In a real warehouse a table's neighbours also feed each other. Laying out all those edges would
// scatter the neighbours over many layers, and most of them would be off the screen.
import { groupBy } from "../../lib/groupBy";
import type { LayoutEdge } from "./shapes";

const [FEW, FEW_PER_NODE] = [8, 0.4];

/**
 * The flows that do not lead from one hop to the next, counted from the root. There are none while they are
 * few enough to be laid out with the rest. The edges of a held column's `path` decide a node's hop first.
 */
export function crossEdgesOf(root: string, flows: LayoutEdge[], path: LayoutEdge[]): LayoutEdge[] {
  const hops = new Map([[root, 0]]);
  for (const edges of [path, flows]) spread(hops, edges, "outwards");
  spread(hops, flows, "any way");
  const cross = flows.filter(({ source, target }) => {
    const from = hops.get(source);
    return from !== undefined && hops.get(target) !== from + 1;
  });
  return cross.length > Math.max(FEW, FEW_PER_NODE * hops.size) ? cross : [];
}

/** Breadth first, from the nodes that have a hop. Upstream, hops are negative. */
function spread(hops: Map<string, number>, edges: LayoutEdge[], way: "outwards" | "any way"): void {
  const [into, outOf] = [groupBy(edges, (edge) => edge.target), groupBy(edges, (edge) => edge.source)];
  for (const [id, hop] of hops) {
    const inputs = way === "any way" || hop <= 0 ? into.get(id) : undefined;
    const outputs = way === "any way" || hop >= 0 ? outOf.get(id) : undefined;
    for (const { source } of inputs ?? []) if (!hops.has(source)) hops.set(source, hop - 1);
    for (const { target } of outputs ?? []) if (!hops.has(target)) hops.set(target, hop + 1);
  }
}

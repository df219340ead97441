import { groupBy } from "../../lib/groupBy";
import type { LayoutGraph } from "./shapes";

/** Splits a graph into components: the groups of nodes that flows or nesting hold together. */
export function componentsOf({ nodes, edges, keepsOrder }: LayoutGraph): LayoutGraph[] {
  const leaders = new Map<string, string>();
  const leaderOf = (id: string): string => {
    const next = leaders.get(id);
    if (next === undefined) return id;
    const leader = leaderOf(next);
    leaders.set(id, leader);
    return leader;
  };
  const join = (one: string, other: string) => {
    if (leaderOf(one) !== leaderOf(other)) leaders.set(leaderOf(one), leaderOf(other));
  };

  const flows = edges.filter((edge) => edge.flow);
  for (const { source, target } of flows) join(source, target);
  for (const { id, parent } of nodes) if (parent) join(id, parent);

  const flowsByComponent = groupBy(flows, (edge) => leaderOf(edge.source));
  return [...groupBy(nodes, (node) => leaderOf(node.id))].map(([leader, members]) => ({
    nodes: members,
    edges: flowsByComponent.get(leader) ?? [],
    keepsOrder,
  }));
}

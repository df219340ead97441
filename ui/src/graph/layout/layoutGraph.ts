import type { Diagram, Overflow, PathLink } from "../../api/types";
import { datasetKey } from "../../lib/names";
import { OVERFLOW_SIZE, sizeOf } from "../cards";
import { crossEdgesOf } from "./crossEdges";
import { edgeKey, endsOf, type LayoutGraph, type LayoutEdge } from "./shapes";

/** What the layout depends on, and nothing else, so that equal graphs share one layout. */
export function layoutGraphOf(diagram: Diagram): { graph: LayoutGraph; crossEdges: Set<string> } {
  const parents = parentsOf(diagram);
  const links = diagram.path?.links ?? [];
  const path = edgesOfLinks(diagram, links);
  const valueLinks = links.filter((link) => link.value);
  const values = edgesOfLinks(diagram, valueLinks).map((edge) => ({ ...edge, straight: true }));
  const edges = distinct([
    ...diagram.edges.map(({ source, target, flow }) => ({ source, target, flow })),
    ...diagram.overflows.flatMap((overflow) => edgeOfOverflow(overflow) ?? []),
    ...path,
    ...values,
  ]).filter((edge) => edge.source !== edge.target);

  const root = rootOf(diagram);
  const isFlat = [...parents.values()].every((parent) => !parent);
  const flows = edges.filter((edge) => edge.flow);
  const crossEdges = new Set(root && isFlat ? crossEdgesOf(root, flows, path).map(edgeKey) : []);
  for (const edge of values) crossEdges.delete(edgeKey(edge));

  // In a dense graph, the nodes on a held column's path stay together at the top of their layers.
  const order = new Set([...values, ...path].flatMap(endsOf));
  const byId = new Map(diagram.nodes.map((node) => [node.id, node]));
  const ordered = [...new Set([...order, ...byId.keys()])].flatMap((id) => byId.get(id) ?? []);
  const nodes = [
    ...ordered.map((node) => ({ id: node.id, parent: parents.get(node.id) ?? null, ...sizeOf(node) })),
    ...diagram.overflows.map((overflow) => ({
      id: overflow.id,
      parent: parents.get(overflow.id) ?? null,
      ...OVERFLOW_SIZE,
    })),
  ];
  const laidOut = oneWayOnly([...values, ...edges].filter((edge) => !crossEdges.has(edgeKey(edge))));
  const keepsOrder = order.size > 0 && crossEdges.size > 0;
  return { graph: { nodes, edges: laidOut, keepsOrder }, crossEdges };
}

const distinct = (edges: LayoutEdge[]) => [...new Map(edges.map((edge) => [edgeKey(edge), edge])).values()];

/** Of two nodes that feed each other, as a table and its partition do, only the first edge is laid out. */
function oneWayOnly(edges: LayoutEdge[]): LayoutEdge[] {
  const kept = new Map<string, LayoutEdge>();
  for (const edge of edges) {
    const back = edgeKey({ ...edge, source: edge.target, target: edge.source });
    if (!(edge.flow && kept.has(back))) kept.set(edgeKey(edge), edge);
  }
  return [...kept.values()];
}

/** The node of the held column, or else the one pivot. */
export function rootOf(diagram: Diagram): string | undefined {
  if (diagram.path) return nodesByKey(diagram).get(diagram.path.key)?.id;
  const pivots = diagram.nodes.filter((node) => node.pivot);
  return pivots.length === 1 ? pivots[0]?.id : undefined;
}

/**
 * The container of each node. A dataset that one task of a DAG writes and another reads is drawn within
 * that DAG, or else its edges would have to loop around it.
 */
export function parentsOf({ nodes, edges, overflows }: Diagram): Map<string, string | null> {
  const parents = new Map([
    ...nodes.map((node) => [node.id, node.parent] as const),
    ...overflows.map((overflow) => [overflow.id, overflow.inside ? overflow.node : null] as const),
  ]);
  const flows = edges.filter((edge) => edge.flow);
  for (const dag of nodes.filter((node) => node.entity.subtype === "dag")) {
    const written = new Set(
      flows.filter((edge) => parents.get(edge.source) === dag.id).map((edge) => edge.target),
    );
    const read = flows.filter((edge) => parents.get(edge.target) === dag.id).map((edge) => edge.source);
    for (const id of read) if (written.has(id) && !parents.get(id) && id !== dag.id) parents.set(id, dag.id);
  }
  return parents;
}

export function edgeOfOverflow({ id, node, side, inside }: Overflow): LayoutEdge | undefined {
  if (inside) return undefined;
  const [source, target] = side === "inputs" || side === "parents" ? [id, node] : [node, id];
  return { source, target, flow: side === "inputs" || side === "outputs" };
}

/** For each dataset's key, the first node that shows it. A column's path is drawn through these. */
export function nodesByKey(diagram: Diagram) {
  return new Map(diagram.nodes.toReversed().map((node) => [datasetKey(node.entity), node]));
}

function edgesOfLinks(diagram: Diagram, links: PathLink[]): LayoutEdge[] {
  const nodes = nodesByKey(diagram);
  return links.flatMap((link) => {
    const [source, target] = [nodes.get(link.source)?.id, nodes.get(link.target)?.id];
    return source && target ? [{ source, target, flow: true }] : [];
  });
}

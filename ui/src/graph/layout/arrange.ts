// Flows run left to right within components. The components are then stacked, parents above their children.
import type { ElkNode } from "elkjs/lib/elk-api";
import { groupBy } from "../../lib/groupBy";
import { HEADER } from "../cards";
import { componentsOf } from "./components";
import { FIXED_PORTS, layered, port } from "./elk";
import { spreadFans, withFans } from "./fans";
import { edgeKey, endsOf, type LayoutNode, type Layout, type LayoutGraph } from "./shapes";
import { stack } from "./stack";
import { withChildrenInGrids } from "./children";

const SPACING = {
  "elk.spacing.nodeNode": "24",
  "elk.spacing.edgeNode": "18",
  "elk.spacing.edgeEdge": "8",
  "elk.layered.spacing.nodeNodeBetweenLayers": "72",
};
const CONTAINER = {
  ...SPACING,
  "elk.edgeRouting": "POLYLINE",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
  "elk.padding": `[top=${HEADER + 16},left=30,bottom=24,right=30]`,
};
// For a container whose contents no flow touches.
const GRID = {
  ...CONTAINER,
  "elk.algorithm": "rectpacking",
  "elk.hierarchyHandling": "SEPARATE_CHILDREN",
  "elk.aspectRatio": "1.8",
  "elk.spacing.nodeNode": "44",
};
const CARD = { ...FIXED_PORTS, "elk.alignment": "LEFT" };
const STRAIGHT = { "elk.layered.priority.straightness": "50" };
const MOST_FOR_FINE_LAYOUT = 60; // a larger component is stacked around its middle, which keeps neighbours near

export async function arrange(graph: LayoutGraph): Promise<Layout> {
  const components = await Promise.all(componentsOf(graph).map(arrangeComponent));
  const hierarchy = graph.edges.filter((edge) => !edge.flow);
  return stack(withChildrenInGrids(components, hierarchy), hierarchy);
}

async function arrangeComponent(component: LayoutGraph): Promise<Layout> {
  const { fans, ...graph } = withFans(component);
  return spreadFans(await arrangeFlows({ ...component, ...graph }), fans);
}

async function arrangeFlows({ nodes, edges, keepsOrder }: LayoutGraph): Promise<Layout> {
  if (nodes.length === 1) {
    return {
      rects: new Map(nodes.map(({ id, width, height }) => [id, { x: 0, y: 0, width, height }])),
      bends: new Map(),
    };
  }
  const within = groupBy(nodes, (node) => node.parent);
  const joined = new Set(edges.flatMap(endsOf));
  const holdsFlow = (id: string): boolean =>
    within.get(id)?.some((each) => joined.has(each.id) || holdsFlow(each.id)) ?? false;
  const nodeOf = ({ id, width, height }: LayoutNode): ElkNode => {
    const children = within.get(id)?.map(nodeOf);
    if (children) return { id, children, layoutOptions: holdsFlow(id) ? CONTAINER : GRID };
    const ports = [port(`${id} in`, "WEST", 0, HEADER / 2), port(`${id} out`, "EAST", width, HEADER / 2)];
    return { id, width, height, ports, layoutOptions: CARD };
  };
  const end = (id: string, side: string) => [within.has(id) ? id : `${id} ${side}`];
  const routed = edges.map((edge) => ({
    id: edgeKey(edge),
    sources: end(edge.source, "out"),
    targets: end(edge.target, "in"),
    layoutOptions: edge.straight ? STRAIGHT : {},
  }));
  const isSmall = nodes.length <= MOST_FOR_FINE_LAYOUT;
  return layered(within.get(null)?.map(nodeOf) ?? [], routed, {
    ...SPACING,
    "elk.direction": "RIGHT",
    "elk.hierarchyHandling": within.size > 1 ? "INCLUDE_CHILDREN" : "SEPARATE_CHILDREN",
    // Keeping the server's order, which is by name, keeps nodes from swapping places as the graph grows.
    "elk.layered.considerModelOrder.strategy":
      keepsOrder || (isSmall && within.size === 1) ? "PREFER_NODES" : "NONE",
    "elk.layered.crossingMinimization.forceNodeModelOrder": String(Boolean(keepsOrder)),
    "elk.layered.thoroughness": isSmall ? "10" : "1",
    "elk.layered.nodePlacement.strategy": isSmall ? "NETWORK_SIMPLEX" : "SIMPLE",
  });
}

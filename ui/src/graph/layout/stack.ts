import { FIXED_PORTS, layered, port } from "./elk";
import { extentOf, minus, shifted, edgeKey, type Layout, type LayoutEdge } from "./shapes";

const OPTIONS = {
  "elk.direction": "DOWN",
  "elk.spacing.edgeNode": "20",
  "elk.spacing.nodeNode": "36",
  "elk.spacing.edgeEdge": "5",
  "elk.spacing.componentComponent": "48",
  "elk.layered.spacing.nodeNodeBetweenLayers": "64",
  "elk.layered.considerModelOrder.strategy": "PREFER_NODES",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
};

/** Places whole components, parents above their children. */
export async function stack(components: Layout[], edges: LayoutEdge[]): Promise<Layout> {
  const componentOf = new Map(
    components.flatMap((component) => [...component.rects.keys()].map((id) => [id, component])),
  );
  const between = edges.filter((edge) => componentOf.get(edge.source) !== componentOf.get(edge.target));
  const frames = components.map((component, at) => ({
    id: `component ${at}`,
    component,
    extent: extentOf(component),
  }));

  const nodes = frames.map(({ id, component, extent: { x, width, height } }) => {
    const ports = between.flatMap((edge) => {
      const [source, target] = [component.rects.get(edge.source), component.rects.get(edge.target)];
      if (source) return port(`${edgeKey(edge)} out`, "SOUTH", source.x + source.width / 2 - x, height);
      if (!target) return [];
      const entry = component.bends.get(edgeKey(edge))?.[0]?.x ?? target.x + target.width / 2;
      return port(`${edgeKey(edge)} in`, "NORTH", entry - x, 0);
    });
    return { id, width, height, ports, layoutOptions: FIXED_PORTS };
  });
  const routed = between.map(edgeKey).map((id) => ({ id, sources: [`${id} out`], targets: [`${id} in`] }));
  const { rects, bends } = await layered(nodes, routed, OPTIONS);

  const placed = frames.map(({ id, component, extent }) =>
    shifted(component, minus(rects.get(id) ?? extent, extent)),
  );
  for (const [id, points] of placed.flatMap((component) => [...component.bends]))
    bends.set(id, [...(bends.get(id) ?? []), ...points]);
  return { rects: new Map(placed.flatMap((component) => [...component.rects])), bends };
}

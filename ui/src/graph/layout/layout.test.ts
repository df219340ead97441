import { expect, test } from "vitest";
import { componentsOf } from "./components";
import { crossEdgesOf } from "./crossEdges";
import { edgeKey, type Layout } from "./shapes";
import { withChildrenInGrids } from "./children";

const node = (id: string, parent: string | null = null) => ({ id, parent, width: 200, height: 50 });
const alone = (id: string): Layout => ({
  rects: new Map([[id, { x: 0, y: 0, width: 200, height: 50 }]]),
  bends: new Map(),
});

test("flows and nesting join a component, and a parent's edge does not", () => {
  const components = componentsOf({
    nodes: [node("dag"), node("task", "dag"), node("table"), node("owner")],
    edges: [
      { source: "task", target: "table", flow: true },
      { source: "owner", target: "table", flow: false },
    ],
  });
  expect(components.map((component) => component.nodes.map((each) => each.id))).toEqual([
    ["dag", "task", "table"],
    ["owner"],
  ]);
});

test("many children make a grid, whose edges run beside the cards", () => {
  const children = Array.from({ length: 12 }, (_, at) => `child${at}`);
  const edges = children.map((target) => ({ source: "schema", target, flow: false }));
  const [, grid, ...others] = withChildrenInGrids(["schema", ...children].map(alone), edges);
  const rects = [...(grid?.rects.values() ?? [])];
  const gutters = edges.flatMap((edge) => grid?.bends.get(edgeKey(edge)) ?? []).map((bend) => bend.x);

  expect(others).toEqual([]);
  expect(new Set(rects.map(({ x, y }) => `${x} ${y}`)).size).toBe(12);
  expect(new Set(rects.map((rect) => rect.y)).size).toBe(3);
  expect(gutters).toHaveLength(16);
  expect(gutters.filter((x) => rects.some((rect) => x >= rect.x && x <= rect.x + rect.width))).toEqual([]);
});

const flow = (source: string, target: string) => ({ source, target, flow: true });

test.each([
  [4, 0],
  [12, 11],
])("of the edges that chain a root's %i outputs, %i are left out of the layout", (count, leftOut) => {
  const outputs = Array.from({ length: count }, (_, at) => `output${at}`);
  const chain = outputs.slice(1).map((target, at) => flow(`output${at}`, target));
  const around = [flow("input", "root"), flow("sibling", "output0")];
  const flows = [...around, ...outputs.map((target) => flow("root", target)), ...chain];
  expect(crossEdgesOf("root", flows, [])).toEqual(chain.slice(0, leftOut));
});

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { Diagram } from "../api/types";
import { arrange } from "./layout/arrange";
import { layoutGraphOf } from "./layout/layoutGraph";
import { minus, shifted, type Layout } from "./layout/shapes";

/** A diagram with its layout. Within one `focus`, what the user last touched stays where it was. */
export interface Scene {
  focus: string;
  opened: string; // what the user has expanded
  diagram: Diagram;
  layout: Layout;
  crossEdges: Set<string>; // by `edgeKey`: those that the layout has left out
  previous?: Scene; // of the same focus
}

type Drawn = Pick<Scene, "focus" | "opened" | "diagram">;

/** The last scene stays until the next one is laid out, so the canvas never flashes. */
export function useScene(drawn: Drawn | undefined, anchor: string | undefined) {
  const input = useMemo(() => drawn && layoutGraphOf(drawn.diagram), [drawn]);
  const graph = input?.graph;
  const arranged = useQuery({
    queryKey: ["layout", useMemo(() => JSON.stringify(graph), [graph])],
    queryFn: () => arrange(graph ?? { nodes: [], edges: [] }),
    enabled: Boolean(graph),
    staleTime: "static",
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });

  const [scene, setScene] = useState<Scene>();
  const isBehind = drawn && (drawn.diagram !== scene?.diagram || drawn.focus !== scene.focus);
  if (isBehind && input && arranged.data && !arranged.isPlaceholderData) {
    const before = scene?.focus === drawn.focus ? scene : undefined;
    const layout = before ? anchored(arranged.data, before, anchor) : arranged.data;
    setScene({
      ...drawn,
      layout,
      crossEdges: input.crossEdges,
      previous: before && { ...before, previous: undefined },
    });
  }
  return { scene, isArranging: arranged.isFetching, error: arranged.error };
}

function anchored(layout: Layout, before: Scene, anchor: string | undefined): Layout {
  for (const id of [anchor ?? "", ...before.diagram.nodes.map((node) => node.id)]) {
    const [was, is] = [before.layout.rects.get(id), layout.rects.get(id)];
    if (was && is) return shifted(layout, minus(was, is));
  }
  return layout;
}

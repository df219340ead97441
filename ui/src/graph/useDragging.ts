import type { NodeChange } from "@xyflow/react";
import { useMemo, useState } from "react";
import { parentsOf } from "./layout/layoutGraph";
import { minus, plus, type Layout, type Point } from "./layout/shapes";
import type { Scene } from "./useScene";

const UNMOVED = new Map<string, Point>();

/** The scene's layout, with the nodes where the user has dragged them. A container takes its contents along. */
export function useDragging(scene: Scene): [Layout, (changes: NodeChange[]) => void] {
  const [moves, setMoves] = useState({ focus: scene.focus, offsets: UNMOVED });
  const offsets = moves.focus === scene.focus ? moves.offsets : UNMOVED;
  const layout = useMemo(() => (offsets.size ? moved(scene, offsets) : scene.layout), [scene, offsets]);

  const onChanges = (changes: NodeChange[]) => {
    for (const change of changes) {
      const rect = change.type === "position" && layout.rects.get(change.id);
      if (!rect || !change.position) continue;
      const offset = plus(minus(change.position, rect), offsets.get(change.id) ?? { x: 0, y: 0 });
      setMoves({ focus: scene.focus, offsets: new Map(offsets).set(change.id, offset) });
    }
  };
  return [layout, onChanges];
}

function moved({ diagram, layout }: Scene, offsets: Map<string, Point>): Layout {
  const parents = parentsOf(diagram);
  const offsetsOf = (id?: string | null): Point[] =>
    id ? [offsets.get(id) ?? [], offsetsOf(parents.get(id))].flat() : [];
  return {
    rects: new Map(
      [...layout.rects].map(([id, rect]) => [id, offsetsOf(id).reduce<typeof rect>(plus, rect)]),
    ),
    bends: new Map(
      [...layout.bends].filter(([edge]) => edge.split(" ").every((id) => !offsetsOf(id).length)),
    ),
  };
}

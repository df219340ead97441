import { replaceEqualDeep } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { FlowNode } from "./flowNodes";

const DRAWN_PER_FRAME = 30;
const [COST_OF_MOVING, COST_OF_ROW] = [0.2, 0.25]; // beside that of drawing a node anew

interface Progress {
  wanted: FlowNode[];
  shown: FlowNode[];
  isDone: boolean;
}

/**
 * The nodes to give React Flow, which renders all that has changed in one go. So nodes that are equal keep
 * their identity, and a large change is spread over several frames.
 */
export function useSteadyNodes(wanted: FlowNode[]): FlowNode[] {
  const [progress, setProgress] = useState<Progress>({ wanted: [], shown: [], isDone: true });
  if (progress.wanted !== wanted) setProgress(advanced({ ...progress, wanted }));

  useEffect(() => {
    if (progress.isDone) return;
    const frame = requestAnimationFrame(() => setProgress(advanced));
    return () => cancelAnimationFrame(frame);
  }, [progress]);
  return progress.shown;
}

const costOfDrawing = (node: FlowNode) =>
  1 + (node.type === "entity" ? node.data.rows.slots * COST_OF_ROW : 0);

function advanced({ wanted, shown }: Progress): Progress {
  const before = new Map(shown.map((node) => [node.id, node]));
  let room = DRAWN_PER_FRAME;
  const next = wanted.flatMap((node) => {
    const old = before.get(node.id);
    if (room <= 0) return old ?? [];
    const steady = replaceEqualDeep(old, node);
    if (steady !== old) room -= steady.data === old?.data ? COST_OF_MOVING : costOfDrawing(node);
    return steady;
  });
  return { wanted, shown: next, isDone: room > 0 };
}

import type { DiagramNode, SideName } from "../../api/types";
import { number } from "../../lib/format";
import { labelOf } from "../../lib/names";
import { useControls } from "../controls";

/** How many neighbours a side shows at first. */
export const FIRST_PAGE = 12;

const NOUNS = { inputs: "input", outputs: "output", parents: "parent", children: "child" };

/** Expands or collapses one side of a node. While it is shut, it counts what lies beyond. */
export function SideButton({ node, side }: { node: DiagramNode; side: SideName }) {
  const controls = useControls();
  const { open, more } = node[side];
  if (!open && !more) return null;
  const action = open ? `Hide the ${side}` : `Show ${number(more)} ${more === 1 ? NOUNS[side] : side}`;
  return (
    <button
      className={`side ${side} nodrag ${open ? "open" : ""}`}
      title={action}
      aria-label={`${action} of ${labelOf(node.entity).name}`}
      aria-expanded={open}
      onClick={() => controls.open({ node: node.id, side, count: open ? 0 : FIRST_PAGE })}
    >
      {open ? "−" : `+${number(more)}`}
    </button>
  );
}

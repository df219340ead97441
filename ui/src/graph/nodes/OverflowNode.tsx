import type { NodeProps } from "@xyflow/react";
import { number } from "../../lib/format";
import { LaggingSearchField } from "../../components/SearchField";
import { useControls } from "../controls";
import type { OverflowNodeType } from "./flowNodes";
import { FIRST_PAGE } from "./SideButton";

/** Stands in for the neighbours that a side has no room for, and pages and searches them. The few that a search
 * has found stay when it gives way to another. */
export function OverflowNode({ data: { overflow } }: NodeProps<OverflowNodeType>) {
  const { open, search } = useControls();
  const { node, side, count, find, left, found } = overflow;
  const next = Math.min(left, 2 * FIRST_PAGE);
  return (
    <div className="overflow" role="group" aria-label={`More ${side}`}>
      <div className="row">
        <span className="grow clip muted">
          {left ? `${number(left)} more ${side}` : "That is all that fits"}
        </span>
        {left > 0 && (
          <button className="link nodrag" onClick={() => open({ node, side, find, count: count + next })}>
            Show {next}
          </button>
        )}
      </div>
      <div className="nodrag nopan">
        <LaggingSearchField
          placeholder={`Search the ${side}`}
          text={find}
          onText={(text) =>
            search(overflow.id, {
              node,
              side,
              find: text,
              count: FIRST_PAGE,
              keep: text.startsWith(find) ? [] : found,
            })
          }
        />
      </div>
    </div>
  );
}

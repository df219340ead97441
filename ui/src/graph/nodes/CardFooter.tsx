import { ChevronDown, ChevronUp } from "lucide-react";
import type { DiagramNode } from "../../api/types";
import { number, plural } from "../../lib/format";
import { Badge, FreshnessBadge } from "../../components/Badges";
import { useControls } from "../controls";

export function CardFooter({ node, unshown }: { node: DiagramNode; unshown?: number }) {
  const controls = useControls();
  const toggle = () => controls.open({ node: node.id, side: "columns", count: node.columns_open ? 0 : 1 });
  return (
    <div className="node-footer">
      {node.column_count > 0 && (
        <button className="nodrag" aria-expanded={node.columns_open} onClick={toggle}>
          {plural(node.column_count, "column")}
          {node.columns_open ? <ChevronUp /> : <ChevronDown />}
        </button>
      )}
      {unshown ? (
        <Badge tone="accent" title="They are on the other pages of this card">
          {number(unshown)} more {node.change ? "marked" : "on the path"}
        </Badge>
      ) : null}
      {!unshown && <FreshnessBadge age={node.freshness} />}
    </div>
  );
}

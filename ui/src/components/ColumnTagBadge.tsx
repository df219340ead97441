import { CornerDownRight, Tag } from "lucide-react";
import type { ColumnRow } from "../api/types";
import { Badge } from "./Badges";

/** A tag that was set on the column has a label's icon; one that flowed to it has an arrow. */
export function ColumnTagBadge({ tag: { name, origin } }: { tag: ColumnRow["tags"][number] }) {
  return (
    <Badge
      tone="violet"
      title={origin ? `${name}, from ${origin.key}.${origin.column}` : `${name}, set on this column`}
    >
      {origin ? <CornerDownRight /> : <Tag />}
      <span className="clip">{name}</span>
    </Badge>
  );
}

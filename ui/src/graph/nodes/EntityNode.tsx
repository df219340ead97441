import type { NodeProps } from "@xyflow/react";
import { memo } from "react";
import { classNames } from "../../lib/classNames";
import { datasetKey, labelOf, shortPlaceOf } from "../../lib/names";
import { StateBadge, StatusIcon, SubtypeTile } from "../../components/Badges";
import { stateIcon } from "../../components/icons";
import { Name } from "../../components/Name";
import { select } from "../../state/navigation";
import { SIDES } from "../../state/parameters";
import { hasFooter, lettersInPlace } from "../cards";
import { CardFooter } from "./CardFooter";
import { ColumnRows } from "./ColumnRows";
import type { EntityNodeType } from "./flowNodes";
import { SideButton } from "./SideButton";

function Card({ data }: NodeProps<EntityNodeType>) {
  const { node, rows, highlights, holdsOthers, isSelected, isFound, isDimmed, isZoomedOut } = data;
  const { entity } = node;
  const key = datasetKey(entity);
  const hasBody = key && !holdsOthers && hasFooter(node);
  const classes = classNames(
    `node tone-${stateIcon(entity.status)[1]} status-${entity.status}`,
    holdsOthers && "container",
    hasBody && "with-columns",
    node.pivot && "pivot",
    node.change,
    node.freshness?.status === "stale" && "stale",
    isSelected && "selected",
    isFound && "found",
    isDimmed && "dimmed",
    isZoomedOut && "zoomed-out",
  );
  return (
    <div className={classes} role="group" aria-label={labelOf(entity).name}>
      <button
        className="node-header"
        aria-label={`Select ${labelOf(entity).name}`}
        aria-pressed={isSelected}
        onClick={() => select(entity.id)}
      >
        <SubtypeTile subtype={entity.subtype} />
        <Name
          name={node.title}
          place={shortPlaceOf(entity, lettersInPlace(node))}
          title={datasetKey(entity) ?? entity.name}
        />
        <StatusIcon status={entity.status} />
      </button>
      {hasBody && (
        <>
          {rows.slots > 0 && (
            <ColumnRows node={node} dataset={key} rows={rows} highlights={new Map(highlights)} />
          )}
          <CardFooter node={node} unshown={rows.unshown} />
        </>
      )}
      {(node.pivot || node.change || node.failed) && (
        <div className="node-flags">
          {node.pivot && <span className="badge pivot-flag">Pivot</span>}
          {node.change && <StateBadge state={node.change} />}
          {node.failed && <StateBadge state="failed" text={key ? "Its task failed" : "Failed"} />}
        </div>
      )}
      {SIDES.map((side) => (
        <SideButton key={side} node={node} side={side} />
      ))}
    </div>
  );
}

// React Flow also passes the position, on which nothing inside depends.
export const EntityNode = memo(Card, (before, after) => before.data === after.data);

import { ViewportPortal } from "@xyflow/react";
import { memo, type MouseEvent } from "react";
import { classNames } from "../../lib/classNames";
import { select } from "../../state/navigation";
import { useGradually } from "../useGradually";
import type { DrawnEdge } from "./drawnEdges";

interface Props {
  edges: DrawnEdge[];
  selected?: string;
  emphasised: Set<string>; // the nodes whose edges stand out
}

const EDGES_PER_FRAME = 80;
const costOf = () => 1 / EDGES_PER_FRAME;

/** All edges, in one SVG. Their ends are computed, not measured, which keeps large graphs quick. */
export function Edges({ edges, selected, emphasised }: Props) {
  return (
    <ViewportPortal>
      <svg className="edges">
        {useGradually(edges, costOf).map((edge) => (
          <Edge
            key={edge.id}
            edge={edge}
            isSelected={edge.id === selected}
            isNear={emphasised.has(edge.source) || emphasised.has(edge.target)}
          />
        ))}
      </svg>
    </ViewportPortal>
  );
}

interface EdgeProps {
  edge: DrawnEdge;
  isSelected: boolean;
  isNear: boolean;
}

const Edge = memo(function Edge({ edge, isSelected, isNear }: EdgeProps) {
  const { id, path, arrow, classes, name, caption, middle } = edge;
  const choose = (event: MouseEvent) => {
    event.stopPropagation();
    select(id);
  };
  return (
    <g
      className={classNames("edge", classes, isSelected && "selected", isNear && "near")}
      role={name && "img"}
      aria-label={name}
    >
      {name && <path className="reach nopan" d={path} onClick={choose} />}
      <path className="stroke" d={path} />
      <path className="arrow" d={arrow} />
      {caption && <text {...middle}>{caption}</text>}
    </g>
  );
});

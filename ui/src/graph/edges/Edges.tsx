import { ViewportPortal } from "@xyflow/react";
import { memo, useDeferredValue } from "react";
import { select } from "../../state/navigation";
import type { DrawnEdge } from "./drawnEdges";

interface Props {
  strokes: DrawnEdge[];
  selected?: string;
}

/** All edges, in one SVG. Their ends are computed, not measured, which keeps large graphs quick. */
export function Edges({ strokes, selected }: Props) {
  return (
    <ViewportPortal>
      <svg className="edges">
        {useDeferredValue(strokes, []).map(({ middle, ...stroke }) => (
          <Edge key={stroke.id} {...stroke} {...middle} isSelected={stroke.id === selected} />
        ))}
      </svg>
    </ViewportPortal>
  );
}

type EdgeProps = Omit<DrawnEdge, "middle"> & DrawnEdge["middle"] & { isSelected: boolean };

const Edge = memo(function Edge({ id, path, arrow, classes, name, caption, x, y, isSelected }: EdgeProps) {
  const choose = (event: React.MouseEvent) => {
    event.stopPropagation();
    select(id);
  };
  return (
    <g className={`edge ${classes} ${isSelected ? "selected" : ""}`} role={name && "img"} aria-label={name}>
      {name && <path className="reach nopan" d={path} onClick={choose} />}
      <path className="stroke" d={path} />
      <path className="arrow" d={arrow} />
      {caption && (
        <text x={x} y={y}>
          {caption}
        </text>
      )}
    </g>
  );
});

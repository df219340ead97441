import { createContext, use } from "react";
import type { Opening } from "../state/navigation";

export interface ColumnPlace {
  key: string;
  column: string;
}

/** What nodes, tools and the panel can ask of the canvas. It never changes, so it re-renders nothing. */
export interface Controls {
  open(opening: Opening): void;
  /** As `open`, for each letter typed into an overflow node, which stays under the cursor. */
  search(overflow: string, opening: Opening): void;
  /** Holds a column's path, or with no column lets go of it. */
  hold(node: string, place?: ColumnPlace): void;
  unfold(node: string, column: string, isUnfolded: boolean): void;
  preview(place?: ColumnPlace): void;
  /** Centres on an entity, now or as soon as it is drawn. */
  centre(entity: string): void;
  highlight(entity?: string): void;
}

export const ControlsContext = createContext<Controls | null>(null);

export function useControls(): Controls {
  const controls = use(ControlsContext);
  if (!controls) throw new Error("The graph's controls are used outside the graph.");
  return controls;
}

import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import { ApiError } from "../api/client";
import { useDiagram } from "../api/queries";
import { useSettled } from "../lib/useSettled";
import { Panel } from "../panel/Panel";
import { Loading } from "../components/Feedback";
import { go, useAddress } from "../state/address";
import { browsingIn, deselect, NO_COLUMN, toColumn, toOpening, toUnfolded } from "../state/navigation";
import { Canvas } from "./Canvas";
import { ControlsContext, type ColumnPlace, type Controls } from "./controls";
import { NoDatasets, NoDiagram } from "./NoDiagram";
import { StatusBar } from "./tools/StatusBar";
import { Toolbar } from "./tools/Toolbar";
import { useScene } from "./useScene";

/** The graph, with its tools and its panel. */
export function Explorer() {
  const [anchor, setAnchor] = useState<string>();
  const [hovered, preview] = useState<ColumnPlace>();
  const [centred, setCentred] = useState<{ entity: string }>();
  const [found, highlight] = useState<string>();
  const controls = useMemo<Controls>(
    () => ({
      open(opening) {
        setAnchor(opening.node);
        preview(undefined); // its row may be about to go, and would never report that the pointer left
        go(toOpening(opening));
      },
      search(overflow, opening) {
        setAnchor(overflow);
        go(toOpening(opening), "replace");
      },
      hold(node, place) {
        setAnchor(node);
        preview(undefined);
        go(place ? toColumn(place.key, place.column) : NO_COLUMN);
      },
      unfold(node, column, isUnfolded) {
        setAnchor(node);
        go(toUnfolded(node, column, isUnfolded));
      },
      centre: (entity) => setCentred({ entity }),
      preview,
      highlight,
    }),
    [],
  );

  const address = useAddress();
  const browsing = useMemo(() => browsingIn(address), [address]);
  const answer = useDiagram(address);
  const { scene, isArranging, error } = useScene(answer.data, anchor);
  const previewed = useSettled(hovered, 120);
  // A request that may yet succeed leaves the graph as it is.
  const isTransient = scene && answer.error instanceof ApiError && answer.error.isTransient;
  const failure = (isTransient ? null : answer.error) ?? error;

  useEffect(() => {
    const stepBack = ({ key, target, defaultPrevented }: KeyboardEvent) => {
      if (key !== "Escape" || defaultPrevented || (target as Element).closest("dialog")) return;
      highlight(undefined);
      if (!deselect()) go(NO_COLUMN);
    };
    addEventListener("keydown", stepBack);
    return () => removeEventListener("keydown", stepBack);
  }, []);

  if (failure) return <NoDiagram error={failure} />;
  if (!scene) return <Loading />;
  return (
    <ControlsContext value={controls}>
      <div className="explorer">
        {scene.diagram.nodes.length ? (
          <div className="stage" aria-busy={answer.isPlaceholderData || isArranging}>
            <Toolbar diagram={scene.diagram} />
            <ReactFlowProvider>
              <Canvas scene={scene} {...{ anchor, centred, found, browsing, previewed }} />
            </ReactFlowProvider>
            <StatusBar diagram={scene.diagram} failure={answer.error} retry={answer.refetch} />
          </div>
        ) : (
          <NoDatasets diagram={scene.diagram} />
        )}
        <Panel diagram={scene.diagram} />
      </div>
    </ControlsContext>
  );
}

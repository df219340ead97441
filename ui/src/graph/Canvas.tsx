import { Background, ReactFlow, useStore } from "@xyflow/react";
import { useMemo, useState, type FocusEvent } from "react";
import { useColumnPath } from "../api/queries";
import { useParameter } from "../state/address";
import { deselect } from "../state/navigation";
import { isOn } from "../state/parameters";
import { rowsOf } from "./cards";
import type { ColumnPlace } from "./controls";
import { Edges } from "./edges/Edges";
import { drawEdges, drawPath } from "./edges/drawnEdges";
import { EntityNode } from "./nodes/EntityNode";
import { flowNodes, type Emphasis } from "./nodes/flowNodes";
import { OverflowNode } from "./nodes/OverflowNode";
import { useSteadyNodes } from "./nodes/useSteadyNodes";
import { ViewTools } from "./tools/ViewTools";
import { FAR_ZOOM, LEAST_ZOOM, useCamera } from "./useCamera";
import { useKeepInView, type FocusTargets } from "./useKeepInView";
import { useDragging } from "./useDragging";
import type { Scene } from "./useScene";
import { useTween } from "./useTween";

const NODE_TYPES = { entity: EntityNode, overflow: OverflowNode };

interface Props extends Omit<FocusTargets, "isReady">, Pick<Emphasis, "found" | "browsing"> {
  scene: Scene;
  previewed?: ColumnPlace;
}

export function Canvas({ scene, previewed, found, browsing, ...targets }: Props) {
  const { diagram } = scene;
  const [selected, canMove] = [useParameter("select"), isOn(useParameter("move"))];
  const [settled, onNodesChange] = useDragging(scene);
  const layout = useTween(scene, settled);
  const [isReady, setReady] = useState(false);
  useKeepInView(scene, settled, { ...targets, isReady });

  const isZoomedOut = useStore((state) => state.transform[2] < FAR_ZOOM);
  const preview = useColumnPath(diagram.path ? undefined : previewed).data;
  const path = diagram.path ?? preview;
  const wanted = useMemo(
    () => flowNodes(diagram, layout, { path, selected, found, browsing, isZoomedOut }),
    [diagram, layout, path, selected, found, browsing, isZoomedOut],
  );
  const nodes = useSteadyNodes(wanted);
  const edges = useMemo(() => drawEdges(diagram, layout, selected), [diagram, layout, selected]);
  const strokes = useMemo(
    () =>
      path
        ? [...edges, ...drawPath(path, diagram, layout, (node) => rowsOf(node, browsing[node.id]))]
        : edges,
    [edges, path, diagram, layout, browsing],
  );

  const camera = useCamera();
  const followKeyboard = ({ target }: FocusEvent) => {
    const rect = layout.rects.get(target.closest<HTMLElement>(".react-flow__node")?.dataset.id ?? "");
    if (rect && target.matches("button:focus-visible")) camera.reveal(rect);
  };
  return (
    <ReactFlow
      className={`${isReady ? "" : "unready"} ${diagram.path ? "tracing" : ""} ${canMove ? "movable" : ""}`}
      aria-label="Lineage graph"
      nodes={nodes}
      nodeTypes={NODE_TYPES}
      onNodesChange={onNodesChange}
      onInit={() => setReady(true)}
      onPaneClick={deselect}
      onFocus={followKeyboard}
      nodesDraggable={canMove}
      nodesFocusable={false}
      elementsSelectable={false}
      zoomOnDoubleClick={false}
      panActivationKeyCode={null}
      deleteKeyCode={null}
      minZoom={LEAST_ZOOM}
      maxZoom={1.75}
      attributionPosition="bottom-right"
    >
      {!isZoomedOut && <Background gap={20} size={1.4} color="var(--dots)" />}
      <Edges strokes={strokes} selected={selected} />
      <ViewTools layout={settled} diagram={diagram} />
    </ReactFlow>
  );
}

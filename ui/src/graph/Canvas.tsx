import { Background, ReactFlow, useStore } from "@xyflow/react";
import { useMemo, useState, type FocusEvent } from "react";
import { useColumnPath } from "../api/queries";
import type { DiagramNode } from "../api/types";
import { classNames } from "../lib/classNames";
import { useParameter } from "../state/address";
import { deselect } from "../state/navigation";
import { isOn } from "../state/parameters";
import { rowsOf } from "./cards";
import type { ColumnPlace } from "./controls";
import { Edges } from "./edges/Edges";
import { drawEdges, drawPath } from "./edges/drawnEdges";
import { EntityNode } from "./nodes/EntityNode";
import { costOfDrawing, flowNodes, type Emphasis } from "./nodes/flowNodes";
import { OverflowNode } from "./nodes/OverflowNode";

import { ViewTools } from "./tools/ViewTools";
import { FAR_ZOOM, LEAST_ZOOM, useCamera } from "./useCamera";
import { useGradually } from "./useGradually";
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
  const selected = useParameter("select");
  const canMove = isOn(useParameter("move"));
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
  const nodes = useGradually(wanted, costOfDrawing);
  const relationships = useMemo(() => drawEdges(scene, layout), [scene, layout]);
  const edges = useMemo(() => {
    const rowsIn = (node: DiagramNode) => rowsOf(node, browsing[node.id]);
    return path ? [...relationships, ...drawPath(path, scene, layout, rowsIn)] : relationships;
  }, [relationships, path, scene, layout, browsing]);
  const [hovered, setHovered] = useState<string>();
  const emphasised = diagram.nodes.filter((node) => node.entity.id === selected || node.id === hovered);

  const camera = useCamera();
  const followKeyboard = ({ target }: FocusEvent) => {
    const rect = layout.rects.get(target.closest<HTMLElement>(".react-flow__node")?.dataset.id ?? "");
    if (rect && target.matches("button:focus-visible")) camera.reveal(rect);
  };
  return (
    <ReactFlow
      className={classNames(!isReady && "unready", diagram.path && "tracing", canMove && "movable")}
      aria-label="Lineage graph"
      nodes={nodes}
      nodeTypes={NODE_TYPES}
      onNodesChange={onNodesChange}
      onInit={() => setReady(true)}
      onNodeMouseEnter={(_, node) => setHovered(node.id)}
      onNodeMouseLeave={() => setHovered(undefined)}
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
      <Edges edges={edges} selected={selected} emphasised={new Set(emphasised.map((node) => node.id))} />
      <ViewTools layout={settled} diagram={diagram} />
    </ReactFlow>
  );
}

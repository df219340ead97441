import { useEffect, useEffectEvent } from "react";
import type { DiagramNode } from "../api/types";
import { datasetKey } from "../lib/names";
import { useParameter } from "../state/address";
import { isOn } from "../state/parameters";
import { boundsOf, type Layout } from "./layout/shapes";
import { HEADER_AND_FIRST_ROWS, useCamera } from "./useCamera";
import type { Scene } from "./useScene";

export interface FocusTargets {
  anchor?: string; // the node that the user last expanded
  centred?: { entity: string };
  isReady: boolean;
}

/** Decides when the viewport moves, so that the focus of the view stays on the screen. */
export function useKeepInView(
  scene: Scene,
  layout: Layout,
  { anchor, centred, isReady }: FocusTargets,
): void {
  const camera = useCamera();
  const autofocus = isOn(useParameter("autofocus"));
  const selected = useParameter("select");
  const { nodes, path } = scene.diagram;
  const rectsOf = (isWanted: (node: DiagramNode) => unknown) =>
    nodes.filter(isWanted).flatMap((node) => layout.rects.get(node.id) ?? []);

  const frameAll = (glide: boolean) => {
    const all = [...layout.rects.values()];
    const [chosen] = rectsOf((node) => node.entity.id === selected);
    const pivots = rectsOf((node) => node.pivot);
    const focus = chosen ?? (pivots.length === 1 ? pivots[0] : undefined);
    if (focus) camera.frame(all, focus, glide);
    else camera.overview(all, pivots[0] ?? rectsOf(() => true)[0]);
  };

  const onScene = useEffectEvent((previous?: Scene["previous"]) => {
    const [root] = rectsOf((node) => path && datasetKey(node.entity) === path.key);
    const before = previous?.diagram.path;
    const [chosen] = previous ? [] : rectsOf((node) => node.entity.id === selected);
    if (root && path && (path.key !== before?.key || path.column !== before.column)) {
      const keys = new Set(path.links.flatMap((link) => [link.source, link.target]));
      const focus = chosen ?? root;
      camera.frame(
        [focus, root, ...rectsOf((node) => keys.has(datasetKey(node.entity) ?? ""))],
        focus,
        Boolean(previous),
      );
      return;
    }
    if (!previous) return frameAll(false);
    const old = new Set(previous.diagram.nodes.map((node) => node.id));
    const added = previous.opened === scene.opened ? [] : rectsOf((node) => !old.has(node.id));
    const held = layout.rects.get(anchor ?? "");
    if (added.length && autofocus) camera.frame([...added, ...(held ? [held] : [])], boundsOf(added), true);
    else if (added.length) camera.revealAround(held, added);
    else if (previous.opened !== scene.opened && !camera.sees(rectsOf(() => true))) frameAll(true);
  });
  useEffect(() => {
    if (isReady) onScene(scene.previous);
  }, [scene, isReady]);

  // The panel that opens for a selection may cover it, and when zoomed out it cannot be read.
  const onSelect = useEffectEvent((entity?: string) => {
    const [rect, ...repeats] = rectsOf((node) => node.entity.id === entity);
    if (!isReady || !rect || repeats.length || entity === centred?.entity) return;
    if (camera.isZoomedOut()) return camera.centre(rect);
    const head = { ...rect, height: Math.min(rect.height, HEADER_AND_FIRST_ROWS) };
    const { x, width } = boundsOf([...layout.rects.values()]);
    camera.reveal(camera.hasRoomFor({ ...head, width }) ? { ...head, x, width } : head);
  });
  useEffect(() => onSelect(selected), [selected]);

  const isDrawn = nodes.some((node) => node.entity.id === centred?.entity);
  const onCentre = useEffectEvent((entity: string) =>
    rectsOf((node) => node.entity.id === entity)
      .slice(0, 1)
      .forEach(camera.centre),
  );
  useEffect(() => {
    if (centred && isDrawn) onCentre(centred.entity);
  }, [centred, isDrawn]);
}

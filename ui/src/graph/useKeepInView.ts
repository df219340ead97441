import { useEffect, useEffectEvent } from "react";
import type { DiagramNode } from "../api/types";
import { datasetKey } from "../lib/names";
import { useParameter } from "../state/address";
import { isOn } from "../state/parameters";
import { boundsOf, type Layout } from "./layout/shapes";
import { HEAD, useCamera } from "./useCamera";
import type { Scene } from "./useScene";

export interface FocusTargets {
  anchor?: string; // the node that the user last expanded
  centred?: { entity: string };
  isReady: boolean;
}

/** Decides when the viewport moves, so that the subject of the view stays on the screen. */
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

  const frameAfresh = (glide: boolean) => {
    const all = [...layout.rects.values()];
    const [chosen] = rectsOf((node) => node.entity.id === selected);
    const pivots = rectsOf((node) => node.pivot);
    const heart = chosen ?? (pivots.length === 1 ? pivots[0] : undefined);
    if (heart) camera.frame(all, heart, glide);
    else camera.survey(all, pivots[0] ?? rectsOf(() => true)[0]);
  };

  const onScene = useEffectEvent((previous?: Scene["previous"]) => {
    const [root] = rectsOf((node) => path && datasetKey(node.entity) === path.key);
    const before = previous?.diagram.path;
    const [chosen] = previous ? [] : rectsOf((node) => node.entity.id === selected);
    if (root && path && (path.key !== before?.key || path.column !== before.column)) {
      const keys = new Set(path.links.flatMap((link) => [link.source, link.target]));
      const heart = chosen ?? root;
      camera.frame(
        [heart, root, ...rectsOf((node) => keys.has(datasetKey(node.entity) ?? ""))],
        heart,
        Boolean(previous),
      );
      return;
    }
    if (!previous) return frameAfresh(false);
    const old = new Set(previous.diagram.nodes.map((node) => node.id));
    const added = previous.opened === scene.opened ? [] : rectsOf((node) => !old.has(node.id));
    const held = layout.rects.get(anchor ?? "");
    if (added.length && autofocus) camera.frame([...added, ...(held ? [held] : [])], boundsOf(added), true);
    else if (added.length) camera.revealAround(held, added);
    else if (previous.opened !== scene.opened && !camera.sees(rectsOf(() => true))) frameAfresh(true);
  });
  useEffect(() => {
    if (isReady) onScene(scene.previous);
  }, [scene, isReady]);

  // The panel that opens for a selection may cover it, and from afar it cannot be read.
  const onSelect = useEffectEvent((entity?: string) => {
    const [rect, ...repeats] = rectsOf((node) => node.entity.id === entity);
    if (!isReady || !rect || repeats.length || entity === centred?.entity) return;
    if (camera.isZoomedOut()) camera.centre(rect);
    else camera.reveal({ ...rect, height: Math.min(rect.height, HEAD) });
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

import { useMutation } from "@tanstack/react-query";
import { useReactFlow, useStoreApi } from "@xyflow/react";
import { ImageDown, Minus, Plus, Scan, TriangleAlert } from "lucide-react";
import type { Diagram } from "../../api/types";
import { labelOf } from "../../lib/names";
import { Button } from "../../components/Button";
import { extentOf, type Layout } from "../layout/shapes";
import { useCamera } from "../useCamera";
import { exportImage } from "./exportImage";

export function ViewTools({ layout, diagram }: { layout: Layout; diagram: Diagram }) {
  const [flow, store, camera] = [useReactFlow(), useStoreApi(), useCamera()];
  const rects = [...layout.rects.values()];
  const [first] = diagram.nodes;
  const image = useMutation({
    mutationFn: async () => {
      const { domNode } = store.getState();
      if (domNode)
        await exportImage(domNode, extentOf(layout), `${first && labelOf(first.entity).name}-lineage`);
    },
  });
  return (
    <div className="view-tools" role="toolbar" aria-label="View">
      <Button look="quiet" icon={Minus} title="Zoom out" onClick={() => flow.zoomOut({ duration: 150 })} />
      <Button look="quiet" icon={Plus} title="Zoom in" onClick={() => flow.zoomIn({ duration: 150 })} />
      <Button look="quiet" icon={Scan} title="Fit the graph" onClick={() => camera.fit(rects)} />
      <Button
        look="quiet"
        icon={image.error ? TriangleAlert : ImageDown}
        title={image.error ? "The export failed. Collapse some nodes and try again" : "Export as PNG"}
        disabled={image.isPending}
        onClick={() => image.mutate()}
      />
    </div>
  );
}

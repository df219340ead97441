import { useReactFlow, useStoreApi } from "@xyflow/react";
import { useMemo } from "react";
import { MOTION_MS } from "../lib/motion";
import { boundsOf, type Rect } from "./layout/shapes";

export const LEAST_ZOOM = 0.01;
export const FAR_ZOOM = 0.62; // beneath it, cards show only their names, in large letters
const [READABLE_ZOOM, READABLE_ZOOMED_OUT] = [0.8, 0.5]; // names are then over 10 pixels high
export const HEADER_AND_FIRST_ROWS = 120; // as much of a card as must be seen
const MARGIN = { sides: 36, top: 64, bottom: 44 }; // clear of the floating tools
const GLIDE = { duration: MOTION_MS, interpolate: "linear" } as const;

/** Moves the viewport. */
export function useCamera() {
  const [flow, store] = [useReactFlow(), useStoreApi()];
  return useMemo(() => {
    const room = () => {
      const { width = 0, height = 0 } = store.getState().domNode?.getBoundingClientRect() ?? {};
      return {
        x: MARGIN.sides,
        y: MARGIN.top,
        width: width - 2 * MARGIN.sides,
        height: height - MARGIN.top - MARGIN.bottom,
      };
    };
    const zoomToFit = (rect: Rect) => Math.min(room().width / rect.width, room().height / rect.height, 1);
    const hasRoomFor = (rect: Rect) => zoomToFit(rect) >= Math.min(flow.getZoom(), 1);
    const centre = (rect: Rect, zoom: number, glide: boolean) => {
      const { x, y, width, height } = room();
      const viewport = {
        x: x + width / 2 - (rect.x + rect.width / 2) * zoom,
        y: y + height / 2 - (rect.y + rect.height / 2) * zoom,
        zoom,
      };
      void flow.setViewport(viewport, glide ? GLIDE : undefined);
    };
    const around = (all: Rect, focus: Rect, zoom: number, glide: boolean) => {
      const [width, height] = [room().width / zoom, room().height / zoom];
      // Of a card that is taller than the room, the top.
      const x = nearest(all.x, all.width, focus.x + focus.width / 2, width);
      const y = nearest(all.y, all.height, focus.y + Math.min(focus.height, height) / 2, height);
      centre({ x, y, width: 0, height: 0 }, zoom, glide);
    };

    /** Pans no further than it must to bring a rectangle into view. */
    const reveal = (rect: Rect) => {
      const [{ x, y, zoom }, within] = [flow.getViewport(), room()];
      const dx = nudge(x + rect.x * zoom, rect.width * zoom, within.x, within.width);
      const dy = nudge(y + rect.y * zoom, rect.height * zoom, within.y, within.height);
      if (dx || dy) void flow.setViewport({ x: x + dx, y: y + dy, zoom }, GLIDE);
    };

    return {
      fit(rects: Rect[]) {
        centre(boundsOf(rects), Math.max(zoomToFit(boundsOf(rects)), LEAST_ZOOM), true);
      },

      /** For a graph with no one pivot, of which the whole matters more than any part. */
      overview(rects: Rect[], start?: Rect) {
        const fitting = zoomToFit(boundsOf(rects));
        const zoomedOut = Math.min(Math.max(fitting, READABLE_ZOOMED_OUT), FAR_ZOOM * 0.98);
        around(
          boundsOf(rects),
          start ?? boundsOf(rects),
          fitting >= READABLE_ZOOM ? fitting : zoomedOut,
          false,
        );
      },

      /** Shows all of `rects` if their text can then be read, and else as much as it can around `focus`. */
      frame(rects: Rect[], focus: Rect, glide: boolean) {
        around(boundsOf(rects), focus, Math.max(zoomToFit(boundsOf(rects)), READABLE_ZOOM), glide);
      },

      centre(rect: Rect) {
        centre(
          rect,
          Math.max(Math.min(flow.getZoom(), zoomToFit(rect)), Math.min(zoomToFit(rect), 0.85)),
          true,
        );
      },

      isZoomedOut: () => flow.getZoom() < FAR_ZOOM,
      sees(rects: Rect[]) {
        const [{ x, y, zoom }, { width, height }] = [flow.getViewport(), room()];
        const isWithin = (at: number, length: number) => at > 0 && at < length;
        return rects.some(
          (rect) =>
            isWithin(x + (rect.x + rect.width / 2) * zoom, width) && isWithin(y + rect.y * zoom, height),
        );
      },

      hasRoomFor,
      reveal,

      /** Reveals what was expanded, with as many of the nodes that it brought as there is room for. */
      revealAround(anchor: Rect | undefined, added: Rect[]) {
        const from = anchor ?? boundsOf(added.slice(0, 1));
        const distance = (rect: Rect) => Math.hypot(rect.x - from.x, rect.y - from.y);

        const heads = [from, ...added.toSorted((one, other) => distance(one) - distance(other))].map(
          (rect) => ({
            ...rect,
            height: Math.min(rect.height, HEADER_AND_FIRST_ROWS),
          }),
        );
        const wanted = heads.reduce((so, next) =>
          hasRoomFor(boundsOf([so, next])) ? boundsOf([so, next]) : so,
        );
        if (wanted === heads[0] && anchor) this.frame(heads.slice(0, 2), heads[1] ?? from, true);
        else reveal(wanted);
      },
    };
  }, [flow, store]);
}

/** The middle of a window on a span: as near to `wanted` as it can be without looking past the span's ends. */
function nearest(start: number, length: number, wanted: number, window: number): number {
  if (length <= window) return start + length / 2;
  return Math.min(Math.max(wanted, start + window / 2), start + length - window / 2);
}

function nudge(start: number, length: number, roomStart: number, roomLength: number): number {
  return Math.max(roomStart - start, Math.min(roomStart + roomLength - start - length, 0));
}

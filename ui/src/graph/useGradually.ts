import { replaceEqualDeep } from "@tanstack/react-query";
import { useEffect, useState } from "react";

/** The share of one frame that it takes to draw an item, which was `before` until now. */
type Cost<Item> = (item: Item, before?: Item) => number;

interface Progress<Item> {
  wanted: Item[];
  shown: Item[];
  isDone: boolean;
}

/**
 * The items to draw now, on the way to those that are wanted. Items that are equal keep their identity, and a
 * large change is spread over several frames, so that the page answers however large the graph is.
 */
export function useGradually<Item extends { id: string }>(wanted: Item[], costOf: Cost<Item>): Item[] {
  const [progress, setProgress] = useState<Progress<Item>>({ wanted: [], shown: [], isDone: true });
  if (progress.wanted !== wanted) setProgress(advanced({ ...progress, wanted }, costOf));

  useEffect(() => {
    if (progress.isDone) return;
    const frame = requestAnimationFrame(() => setProgress((last) => advanced(last, costOf)));
    return () => cancelAnimationFrame(frame);
  }, [progress, costOf]);
  return progress.shown;
}

function advanced<Item extends { id: string }>({ wanted, shown }: Progress<Item>, costOf: Cost<Item>) {
  const earlier = new Map(shown.map((item) => [item.id, item]));
  let room = 1;
  const next = wanted.flatMap((item) => {
    const before = earlier.get(item.id);
    if (room <= 0) return before ?? [];
    const steady = replaceEqualDeep(before, item);
    if (steady !== before) room -= costOf(steady, before);
    return steady;
  });
  return { wanted, shown: next, isDone: room > 0 };
}

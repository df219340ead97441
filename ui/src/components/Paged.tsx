import { useState, type ReactNode } from "react";
import { number } from "../lib/format";

interface Props<Item> {
  items: readonly Item[];
  size?: number;
  total?: number; // where the server has sent only the first
  children: (item: Item, at: number) => ReactNode;
}

/** The first items of a list, and a button for more. */
export function Paged<Item>({ items, size = 50, total = items.length, children }: Props<Item>) {
  const [count, setCount] = useState(size);
  return (
    <>
      {items.slice(0, count).map(children)}
      {items.length > count && (
        <button className="item link" onClick={() => setCount(count + Math.max(size, 50))}>
          Show more ({number(total - count)} left)
        </button>
      )}
      {items.length <= count && total > items.length && (
        <p className="item muted small">
          These are the first {number(items.length)} of {number(total)}.
        </p>
      )}
    </>
  );
}

// The size of each node and the place of each column's row. Edges are drawn from these numbers alone,
// so they must agree with nodes.css.
import type { DiagramNode, ColumnRow } from "../api/types";
import { hasAge } from "../components/Badges";
import { holds } from "../lib/format";
import { datasetKey } from "../lib/names";
import type { Browsing } from "../state/navigation";

export const HEADER = 48;
export const ROW = 24;
export const OVERFLOW_SIZE = { width: 224, height: 70 };
const [LEAST_WIDTH, MOST_WIDTH, AROUND_NAME, LETTER] = [224, 720, 86, 7.5];
const [AROUND_PLACE, SMALL_LETTER] = [66, 5.8];
const [FOOTER, PAGER, ROWS_PADDING] = [26, 34, 4];
const [MOST_UNPAGED, PAGE, MOST_PINNED] = [14, 10, 24];
const [AROUND_COLUMN, MOST_FOR_COLUMNS] = [40, 320];

export interface Rows {
  shown: ColumnRow[];
  slots: number; // stays the same while the user searches, so that nothing moves
  pager?: Browsing & { pages: number };
  unshown?: number; // of the pinned columns
}

/**
 * A closed card shows its pinned columns. A wide one shows them too, above one page of the others. Where
 * too many are pinned, the rest of those are on the first pages.
 */
export function rowsOf(node: DiagramNode, browsing: Browsing = { find: "", page: 0 }): Rows {
  if (node.columns_open && node.columns.length <= MOST_UNPAGED)
    return { shown: node.columns, slots: node.columns.length };
  const all = node.columns.filter((column) => column.pinned);
  if (!node.columns_open && all.length <= MOST_PINNED) return { shown: all, slots: all.length };
  const pinned = all.length <= MOST_PINNED ? all : all.slice(0, MOST_PINNED - PAGE);
  const others = [...all.slice(pinned.length), ...node.columns.filter((column) => !column.pinned)];
  const fitting = others.filter((column) => holds(column.name, browsing.find));
  const pages = Math.max(Math.ceil(fitting.length / PAGE), 1);
  const page = Math.min(browsing.page, pages - 1);
  const onPage = fitting.slice(page * PAGE, (page + 1) * PAGE);
  return {
    shown: [...pinned, ...onPage],
    slots: pinned.length + Math.min(others.length, PAGE),
    unshown: all.length - pinned.length - onPage.filter((column) => column.pinned).length,
    pager: { find: browsing.find, page, pages },
  };
}

function widthOf({ title, columns }: DiagramNode): number {
  const longest = columns.reduce((most, column) => Math.max(most, column.name.length), 0);
  const forColumns = Math.min(AROUND_COLUMN + longest * LETTER, MOST_FOR_COLUMNS);
  return Math.round(
    Math.min(Math.max(AROUND_NAME + title.length * LETTER, forColumns, LEAST_WIDTH), MOST_WIDTH),
  );
}

/** How many letters of a column's name a row has room for. */
export const lettersInRow = (node: DiagramNode) => Math.floor((widthOf(node) - AROUND_COLUMN) / LETTER);

/** How many letters of a node's place its header has room for. */
export const lettersInPlace = (node: DiagramNode) =>
  Math.floor((widthOf(node) - AROUND_PLACE) / SMALL_LETTER);

export const hasFooter = ({ column_count, columns, freshness }: DiagramNode) =>
  column_count > 0 || columns.length > 0 || hasAge(freshness);

export function sizeOf(node: DiagramNode): { width: number; height: number } {
  const width = widthOf(node);
  if (!datasetKey(node.entity)) return { width, height: HEADER };
  const { slots, pager } = rowsOf(node);
  const rows = slots ? slots * ROW + 2 * ROWS_PADDING : 0;
  return { width, height: HEADER + rows + (pager ? PAGER : 0) + (hasFooter(node) ? FOOTER : 0) };
}

/** How far beneath a card's top an edge meets a column. With no row for it, it meets the header. */
export function heightOf(rows: Rows, column: string | null): number {
  const at = rows.shown.findIndex((row) => row.name.toLowerCase() === column?.toLowerCase());
  return at < 0 ? HEADER / 2 : HEADER + ROWS_PADDING + (at + 0.5) * ROW;
}

// The ways in which a user changes the address.
import type { Entity, SideName } from "../api/types";
import { datasetKey } from "../lib/names";
import { currentAddress, go, type Changes } from "./address";

export const NO_COLUMN: Changes = { column: null, of: null, indirect: null };
export const UNEXPANDED: Changes = { open: null, keep: null, browse: null, depth: null, select: null };
export const NO_FILTERS: Changes = {
  layer: null,
  hide: null,
  hide_relationship: null,
  hide_status: null,
  active: null,
};
export const NO_PLACE: Changes = { dag: null, task: null, group: null, run: null, map: null, today: null };
export const NO_PIVOT: Changes = {
  ...UNEXPANDED,
  ...NO_COLUMN,
  page: null,
  pivot: null,
  to: null,
  via: null,
  tab: null,
};

/** The value of `select` that keeps the panel shut where it would open by itself. */
export const NOTHING = "none";
/** The value of `select` that shows the changes between two versions, or a run's events. */
export const OVERVIEW = "overview";

export const nameInAddress = (entity: Entity) => datasetKey(entity) ?? entity.id;

export const toPivot = (pivot: string, column?: string | null): Changes => ({ ...NO_PIVOT, pivot, column });

export const toPage = (page?: string): Changes => ({
  page,
  ...Object.fromEntries(["q", "owner", "tag", "code", "sort", "from"].map((name) => [name, null])),
});

export const toEntity = (entity: Entity): Changes =>
  entity.column ? toPivot(entity.key ?? "", entity.column) : toPivot(nameInAddress(entity));

/** The datasets that a DAG's tasks read and write. */
export const toDag = (dag: string): Changes => ({ ...NO_PIVOT, ...NO_PLACE, dag });

export const toRelationship = (source: Entity, via: string, target: Entity): Changes => ({
  ...toPivot(nameInAddress(source)),
  to: nameInAddress(target),
  via,
});

export function toColumn(key: string, column: string): Changes {
  return { column, of: key === currentAddress().get("pivot") ? null : key, indirect: null, select: null };
}

/** How many neighbours one side of a node shows, among those whose names hold `find`. With 0 it is shut. */
export interface Opening {
  node: string;
  side: SideName | "columns";
  count: number;
  find?: string;
  keep?: string[]; // neighbours that stay, whatever is searched for next
}

export function toOpening({ node, side, count, find, keep = [] }: Opening): Changes {
  const [address, prefix] = [currentAddress(), `${node}.${side}.`];
  const others = (name: string) => address.getAll(name).filter((each) => !each.startsWith(prefix));
  return {
    open: [...others("open"), prefix + [count, ...(find ? [find] : [])].join(".")],
    keep: count
      ? [...new Set([...address.getAll("keep"), ...keep.map((id) => prefix + id)])]
      : others("keep"),
  };
}

export function toUnfolded(node: string, column: string, isUnfolded: boolean): Changes {
  const own = `${node}.fields.${column}`;
  const others = currentAddress()
    .getAll("keep")
    .filter((each) => each !== own);
  return { keep: isUnfolded ? [...others, own] : others };
}

/** What the user has typed and turned to in a wide card. */
export interface Browsing {
  find: string;
  page: number;
}

export function browsingIn(address: URLSearchParams): Record<string, Browsing> {
  const parts = address.getAll("browse").map((each) => /^([\w-]+)\.(\d+)\.(.*)$/s.exec(each) ?? []);
  return Object.fromEntries(
    parts.map(([, node = "", page, find = ""]) => [node, { page: Number(page), find }]),
  );
}

export function toBrowsing(node: string, { find, page }: Browsing): Changes {
  const others = currentAddress()
    .getAll("browse")
    .filter((each) => !each.startsWith(`${node}.`));
  return { browse: find || page ? [...others, `${node}.${page}.${find}`] : others };
}

export const select = (id: string | null) => go({ select: id }, "replace");

/** Says whether anything was selected. A panel that was closed stays closed. */
export function deselect(): boolean {
  const isSelected = (currentAddress().get("select") ?? NOTHING) !== NOTHING;
  if (isSelected) select(null);
  return isSelected;
}

export function isExpanded(address: URLSearchParams): boolean {
  return !address.has("page") && address.has("open");
}

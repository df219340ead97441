// Reads the address as a query for the server.
import type { DiagramQuery, SideName } from "../api/types";
import { airflowPlaceOf } from "./airflow";

export const SIDES = ["inputs", "outputs", "parents", "children"] as const satisfies SideName[];

const MOST_DEPTH = 20;

/** A switch is on unless it is absent, or says `0`, `false` or `no`. */
export const isOn = (value?: string | null) => Boolean(value) && !/^(0|false|no|off)$/i.test(value ?? "");

export const showsUsage = (address: URLSearchParams) => isOn(address.get("usage") ?? "1");

/** The version, the layer and the filters. */
export function viewQueryOf(address: URLSearchParams) {
  return {
    version: address.get("version"),
    compare: address.get("compare"),
    layer: address.get("layer"),
    hide: address.getAll("hide"),
    hide_relationship: address.getAll("hide_relationship"),
    hide_status: address.getAll("hide_status"),
    active: isOn(address.get("active")),
    usage: showsUsage(address),
  } satisfies DiagramQuery;
}

export function diagramQueryOf(address: URLSearchParams): DiagramQuery {
  const place = airflowPlaceOf(address);
  const depth = Number.parseInt(address.get("depth") ?? "");
  return {
    ...viewQueryOf(address),
    ...place,
    run: isOn(address.get("today")) ? null : place?.run,
    pivot: address.get("pivot"),
    to: address.get("to"),
    via: address.get("via"),
    depth: depth >= 0 ? Math.min(depth, MOST_DEPTH) : null,
    open: address.getAll("open"),
    keep: address.getAll("keep"),
    column: address.get("column"),
    of: address.get("of"),
    indirect: isOn(address.get("indirect")),
  };
}

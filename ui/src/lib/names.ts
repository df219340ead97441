// How datasets and other entities are named on the screen.
import type { Entity } from "../api/types";
import { label } from "./format";

interface Location {
  file?: string | null;
  process?: string | null;
  line?: number | null;
}

export interface Label {
  name: string;
  place: string; // where it lives, the nearest part first
}

const SEPARATOR = " · ";
// Namespaces that say nothing of where a dataset lives.
const NAMELESS = ["default", "query", "file"];
const FILE_ENDING = /\.(csv|tsv|jsonl?|parquet|avro|orc|txt|xlsx?|gz|zip|xml|sql|py|ipynb)$/i;
// File names that say nothing without their folder.
const GENERIC = /^(query|view|table|script|main|index|model|schema|data|up|down|__init__)\.\w+$/i;
const QUERY_OF_TASK = /\/([\w-]+)\.([\w.-]+)$/;
const NOT_DOTTED = ["file", "query", "topic", "stage", "dashboard"];
const CONTAINERS = ["database", "schema"];

/** Only a dataset's. A column and a process have keys too. */
export const datasetKey = (entity: Entity) => (entity.kind === "dataset" && entity.key) || undefined;

export function labelOf(entity: Entity): Label {
  const { id, kind, subtype, name, dag_id } = entity;
  const key = entity.key ?? "";
  if (kind === "column")
    return { name, place: Object.values(labelOfKey(key)).filter(Boolean).join(SEPARATOR) };
  if (kind === "process" && dag_id) return { name: without(name, `${dag_id}.`), place: dag_id };
  if (kind === "dataset" || kind === "process") {
    const namespace = key.endsWith(name) ? key.slice(0, -name.length - 1) : "";
    return split(name, namespace, kind === "process" || NOT_DOTTED.includes(subtype));
  }
  return { name, place: CONTAINERS.includes(kind) ? id.slice(kind.length + 1, -name.length - 1) : "" };
}

/** For a card: the end of its schema or folder, and its platform where there is room. */
export function shortPlaceOf(entity: Entity, letters: number): string {
  const { place } = labelOf(entity);
  if (place.length <= letters) return place || label(entity.subtype);
  const [nearest = "", namespace = ""] = place.split(SEPARATOR);
  const withPlatform = nearest + SEPARATOR + namespace.split("://")[0];
  if (namespace && withPlatform.length <= letters) return withPlatform;
  return nearest.length <= letters
    ? nearest
    : `…${nearest.slice(1 - letters).replace(/^[^./]*(\.|(?=\/))(?=.)/, "")}`;
}

/** Where only a dataset's key is at hand. */
export function labelOfKey(key: string): Label {
  const [, namespace = "", name = ""] = /^((?:[^/:]+:\/\/)?[^/]*)\/?(.*)$/s.exec(key) ?? [];
  return /[^/]/.test(name) ? split(name, namespace, false) : { name: key, place: "" };
}

/** A file's name and its folder. Any other name stays whole. */
export const labelOfPath = (path: string): Label =>
  FILE_ENDING.test(path) ? split(path, "", true) : { name: path, place: "" };

/** `models/orders.sql:12`, or the process where there is no file. */
export const locationOf = ({ file, process, line }: Location) =>
  [file ?? process, line].filter(Boolean).join(":");

/** `orders.amount`, or `orders` where there is no column. */
export const nameOfKey = (key: string, column?: string | null) =>
  [labelOfKey(key).name, column].filter(Boolean).join(".");

function split(whole: string, namespace: string, isPath: boolean): Label {
  const [, dag, task] =
    (namespace === "query" && !FILE_ENDING.test(whole) && QUERY_OF_TASK.exec(whole)) || [];
  if (dag && task) return { name: task, place: `Query of ${dag}` };
  const mark =
    isPath || FILE_ENDING.test(whole) || (whole.includes("/") && namespace !== "default") ? "/" : ".";
  const parts = whole.split(mark);
  const own = parts.splice(GENERIC.test(parts.at(-1) ?? "") ? -2 : -1).join(mark);
  const where = NAMELESS.includes(namespace) ? "" : namespace;
  return own
    ? { name: own, place: [parts.join(mark), where].filter(Boolean).join(SEPARATOR) }
    : { name: whole, place: where };
}

const without = (text: string, prefix: string) =>
  text.startsWith(prefix) ? text.slice(prefix.length) : text;

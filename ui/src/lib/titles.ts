// Short texts for names that are shown side by side, which must still be told apart.
import type { Entity } from "../api/types";
import { groupBy } from "./groupBy";
import { labelOf } from "./names";

const START = 8;

/** For each entity's id, its name with as much of its place as tells it from the others of that name. */
export function titlesOf(entities: readonly Entity[], longest: number): Map<string, string> {
  const distinct = [...new Map(entities.map((each) => [each.id, each])).values()];
  const namesakes = groupBy(distinct, (each) => `${each.kind} ${labelOf(each).name}`);
  const whole = new Map([...namesakes.values()].flatMap(qualified));
  const short = shortened([...whole.values()], longest);
  return new Map([...whole].map(([id, title]) => [id, short.get(title) ?? title]));
}

function qualified(namesakes: Entity[]): [id: string, title: string][] {
  // Each name, then with one more part of its id before it, and so on.
  const ladders = namesakes.map((entity) => {
    const { name } = labelOf(entity);
    const full = entity.id.slice(entity.kind.length + 1);
    const starts = [...full.matchAll(/(?<=^|[./])[^./]/g)].map((found) => found.index).toReversed();
    return [name, ...starts.map((at) => full.slice(at)).filter((each) => each.length > name.length)];
  });
  const rungs = groupBy(ladders.flat(), (title) => title);
  return namesakes.map(({ id }, at) => {
    const ladder = ladders[at] ?? [];
    return [id, ladder.find((title) => rungs.get(title)?.length === 1) ?? ladder.at(-1) ?? id];
  });
}

/** For each name, a text of at most `longest` letters that no other shares. Failing that, all of it. */
export function shortened(names: readonly string[], longest: number): Map<string, string> {
  const room = longest - START - 1;
  const withEnd = (name: string) =>
    name.length <= longest ? name : `${name.slice(0, START)}…${fromWordStart(name.slice(-room - 1))}`;
  const found = new Map<string, string>();
  for (const [text, alike] of groupBy(new Set(names), withEnd)) {
    const from = Math.max(lastBreak(sharedStart(alike)), START);
    const withMiddle = (name: string) => `${name.slice(0, START)}…${name.slice(from, from + room - 1)}…`;
    for (const [middle, same] of groupBy(alike, withMiddle))
      for (const name of same) found.set(name, alike.length === 1 ? text : same.length === 1 ? middle : name);
  }
  return found;
}

function sharedStart([first = "", ...others]: string[]): string {
  const length = [...Array(first.length).keys()].find((at) =>
    others.some((other) => other[at] !== first[at]),
  );
  return first.slice(0, length);
}

/** Without its first letter, or without the rest of that word if it is short. */
const fromWordStart = (text: string) => text.replace(/^([^_./ -]{0,8}[_./ -]|.)/su, "");

const lastBreak = (text: string) => text.replace(/[^_./ -]*$/, "").length;

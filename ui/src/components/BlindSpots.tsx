import { useBlindSpots } from "../api/queries";
import type { Gap } from "../api/types";
import { listed, plural } from "../lib/format";
import { groupBy } from "../lib/groupBy";
import { locationOf, nameOfKey } from "../lib/names";
import { Notice } from "./Feedback";
import { Breakable } from "./Name";
import { Paged } from "./Paged";
import { Prose } from "./Prose";

export const textOfGap = (gap: Gap) => [locationOf(gap), gap.message, gap.remedy].filter(Boolean).join(" ");

/**
 * A problem is listed once, however many columns it bears on. Those that bear on a dataset of the answer come
 * first. The others may touch any table of their database.
 */
export function BlindSpots({ warning, gaps }: { warning: string; gaps: Gap[] }) {
  if (!gaps.length) return null;
  const problems = [...groupBy(gaps, textOfGap).values()];
  const isLocal = (problem: Gap[]) => problem.some((gap) => gap.dataset);
  const [local, anywhere] = [problems.filter(isLocal), problems.filter((each) => !isLocal(each))];
  const counts = [
    local.length > 0 && plural(local.length, "blind spot"),
    anywhere.length > 0 &&
      `${plural(anywhere.length, local.length ? "other" : "blind spot")} that may touch any table`,
  ];
  return (
    <Notice tone={local.length ? "warn" : "accent"}>
      <details>
        <summary>
          {warning}: {counts.filter(Boolean).join(", and ")}
        </summary>
        <div className="stack">
          <Paged items={[...local, ...anywhere]} size={5}>
            {(problem, at) => <BlindSpot key={at} gaps={problem} />}
          </Paged>
        </div>
      </details>
    </Notice>
  );
}

function BlindSpot({ gaps }: { gaps: Gap[] }) {
  const [first] = gaps;
  if (!first) return null;
  const names = new Set(gaps.flatMap(({ dataset, column }) => (dataset ? nameOfKey(dataset, column) : [])));
  return (
    <div className="blind-spot">
      <b>
        <Breakable text={locationOf(first)} />
      </b>
      <p>
        <Prose text={first.message} />{" "}
        <span className="muted">
          <Prose text={first.remedy ?? ""} />
        </span>
      </p>
      {names.size > 0 && <p className="muted">Bears on {listed([...names], 3)}</p>}
    </div>
  );
}

/** What may hide edges of a dataset or a column, so that a missing edge is not taken for no edge. */
export function BlindSpotsAround({ of: key, column }: { of: string; column?: string }) {
  const { data = [], error } = useBlindSpots({ key, column });
  if (error && !data.length) return <Notice tone="warn">Its blind spots could not be loaded.</Notice>;
  return <BlindSpots warning="Edges may be missing" gaps={data} />;
}

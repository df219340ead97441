import { useBlindSpots } from "../api/queries";
import type { Impact } from "../api/types";
import { plural } from "../lib/format";
import { nameOfKey } from "../lib/names";
import { Notice } from "./Feedback";
import { Paged } from "./Paged";

type Gap = Impact["gaps"][number];

const placeOf = ({ file, process, line }: Gap) => [file ?? process, line].filter(Boolean).join(":");

export const textOfGap = (gap: Gap) => [placeOf(gap), gap.message, gap.remedy].filter(Boolean).join(" ");

/** Those that bear on a dataset of the answer come first. The others may touch any table of their database. */
export function Gaps({ warning, gaps }: { warning: string; gaps: Gap[] }) {
  if (!gaps.length) return null;
  const [local, anywhere] = [gaps.filter((gap) => gap.dataset), gaps.filter((gap) => !gap.dataset)];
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
          <Paged items={[...local, ...anywhere]} size={10}>
            {(gap, at) => (
              <p key={at}>
                <b>
                  {[gap.dataset && nameOfKey(gap.dataset, gap.column), placeOf(gap)]
                    .filter(Boolean)
                    .join(", in ")}
                </b>{" "}
                {gap.message} <span className="muted">{gap.remedy}</span>
              </p>
            )}
          </Paged>
        </div>
      </details>
    </Notice>
  );
}

/** What may hide edges of a dataset or a column, so that a missing edge is not taken for no edge. */
export function BlindSpots({ of: key, column }: { of: string; column?: string }) {
  return <Gaps warning="Edges may be missing" gaps={useBlindSpots({ key, column }).data ?? []} />;
}

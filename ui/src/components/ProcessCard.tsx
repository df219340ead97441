import type { ReactNode } from "react";
import type { ProcessBrief } from "../api/types";
import { label } from "../lib/format";
import { labelOfPath } from "../lib/names";
import { ago, moment } from "../lib/time";
import { StateBadge, SubtypeTile } from "./Badges";
import { ErrorText } from "./Feedback";
import { Name } from "./Name";

/** A process, and how its last run ended. */
export function ProcessCard({ process, children }: { process: ProcessBrief; children?: ReactNode }) {
  const {
    subtype,
    name,
    place,
    owner,
    last_run_state: state,
    last_run_time: time,
    last_run_error: error,
  } = process;
  const file = labelOfPath(name);
  return (
    <div className="card">
      <div className="row">
        <SubtypeTile subtype={subtype} />
        <Name
          name={file.name}
          place={[label(subtype), file.place || place, owner && `owned by ${owner}`]
            .filter(Boolean)
            .join(" · ")}
        />
        {state && time && (
          <StateBadge
            state={state}
            text={`${label(state)} ${ago(time)}`}
            title={`Last run: ${moment(time)}`}
          />
        )}
      </div>
      {error && <ErrorText text={error} />}
      {children}
    </div>
  );
}

import { useState } from "react";
import { useRuns } from "../api/queries";
import type { RunDetails } from "../api/types";
import { useControls } from "../graph/controls";
import { number, plural } from "../lib/format";
import { groupBy } from "../lib/groupBy";
import { nameOfKey } from "../lib/names";
import { clock, moment } from "../lib/time";
import { StateBadge, SubtypeTile } from "../components/Badges";
import { Code } from "../components/Code";
import { ErrorText, Loaded, Notice } from "../components/Feedback";
import { Name } from "../components/Name";
import { Paged } from "../components/Paged";
import { nameOfPlace, type AirflowPlace } from "../state/airflow";
import { PanelFrame } from "./PanelFrame";

interface Event {
  eventType?: string;
  eventTime?: string;
}

/** What a DAG run, a task group or a task instance did, try by try. */
export function RunPanel({ place }: { place: AirflowPlace }) {
  return (
    <PanelFrame
      tile={<SubtypeTile subtype={place.task ? "task" : "dag"} />}
      title={nameOfPlace(place)}
      subtitle={place.run ?? ""}
    >
      <Tries place={place} />
    </PanelFrame>
  );
}

/** The latest try of each task comes first, and failed tasks before the others. */
export function Tries({
  place,
  only = () => true,
}: {
  place: AirflowPlace;
  only?: (run: RunDetails) => boolean;
}) {
  return (
    <Loaded query={useRuns(place)}>
      {({ runs, total }) => {
        const instances = [
          ...groupBy(runs.filter(only), (run) => `${run.process} ${run.map_index}`).values(),
        ];
        const rank = (tries: RunDetails[]) =>
          !tries[0]?.task_id ? 2 : tries.at(-1)?.state === "failed" ? 0 : 1;
        const sorted = instances.toSorted((one, other) => rank(one) - rank(other));
        return (
          <div className="stack">
            <Paged items={sorted.flatMap((tries) => tries.toReversed())} size={20}>
              {(run) => (
                <Try key={`${run.run_id} ${run.process}`} run={run} isAlone={instances.length === 1} />
              )}
            </Paged>
            {!total && <p className="muted">No events are recorded for this run.</p>}
            {total > runs.length && (
              <p className="muted">
                These are {number(runs.length)} of {number(total)} tries, the failed ones among them.
              </p>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Try({ run, isAlone }: { run: RunDetails; isAlone: boolean }) {
  const { task_id, map_index, try_number, state, started, marked, error, partial, code, events } = run;
  const name = task_id ? task_id + (map_index === null ? "" : `[${map_index}]`) : "The DAG run";
  const facts = [try_number && `Try ${try_number}`, started && moment(started)];
  return (
    <article className="card" aria-label={try_number ? `${name}, try ${try_number}` : name}>
      <div className="row">
        <Name name={name} place={facts.filter(Boolean).join(" · ")} />
        <StateBadge
          state={state}
          text={marked ? `Marked ${state === "complete" ? "a success" : state}` : undefined}
        />
      </div>
      {marked && state === "complete" && (
        <Notice>Its state was set by hand, so it counts as no write.</Notice>
      )}
      {error && <ErrorText text={error} />}
      {partial && !marked && <Notice tone="warn">It may have done more than was recorded.</Notice>}
      <Datasets verb="Read" datasets={run.inputs.map((key) => ({ key }))} />
      <Datasets verb="Wrote" datasets={run.outputs} />
      <Datasets
        verb={state === "running" ? "Is to write" : "Meant to write"}
        datasets={run.intended_outputs.map((key) => ({ key }))}
      />
      <div>
        {code.map(({ text, file }, at) => (
          <Folded key={at} summary={file ?? "SQL"} isOpenAtFirst={isAlone && code.length === 1}>
            {() => <Code pieces={[{ text: text.trim(), marked: false }]} file={file} />}
          </Folded>
        ))}
        {(events as Event[]).map((event, at) => (
          <Folded key={at} summary={`${event.eventType} ${event.eventTime ? clock(event.eventTime) : ""}`}>
            {() => (
              <pre className="code" tabIndex={0}>
                {JSON.stringify(event, null, 2)}
              </pre>
            )}
          </Folded>
        ))}
      </div>
    </article>
  );
}

type Named = { key: string } & Partial<RunDetails["outputs"][number]>;

function Datasets({ verb, datasets }: { verb: string; datasets: Named[] }) {
  const { centre, highlight } = useControls();
  const show = (key: string) => [highlight, centre].forEach((act) => act(`dataset:${key}`));
  return (
    <Paged items={datasets} size={6}>
      {({ key, rows, partition }, at) => (
        <p key={at} className="small muted wrap">
          {verb}{" "}
          <button className="link" title={key} onClick={() => show(key)}>
            {nameOfKey(key)}
          </button>
          {partition && `, ${partition}`}
          {rows != null && `, ${plural(rows, "row")}`}
        </p>
      )}
    </Paged>
  );
}

interface FoldedProps {
  summary: string;
  isOpenAtFirst?: boolean;
  children: () => React.ReactNode;
}

/** An event or a script can be large, so it is drawn only on request. */
function Folded({ summary, isOpenAtFirst = false, children }: FoldedProps) {
  const [isOpen, setOpen] = useState(isOpenAtFirst);
  return (
    <details className="small" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="wrap">{summary}</summary>
      {isOpen && children()}
    </details>
  );
}

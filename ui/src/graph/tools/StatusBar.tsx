import { Clock, EyeOff, Route, Spline, TriangleAlert, Workflow, X, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Diagram } from "../../api/types";
import { plural } from "../../lib/format";
import { nameOfKey } from "../../lib/names";
import { AsOf } from "../../components/AsOf";
import { go, useAddress, type Changes } from "../../state/address";
import { airflowPlaceOf, isTab, nameOfPlace } from "../../state/airflow";
import { NO_COLUMN, NO_PIVOT, NO_PLACE } from "../../state/navigation";
import { isOn, diagramQueryOf } from "../../state/parameters";

interface Props {
  diagram: Diagram;
  failure: Error | null; // of the last request
  retry: () => unknown;
}

/** Says what is held, and all that is left out. */
export function StatusBar({ diagram, failure, retry }: Props) {
  const { path, hidden_by_filters, hidden_by_layer, warnings } = diagram;
  const address = useAddress();
  const { pivot, to, via, run, usage } = diagramQueryOf(address);
  const place = airflowPlaceOf(address);
  const isToday = isOn(address.get("today"));
  return (
    <div className="status-bar" role="status">
      {failure && (
        <span className="chip" role="alert">
          <span className="toned tone-bad">
            <TriangleAlert />
          </span>
          <b className="clip">{failure.message}</b>
          <button className="link" onClick={retry}>
            Try again
          </button>
        </span>
      )}
      {pivot && to && !via && (
        <Undoable icon={Route} undo="Show all around the first" to={{ to: null }}>
          Paths between {nameOfKey(pivot)} and {nameOfKey(to)}
        </Undoable>
      )}
      {place && !isTab && !pivot && (
        <Undoable icon={Workflow} undo="Back to the start page" to={{ ...NO_PIVOT, ...NO_PLACE }}>
          {place.task || place.group ? `${place.dag} · ${nameOfPlace(place)}` : place.dag}
        </Undoable>
      )}
      {isToday && (
        <Undoable icon={Clock} undo="Show this run" to={{ today: null }}>
          Today's lineage, not this run's
        </Undoable>
      )}
      {path && (
        <Undoable icon={Spline} undo="Let go of the column" to={NO_COLUMN}>
          {nameOfKey(path.key, path.column)}
          {run && !pivot && ", by today's lineage"}
        </Undoable>
      )}
      {path?.indirect_left_out ? (
        <span
          className="chip"
          title="They bear on the column only through the joins and filters of other columns"
        >
          <EyeOff />
          {path.truncated && "At least "}
          {plural(path.indirect_left_out, "indirect edge")} not drawn
          <button className="link" onClick={() => go({ indirect: "1" })}>
            Draw them
          </button>
        </span>
      ) : null}
      {!usage && (
        <span className="chip">
          <EyeOff />
          Usage edges are off
        </span>
      )}
      {hidden_by_filters > 0 && (
        <span className="chip">
          <EyeOff />
          {plural(hidden_by_filters, "node")} hidden by filters
        </span>
      )}
      {hidden_by_layer > 0 && (
        <span className="chip" title="Neighbours that another layer would show">
          <EyeOff />
          {plural(hidden_by_layer, "node")} outside this layer
        </span>
      )}
      {warnings.map((warning) => (
        <span key={warning} className="chip" title={warning}>
          <span className="toned tone-warn">
            <TriangleAlert />
          </span>
          <b className="clip">{warning}</b>
        </span>
      ))}
      <AsOf />
    </div>
  );
}

function Undoable({
  icon: Icon,
  undo,
  to,
  children,
}: {
  icon: LucideIcon;
  undo: string;
  to: Changes;
  children: ReactNode;
}) {
  return (
    <span className="chip">
      <Icon />
      <b className="clip">{children}</b>
      <button aria-label={undo} title={undo} onClick={() => go(to)}>
        <X />
      </button>
    </span>
  );
}

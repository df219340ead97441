import { GitCompare, SearchX, Workflow } from "lucide-react";
import { ApiError } from "../api/client";
import type { Diagram } from "../api/types";
import { EmptyState, Unreachable } from "../components/Feedback";
import { Link } from "../components/Link";
import { useAddress } from "../state/address";
import { airflowPlaceOf, nameOfPlace } from "../state/airflow";
import { NO_COLUMN, NO_FILTERS, NO_PIVOT } from "../state/navigation";
import { diagramQueryOf } from "../state/parameters";

const NAMING = ["layer", "column", "to", "of"]; // the parameters, beside the pivot, that name something
const OUR_DAGS = /^headwater_(rebuild|inbox|freshness)$/;

/** Says why the server refused, and offers what it suggests: other layers, columns or datasets. */
export function NoDiagram({ error }: { error: Error }) {
  const address = useAddress();
  if (!(error instanceof ApiError) || error.isTransient) return <Unreachable error={error} />;
  // The message quotes the value that is wrong.
  const wrong = NAMING.find((each) => error.message.includes(`'${address.get(each)}'`)) ?? "pivot";
  return (
    <EmptyState icon={SearchX} tone="warn" title="This cannot be shown">
      <p className="muted" role="alert">
        {error.message}
      </p>
      {error.near.map((name) => (
        <Link key={name} className="link wrap" to={{ [wrong]: name }}>
          {name}
        </Link>
      ))}
      <div className="actions">
        {address.has("column") && (
          <Link className="button" to={NO_COLUMN}>
            Leave out the column
          </Link>
        )}
        {address.has("version") && (
          <Link className="button" to={{ version: null, compare: null }}>
            Try the latest version
          </Link>
        )}
        <Link className="button" to={{ ...NO_PIVOT, ...NO_FILTERS, compare: null }}>
          Start again
        </Link>
      </div>
    </EmptyState>
  );
}

export function NoDatasets({ diagram }: { diagram: Diagram }) {
  const address = useAddress();
  const place = airflowPlaceOf(address);
  if (diagram.hidden_by_filters + diagram.hidden_by_layer) {
    return (
      <EmptyState icon={SearchX} tone="muted" title="The layer and the filters hide everything">
        <Link className="button" to={NO_FILTERS}>
          Clear them
        </Link>
      </EmptyState>
    );
  }
  if (!place) return <EmptyState icon={GitCompare} title="These versions have the same lineage" />;
  if (OUR_DAGS.test(place.dag))
    return (
      <EmptyState icon={Workflow} title="This DAG has no lineage of its own">
        <p className="muted">It looks after Headwater's store, and its runs are not recorded.</p>
      </EmptyState>
    );
  if (diagramQueryOf(address).run)
    return (
      <EmptyState icon={Workflow} title={`This run of ${nameOfPlace(place)} has named no dataset`}>
        <Link className="button" to={{ today: "1" }}>
          Show what it touches today
        </Link>
      </EmptyState>
    );
  return (
    <EmptyState icon={Workflow} title={`No lineage is recorded for ${nameOfPlace(place)}`}>
      <p className="muted">
        A task has lineage if it has inlets or outlets, runs SQL, or reports it in another way.
      </p>
    </EmptyState>
  );
}

import { CornerDownRight, TriangleAlert, Waypoints } from "lucide-react";
import type { CausePage } from "../api/types";
import { exactly, plural, roughly } from "../lib/format";
import { labelOfKey } from "../lib/names";
import { Badge, FreshnessBadge } from "../components/Badges";
import { FailedTasks } from "../components/Failure";
import { Link } from "../components/Link";
import { KeyName } from "../components/Name";
import { Paged } from "../components/Paged";
import { ProcessCard } from "../components/ProcessCard";
import { toPivot } from "../state/navigation";

interface Props {
  group: CausePage["groups"][number];
  isLowerBound: boolean;
}

/** One cause, the processes behind it, and the datasets that it holds up. */
export function CauseGroup({ group: { origin, held_up, total }, isLowerBound }: Props) {
  const { name, place } = labelOfKey(origin.key);
  const facts = [
    place,
    origin.age_seconds === null ? "never written" : `last written ${roughly(origin.age_seconds)} ago`,
    origin.sla_seconds !== null && `SLA ${exactly(origin.sla_seconds)}`,
    origin.owner && `owned by ${origin.owner}`,
  ];
  return (
    <section className="card cause" aria-label={`Cause ${name}`}>
      <div className="row">
        <span className="tile tone-bad">
          <TriangleAlert />
        </span>
        <div className="grow wrap">
          <h2>{name}</h2>
          <p className="muted small">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <Link className="button" to={{ ...toPivot(origin.key), select: `dataset:${origin.key}` }}>
          <Waypoints />
          Show on the graph
        </Link>
      </div>
      <FailedTasks origin={origin} />
      {total > 0 && (
        <h3 className="heading">
          Holds up {isLowerBound && "at least"} {plural(total, "dataset")}
        </h3>
      )}
      <div>
        <Paged items={held_up} size={10} total={total}>
          {(dataset) => (
            <div key={dataset.key}>
              <Link className="item" to={toPivot(dataset.key)}>
                <CornerDownRight className="muted" />
                <KeyName of={dataset.key} />
                <span className="muted small">
                  {[`${plural(dataset.depth, "step")} away`, dataset.owner].filter(Boolean).join(" · ")}
                </span>
                {dataset.built_from_stale ? (
                  <Badge tone="warn">Built from stale data</Badge>
                ) : (
                  <FreshnessBadge age={dataset} />
                )}
              </Link>
              {dataset.failed.map((process) => (
                <ProcessCard key={process.key} process={process} />
              ))}
            </div>
          )}
        </Paged>
      </div>
    </section>
  );
}

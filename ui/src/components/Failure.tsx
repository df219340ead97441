import type { Failure, StaleOrigin } from "../api/types";
import { labelOf } from "../lib/names";
import { toEntity } from "../state/navigation";
import { Link } from "./Link";
import { Name } from "./Name";
import { Paged } from "./Paged";
import { ProcessCard } from "./ProcessCard";

/** A task whose last run failed, with what it should have written and who owns that. */
export function FailureCard({ failure: { process, outputs } }: { failure: Failure }) {
  return (
    <ProcessCard process={process}>
      {outputs.map((output) => (
        <Link key={output.id} className="item" to={toEntity(output)}>
          <span className="muted small">Should write</span>
          <Name {...labelOf(output)} />
          {output.owner && <span className="muted small">owned by {output.owner}</span>}
        </Link>
      ))}
    </ProcessCard>
  );
}

/** The failures further upstream come first: a task that ran well on old data is not the cause. */
export function FailedTasks({ origin: { writers, failed_upstream } }: { origin: StaleOrigin }) {
  return (
    <>
      {failed_upstream.length > 0 && <h3 className="heading">Failed upstream</h3>}
      <Paged items={failed_upstream} size={5}>
        {(failure) => <FailureCard key={failure.process.key} failure={failure} />}
      </Paged>
      {writers.length > 0 && <h3 className="heading">Should write it</h3>}
      <Paged items={writers} size={5}>
        {(writer) => <ProcessCard key={writer.key} process={writer} />}
      </Paged>
    </>
  );
}

import { CircleCheck, Clock } from "lucide-react";
import { useState } from "react";
import { useCauses } from "../api/queries";
import { number } from "../lib/format";
import { Button } from "../components/Button";
import { FailureCard } from "../components/Failure";
import { EmptyState, Loaded } from "../components/Feedback";
import { Paged } from "../components/Paged";
import { Section } from "../components/Section";
import { CauseGroup } from "./CauseGroup";
import { Statistic, Page } from "./Page";

const CAUSES_AT_ONCE = 20;

const FIGURES = [
  ["stale", "stale", "Stale"],
  ["built_from_stale", "pending", "Built from stale data"],
  ["fresh", "fresh", "Fresh"],
  ["unknown", "unknown", "No SLA, or never written"],
] as const;

export function FreshnessPage() {
  const [limit, setLimit] = useState(CAUSES_AT_ONCE);
  return (
    <Page
      title="Freshness"
      lead="Late datasets, grouped under their cause: the furthest stale dataset upstream."
    >
      <Loaded query={useCauses(limit)}>
        {({ counts, groups, total, is_lower_bound, never_written }) => (
          <>
            <div className="grid narrow">
              {FIGURES.map(([name, state, title]) => (
                <div key={name} className="card statistic">
                  <Statistic state={state} count={counts[name]}>
                    {title}
                  </Statistic>
                </div>
              ))}
            </div>
            {counts.stale + counts.fresh === 0 ? (
              <EmptyState icon={Clock} tone="muted" title="No dataset's freshness is known">
                <p className="muted">
                  That takes an SLA, which is set in the catalog or on an asset, and a recorded run that wrote
                  the dataset.
                </p>
              </EmptyState>
            ) : (
              total === 0 &&
              never_written.length === 0 && (
                <EmptyState icon={CircleCheck} tone="good" title="Nothing is stale">
                  <p className="muted">Only a dataset that has an SLA can be.</p>
                </EmptyState>
              )
            )}
            {groups.map((group) => (
              <CauseGroup key={group.origin.key} group={group} isLowerBound={is_lower_bound} />
            ))}
            {total > groups.length && (
              <Button onClick={() => setLimit(limit + CAUSES_AT_ONCE)}>
                Show more causes ({number(total - groups.length)} left)
              </Button>
            )}
            {never_written.length > 0 && (
              <Section title="Never written, and the task has failed" count={never_written.length}>
                <Paged items={never_written} size={10}>
                  {(failure) => <FailureCard key={failure.process.key} failure={failure} />}
                </Paged>
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

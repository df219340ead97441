import { useSummary } from "../api/queries";
import { FreshnessBadge } from "../components/Badges";
import { Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { EntityName } from "../components/Name";
import { Section } from "../components/Section";
import { nameInAddress, toPivot } from "../state/navigation";
import { FirstSteps } from "./FirstSteps";
import { Statistic, Page } from "./Page";
import { ProblemList } from "./ProblemsPage";

export function StartPage() {
  return (
    <Loaded query={useSummary()}>
      {({ datasets, stale, problems, starts }) =>
        !datasets && !starts.length ? (
          problems ? (
            <Page
              title="No lineage could be read"
              lead="Something was built or sent, but these problems kept all of it out."
            >
              <ProblemList />
            </Page>
          ) : (
            <FirstSteps />
          )
        ) : (
          <Page
            title="Explore your lineage"
            lead="Press / to search for a dataset, a column, a task or a person, or start from a dataset below."
          >
            <div className="grid">
              {stale !== null && (
                <Link className="card statistic" to={{ page: "catalog" }}>
                  <Statistic count={datasets}>Datasets</Statistic>
                </Link>
              )}
              {stale !== null && (
                <Link className="card statistic" to={{ page: "freshness" }}>
                  <Statistic count={stale} state={stale ? "stale" : "complete"}>
                    Stale
                  </Statistic>
                </Link>
              )}
              {problems !== null && (
                <Link className="card statistic" to={{ page: "problems" }}>
                  <Statistic count={problems} state={problems ? "unknown" : "complete"}>
                    Problems
                  </Statistic>
                </Link>
              )}
            </div>
            <Section title="Most connected">
              <div className="grid">
                {starts.map(({ entity, freshness }) => (
                  <Link key={entity.id} className="card start" to={toPivot(nameInAddress(entity))}>
                    <EntityName entity={entity} />
                    {freshness && <FreshnessBadge age={freshness} />}
                  </Link>
                ))}
              </div>
            </Section>
          </Page>
        )
      }
    </Loaded>
  );
}

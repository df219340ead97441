import { useSuggestions, useSummary } from "../api/queries";
import type { Summary } from "../api/types";
import { FreshnessBadge } from "../components/Badges";
import { Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { EntityName } from "../components/Name";
import { Section } from "../components/Section";
import { titlesOf } from "../lib/titles";
import { toDag, toEntity, toPage } from "../state/navigation";
import { FirstSteps } from "./FirstSteps";
import { Statistic, Page } from "./Page";
import { ProblemList } from "./ProblemsPage";

const MOST_SUGGESTED = 30;

export function StartPage() {
  return <Loaded query={useSummary()}>{(summary) => <Start {...summary} />}</Loaded>;
}

function Start({ datasets, stale, problems, starts }: Summary) {
  if (!datasets && !starts.length) return problems ? <NothingRead /> : <FirstSteps />;
  return (
    <Page
      title="Explore your lineage"
      lead="Press / to search for a dataset, a column, a task or a person, or start from one below."
    >
      <div className="grid">
        {stale !== null && <Count page="catalog" title="Datasets" count={datasets} />}
        {stale !== null && <Count page="freshness" title="Stale" count={stale} state="stale" />}
        {problems !== null && <Count page="problems" title="Problems" count={problems} state="unknown" />}
      </div>
      <Section title="Most connected">
        <div className="grid">
          {starts.map(({ entity, freshness }) => (
            <Link key={entity.id} className="card start" to={toEntity(entity)}>
              <EntityName entity={entity} />
              <FreshnessBadge age={freshness} />
            </Link>
          ))}
        </div>
      </Section>
      <Containers subtype="dag" title="DAGs" />
      <Containers subtype="schema" title="Schemas" />
    </Page>
  );
}

function NothingRead() {
  return (
    <Page
      title="No lineage could be read"
      lead="Something was built or sent, but these problems kept all of it out."
    >
      <ProblemList />
    </Page>
  );
}

function Count({
  page,
  title,
  count,
  state,
}: {
  page: string;
  title: string;
  count: number;
  state?: string;
}) {
  return (
    <Link className="card statistic" to={toPage(page)}>
      <Statistic count={count} state={count ? state : undefined}>
        {title}
      </Statistic>
    </Link>
  );
}

/** For someone who does not know yet what to search for. */
function Containers({ subtype, title }: { subtype: string; title: string }) {
  const entities = useSuggestions({ subtype }).data?.map((each) => each.entity) ?? [];
  if (!entities.length) return null;
  const titles = titlesOf(entities, 48);
  return (
    <Section title={title}>
      <div className="row wrapping">
        {entities.map((entity) => (
          <Link
            key={entity.id}
            className="button"
            to={entity.subtype === "dag" ? toDag(entity.name) : toEntity(entity)}
          >
            {titles.get(entity.id)}
          </Link>
        ))}
        {entities.length >= MOST_SUGGESTED && <span className="muted">The search finds any others.</span>}
      </div>
    </Section>
  );
}

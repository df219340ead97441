import { CircleCheck } from "lucide-react";
import { useCoverage, useSummary } from "../api/queries";
import type { Coverage } from "../api/types";
import { label, number, plural } from "../lib/format";
import { Badge } from "../components/Badges";
import { EmptyState, Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { Name } from "../components/Name";
import { Paged } from "../components/Paged";
import { Prose } from "../components/Prose";
import { toPage } from "../state/navigation";
import { Statistic, Page } from "./Page";

const SHARES = { tasks: "Tasks", files: "Files", columns: "Columns made from others" } as const;

export function CoveragePage() {
  const listed = useSummary().data?.problems;
  return (
    <Page title="Coverage" lead="How much is fully traced, and the remedies that would add most.">
      <Loaded query={useCoverage()}>
        {(coverage) => (
          <>
            <div className="grid narrow">
              {Object.entries(SHARES).map(([name, title]) => (
                <Share key={name} title={title} {...coverage[name as keyof typeof SHARES]} />
              ))}
              <div className="card statistic">
                <Statistic count={coverage.problems}>Gaps to settle</Statistic>
                {listed != null && listed !== coverage.problems && (
                  <span className="muted small">{number(listed)} of them are on the Problems page</span>
                )}
                {coverage.dismissed > 0 && (
                  <span className="muted small">{number(coverage.dismissed)} more are dismissed</span>
                )}
              </div>
            </div>
            {coverage.remedies.length === 0 && (
              <EmptyState icon={CircleCheck} tone="muted" title="There is no remedy to suggest" />
            )}
            <Paged items={coverage.remedies} size={10}>
              {(remedy, at) => <RemedyCard key={at} rank={at + 1} remedy={remedy} />}
            </Paged>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Share({ title, traced, total }: { title: string; traced: number; total: number }) {
  if (!total) return null;
  return (
    <div className="card statistic">
      <span className="muted">{title}</span>
      <b>{Math.floor((100 * traced) / total)}%</b>
      <progress value={traced} max={total} aria-label={title} />
      <span className="muted small">
        {number(traced)} of {number(total)} fully traced
      </span>
    </div>
  );
}

function RemedyCard({ rank, remedy }: { rank: number; remedy: Coverage["remedies"][number] }) {
  const { code, action, problems, processes, causes } = remedy;
  return (
    <article className="card">
      <h2 className="wrap">
        {rank}. <Prose text={action} />
      </h2>
      <p className="row wrapping muted">
        <Badge tone="warn">{label(code)}</Badge>
        Settles {plural(problems, "problem")}
        {processes > 0 && `, and leaves ${plural(processes, "process", "processes")} with none`}.
      </p>
      <div>
        <Paged items={causes} size={4}>
          {({ subject, problems, example }) => (
            <Link key={subject} className="item" to={{ ...toPage("problems"), q: subject }}>
              <Name name={subject} place={example} />
              <span className="muted small">{plural(problems, "problem")}</span>
            </Link>
          )}
        </Paged>
      </div>
    </article>
  );
}

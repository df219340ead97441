import { CircleCheck, Inbox } from "lucide-react";
import { useProblems, useSummary } from "../api/queries";
import type { Problem } from "../api/types";
import { label } from "../lib/format";
import { nameOfKey } from "../lib/names";
import { Badge } from "../components/Badges";
import { Choices } from "../components/Choices";
import { EmptyState, Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { Paged } from "../components/Paged";
import { Facts } from "../components/Section";
import { useParameter } from "../state/address";
import { toPivot } from "../state/navigation";
import { Page } from "./Page";

export function ProblemsPage() {
  return (
    <Page title="Problems" lead="The places where edges may be missing, and what would bring them back.">
      <ProblemList />
    </Page>
  );
}

export function ProblemList() {
  const code = useParameter("code");
  const isEmpty = useSummary().data?.starts.length === 0;
  return (
    <Loaded query={useProblems({ code })}>
      {({ problems, counts, total }) =>
        Object.keys(counts).length ? (
          <>
            <Choices
              name="code"
              counts={Object.entries(counts).map(([each, count]) => [each, label(each), count])}
            />
            <div className="stack">
              <Paged key={code} items={problems} total={total}>
                {(problem, at) => <ProblemCard key={at} problem={problem} />}
              </Paged>
            </div>
          </>
        ) : isEmpty ? (
          <EmptyState icon={Inbox} tone="muted" title="Nothing has been read yet" />
        ) : (
          <EmptyState icon={CircleCheck} tone="good" title="No problems">
            <p className="muted">Every statement and event was understood.</p>
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function ProblemCard({ problem }: { problem: Problem }) {
  const { code, message, remedy, file, line, process, datasets, absent, columns, namespaces } = problem;
  const affected = datasets.map((key) =>
    absent.includes(key) ? (
      <span key={key} title={key}>
        {nameOfKey(key)} <span className="muted">(not in the graph)</span>
      </span>
    ) : (
      <Link key={key} className="link" title={key} to={toPivot(key)}>
        {nameOfKey(key)}
      </Link>
    ),
  );
  return (
    <article className="card problem">
      <div className="row">
        <Badge tone="warn">{label(code)}</Badge>
        <code className="muted wrap">{[file ?? process, line].filter(Boolean).join(":")}</code>
      </div>
      <p className="wrap">{message}</p>
      <Facts
        of={{
          Remedy: remedy,
          "Bears on": affected.length > 0 && <div className="row wrapping">{affected}</div>,
          Columns: columns.join(", "),
          "Any table of": namespaces.join(", "),
        }}
      />
    </article>
  );
}

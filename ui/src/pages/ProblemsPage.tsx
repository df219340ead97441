import { CircleCheck, Inbox, SearchX } from "lucide-react";
import { useProblems, useSummary } from "../api/queries";
import type { Problem } from "../api/types";
import { label } from "../lib/format";
import { locationOf, nameOfKey } from "../lib/names";
import { useSettled } from "../lib/useSettled";
import { Badge } from "../components/Badges";
import { Choices } from "../components/Choices";
import { EmptyState, Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { Paged } from "../components/Paged";
import { Prose } from "../components/Prose";
import { SearchField } from "../components/SearchField";
import { Facts } from "../components/Section";
import { go, useParameter } from "../state/address";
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
  const [code, text = ""] = [useParameter("code"), useParameter("q")];
  const isEmpty = useSummary().data?.starts.length === 0;
  return (
    <Loaded query={useProblems({ code, q: useSettled(text) })}>
      {({ problems, counts, total }) =>
        text || Object.keys(counts).length ? (
          <>
            <div className="list-tools">
              <SearchField
                placeholder="Search messages, files and tables"
                value={text}
                onText={(q) => go({ q }, "replace")}
              />
            </div>
            <Choices
              name="code"
              counts={Object.entries(counts).map(([each, count]) => [each, label(each), count])}
            />
            {total === 0 && <EmptyState icon={SearchX} tone="muted" title="No problem fits" />}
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
  const { code, message, remedy, datasets, absent, columns, namespaces } = problem;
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
        <code className="muted wrap">{locationOf(problem)}</code>
      </div>
      <p className="wrap">
        <Prose text={message} />
      </p>
      <Facts
        of={{
          Remedy: <Prose text={remedy} />,
          "Bears on": affected.length > 0 && <div className="row wrapping spaced">{affected}</div>,
          Columns: columns.join(", "),
          "Any table of": namespaces.join(", "),
        }}
      />
    </article>
  );
}

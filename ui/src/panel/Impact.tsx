import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck, Download } from "lucide-react";
import { impactOf } from "../api/queries";
import type { Affected } from "../api/types";
import { download } from "../lib/download";
import { listed, number, plural } from "../lib/format";
import { labelOfKey, locationOf, nameOfKey } from "../lib/names";
import { Badge, StateBadge, SubtypeTile, TagBadges } from "../components/Badges";
import { Button } from "../components/Button";
import { EmptyState, Loaded, Notice } from "../components/Feedback";
import { Link } from "../components/Link";
import { KeyName } from "../components/Name";
import { Paged } from "../components/Paged";
import { Facts, Section } from "../components/Section";
import { useParameter } from "../state/address";
import { toPivot } from "../state/navigation";
import { BlindSpots } from "../components/BlindSpots";
import { impactCsv } from "./impactCsv";

const [MOST_LISTED, MOST_DOWNLOADED] = [200, 100_000];

/** All that is downstream of a dataset or a column, the riskiest first. */
export function Impact({ of: key, column }: { of: string; column?: string }) {
  const asked = { key, column, version: useParameter("version") };
  const query = useQuery(impactOf({ ...asked, limit: MOST_LISTED }));
  const csv = useMutation({
    mutationFn: impactOf({ ...asked, limit: MOST_DOWNLOADED }).queryFn,
    onSuccess: (all) => download(`impact-${nameOfKey(key, column)}.csv`, impactCsv(all)),
  });
  return (
    <Loaded query={query}>
      {(impact) => (
        <>
          {impact.total > 0 && (
            <div className="stack">
              <div className="row">
                <b className="grow">A change would reach {plural(impact.total, "dataset")}</b>
                <Button
                  icon={Download}
                  title="Download as CSV"
                  disabled={csv.isPending}
                  onClick={() => csv.mutate()}
                >
                  CSV
                </Button>
              </div>
              {csv.error && <Notice tone="bad">{csv.error.message}</Notice>}
              <Facts
                of={{
                  Owners: listed(impact.owners),
                  Dashboards: listed(impact.dashboards.map((each) => labelOfKey(each).name)),
                }}
              />
            </div>
          )}
          <BlindSpots warning="More may be affected" gaps={impact.gaps} />
          {impact.total === 0 ? (
            <EmptyState icon={CircleCheck} tone="muted" title="Nothing known reads it" />
          ) : (
            <Section title="Riskiest first">
              <Paged items={impact.affected}>
                {(each) => <AffectedCard key={each.key} affected={each} />}
              </Paged>
              {impact.truncated && <p className="item muted">The CSV file has all {number(impact.total)}.</p>}
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function AffectedCard({
  affected: { key, subtype, certainty, columns, whole, owner, tags, depth = 0, dropped, path = [] },
}: {
  affected: Affected;
}) {
  const reached = [columns.length && listed(columns), whole && "its rows"].filter(Boolean).join("; ");
  return (
    <div className="card">
      <Link className="row" to={toPivot(key)}>
        <SubtypeTile subtype={subtype} />
        <KeyName of={key} />
        {certainty === "possible" && <Badge tone="warn">Possibly</Badge>}
        {certainty === "expired" && <StateBadge state="expired" />}
        {dropped && <Badge>Dropped</Badge>}
        <TagBadges tags={tags.slice(0, 1)} />
      </Link>
      <Facts of={{ Affects: reached, Owner: owner }} />
      <details className="small">
        <summary className="muted">
          Path of {plural(depth, "step")}
          {depth > path.length && `, the last ${path.length}`}
        </summary>
        <ol className="stack">
          {path.map((hop, at) => (
            <li key={at} className="wrap">
              {nameOfKey(hop.target, hop.target_column)} <span className="muted">{locationOf(hop)}</span>
              {hop.sql && <pre className="code">{hop.sql}</pre>}
            </li>
          ))}
        </ol>
      </details>
    </div>
  );
}

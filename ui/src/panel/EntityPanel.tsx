import { Crosshair, Waypoints } from "lucide-react";
import { useCan, useDetails } from "../api/queries";
import type { DiagramNode, Details, Diagram, StaleOrigin } from "../api/types";
import { exactly, label, number } from "../lib/format";
import { datasetKey, labelOf } from "../lib/names";
import { ago, moment } from "../lib/time";
import { FreshnessBadge, StateBadge, SubtypeTile, TagBadges } from "../components/Badges";
import { Button } from "../components/Button";
import { EditRecord } from "../components/EditRecord";
import { FailedTasks } from "../components/Failure";
import { Loaded, Notice } from "../components/Feedback";
import { Link } from "../components/Link";
import { Breakable } from "../components/Name";
import { Paged } from "../components/Paged";
import { ProcessCard } from "../components/ProcessCard";
import { Facts, Section } from "../components/Section";
import { useResettingGo } from "../shell/ConfirmReset";
import { isTab } from "../state/airflow";
import { nameInAddress, toDag, toPivot } from "../state/navigation";
import { PanelFrame } from "./PanelFrame";
import { BlindSpotsAround } from "../components/BlindSpots";
import { Impact } from "./Impact";
import { Neighbours } from "./Neighbours";
import { PathsTo } from "./PathsTo";
import { Tests } from "./Tests";

export function EntityPanel({ node, diagram }: { node: DiagramNode; diagram: Diagram }) {
  const { entity } = node;
  const key = datasetKey(entity);
  const details = useDetails(entity.id, diagram.layer);
  const can = useCan();
  const resetTo = useResettingGo();
  const isGone = node.change === "removed";
  return (
    <PanelFrame
      tile={<SubtypeTile subtype={entity.subtype} />}
      title={labelOf(entity).name}
      subtitle={[label(entity.subtype), labelOf(entity).place].filter(Boolean).join(" · ")}
      impact={
        key && details.data?.in_graph !== false && !isGone && can("catalog.read") && <Impact of={key} />
      }
    >
      <div className="stack">
        <div className="row wrapping">
          {entity.status !== "imported" && <StateBadge state={entity.status} />}
          <FreshnessBadge age={node.freshness} />
          {node.change && <StateBadge state={node.change} />}
          <TagBadges tags={entity.tags ?? []} />
        </div>
        {entity.description && <p className="wrap">{entity.description}</p>}
        <div className="row wrapping">
          <Button icon={Crosshair} onClick={() => resetTo(toPivot(nameInAddress(entity)))}>
            Make pivot
          </Button>
          {entity.subtype === "dag" && !isTab && (
            <Button icon={Waypoints} onClick={() => resetTo(toDag(entity.name))}>
              Show its datasets
            </Button>
          )}
          {key && !isGone && <PathsTo from={key} />}
          {key && !isGone && <EditRecord of={key}>Edit</EditRecord>}
        </div>
      </div>
      <Loaded query={details}>
        {(found) => (
          <>
            {key && found.in_graph && <BlindSpotsAround of={key} />}
            <Causes causes={found.causes} own={key} />
            <EntityFacts node={node} details={found} />
            <Tests tests={found.tests} />
            <Neighbours node={node} diagram={diagram} sides={found.sides} />
            {found.processes.length > 0 && (
              <Section title={datasetKey(entity) ? "Written by" : "Process"}>
                <Paged items={found.processes} size={10} total={found.process_count}>
                  {(process) => <ProcessCard key={process.key} process={process} />}
                </Paged>
              </Section>
            )}
          </>
        )}
      </Loaded>
    </PanelFrame>
  );
}

/** Leads to the first stale dataset upstream, and to the task that has failed. */
function Causes({ causes, own }: { causes: StaleOrigin[]; own?: string }) {
  return (
    <Paged items={causes} size={3}>
      {(origin) =>
        (origin.key !== own || origin.failed_upstream.length > 0) && (
          <section key={origin.key} className="stack" aria-label="Why it is late">
            {origin.key !== own && (
              <Notice tone="warn">
                It rests on stale data, which starts at{" "}
                <Link className="link" to={toPivot(origin.key)}>
                  {origin.key}
                </Link>
                {origin.owner && `, owned by ${origin.owner}`}.
              </Notice>
            )}
            <FailedTasks origin={origin.key === own ? { ...origin, writers: [] } : origin} />
          </section>
        )
      }
    </Paged>
  );
}

function EntityFacts({
  node: { entity, freshness },
  details: { last_write: write },
}: {
  node: DiagramNode;
  details: Details;
}) {
  const { owner, unit, attributes } = entity;
  const sla = freshness?.sla_seconds;
  return (
    <Facts
      of={{
        Key: datasetKey(entity) && (
          <code>
            <Breakable text={entity.key ?? ""} />
          </code>
        ),
        Owner: owner,
        SLA: sla != null && exactly(sla),
        "Last write": write && (
          <span title={moment(write.time)}>
            {ago(write.time)}
            {write.sample && " (sample data)"}
          </span>
        ),
        Rows: write?.rows != null && number(write.rows),
        Partition: write?.partition,
        ...Object.fromEntries(
          Object.entries({ unit, ...attributes }).map(([name, value]) => [label(name), value]),
        ),
      }}
    />
  );
}

import { ArrowDown, Crosshair, Spline } from "lucide-react";
import { useDetails } from "../api/queries";
import type { DiagramEdge, Entity, RunDetails } from "../api/types";
import { useControls } from "../graph/controls";
import { isIntended, type LinkEnds } from "../graph/edges/drawnEdges";
import { label } from "../lib/format";
import { datasetKey, labelOf } from "../lib/names";
import { Badge, StateBadge, SubtypeTile } from "../components/Badges";
import { Button } from "../components/Button";
import { Link } from "../components/Link";
import { EntityName, KeyName } from "../components/Name";
import { ProcessCard } from "../components/ProcessCard";
import { Section } from "../components/Section";
import { useResettingGo } from "../shell/ConfirmReset";
import { go, useAddress } from "../state/address";
import { airflowPlaceOf } from "../state/airflow";
import { toColumn, toPivot, toRelationship } from "../state/navigation";
import { Evidence } from "./Evidence";
import { PanelFrame } from "./PanelFrame";
import { ROLE_MEANINGS } from "./roles";
import { Tries } from "./RunPanel";

const TILE = (
  <span className="tile tone-accent">
    <Spline />
  </span>
);

/** A relationship between two entities. */
export function RelationshipPanel({
  edge,
  source,
  target,
}: {
  edge: DiagramEdge;
  source: Entity;
  target: Entity;
}) {
  const resetTo = useResettingGo();
  const { centre } = useControls();
  const place = airflowPlaceOf(useAddress());
  const states = (run: RunDetails) =>
    [source.key, target.key].includes(run.process) ||
    [...run.edges, ...run.intended_edges].some(
      (edge) => edge.source === source.key && edge.target === target.key,
    );
  const end = (entity: Entity) => {
    const step = () => {
      go({ select: entity.id });
      centre(entity.id);
    };
    return (
      <button className="item" aria-label={`Step to ${labelOf(entity).name}`} onClick={step}>
        <EntityName entity={entity} />
      </button>
    );
  };
  return (
    <PanelFrame
      tile={TILE}
      title={`${labelOf(source).name} → ${labelOf(target).name}`}
      subtitle={`Relationship · ${label(edge.subtype)}`}
    >
      <div className="stack">
        <div className="ends">
          {end(source)}
          <ArrowDown />
          {end(target)}
        </div>
        {edge.description && <p className="wrap">{edge.description}</p>}
        <div className="row wrapping">
          <Button icon={Crosshair} onClick={() => resetTo(toRelationship(source, edge.subtype, target))}>
            Make pivot
          </Button>
          {isIntended(edge) ? <Badge tone="warn">Intended</Badge> : <StateBadge state={edge.status} />}
          {edge.subtype === "usage" && <Badge tone="violet">Only shapes its rows</Badge>}
          {edge.change && <StateBadge state={edge.change} />}
        </div>
      </div>
      {edge.of_run && place && (
        <Section title="Stated by">
          <Tries place={place} only={states} />
        </Section>
      )}
      {!edge.of_run && ["lineage", "usage"].includes(edge.subtype) && source.key && target.key && (
        <Evidence edge={{ source: source.key, key: target.key }} isRemoved={edge.change === "removed"} />
      )}
      {edge.flow &&
        [source, target]
          .filter((entity) => !datasetKey(entity))
          .map((entity) => <Processes key={entity.id} of={entity} />)}
    </PanelFrame>
  );
}

function Processes({ of }: { of: Entity }) {
  return useDetails(of.id, null).data?.processes.map((process) => (
    <ProcessCard key={process.key} process={process} />
  ));
}

/** One edge on a column's path. */
export function ColumnEdgePanel({ link }: { link: LinkEnds }) {
  const { source, source_column, target, target_column, role } = link;
  const end = (key: string, column: string | null) => (
    <Link className="item" to={column ? toColumn(key, column) : toPivot(key)}>
      <SubtypeTile subtype={column ? "column" : "table"} />
      <KeyName of={key} column={column} />
    </Link>
  );
  return (
    <PanelFrame tile={TILE} title={label(role)} subtitle={ROLE_MEANINGS[role]}>
      <div className="ends">
        {end(source, source_column)}
        <ArrowDown />
        {end(target, target_column)}
      </div>
      <Evidence edge={{ source, source_column, key: target, column: target_column, role }} />
    </PanelFrame>
  );
}

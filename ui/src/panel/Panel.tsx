import type { Diagram } from "../api/types";
import { linkOfId } from "../graph/edges/drawnEdges";
import { useAddress } from "../state/address";
import { airflowPlaceOf } from "../state/airflow";
import { OVERVIEW } from "../state/navigation";
import { ChangesPanel } from "./ChangesPanel";
import { ColumnPanel } from "./ColumnPanel";
import { RelationshipPanel, ColumnEdgePanel } from "./EdgePanel";
import { EntityPanel } from "./EntityPanel";
import { RunPanel } from "./RunPanel";

/** Describes what is selected. With no selection: the held column, the pivot relationship, a diff or a run. */
export function Panel({ diagram }: { diagram: Diagram }) {
  const address = useAddress();
  const selected = address.get("select");
  const { nodes, edges, path } = diagram;

  const node = nodes.find((each) => each.entity.id === selected);
  if (node) return <EntityPanel key={node.id} node={node} diagram={diagram} />;

  const edge = edges.find((each) => (selected ? each.id === selected : each.pivot && !path));
  const [source, target] = [edge?.source, edge?.target].map(
    (id) => nodes.find((each) => each.id === id)?.entity,
  );
  if (edge && source && target)
    return <RelationshipPanel key={edge.id} edge={edge} source={source} target={target} />;

  const link = path && selected?.startsWith("[") && linkOfId(selected);
  if (link) return <ColumnEdgePanel key={selected} link={link} />;

  if (selected && selected !== OVERVIEW) return null;
  if (path && !selected)
    return <ColumnPanel key={`${path.key} ${path.column}`} path={path} diagram={diagram} />;
  const [compared, place] = [address.get("compare"), airflowPlaceOf(address)];
  if (compared) return <ChangesPanel from={compared} />;
  return place?.run ? <RunPanel place={place} /> : null;
}

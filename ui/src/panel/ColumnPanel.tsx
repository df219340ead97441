import { ChevronRight } from "lucide-react";
import { useCan, useColumnNeighbours } from "../api/queries";
import type { ColumnPath, ColumnUse, PathLink, Diagram } from "../api/types";
import { linkId } from "../graph/edges/drawnEdges";
import { label, listed, number } from "../lib/format";
import { groupBy } from "../lib/groupBy";
import { datasetKey, nameOfKey } from "../lib/names";
import { moment } from "../lib/time";
import { SubtypeTile } from "../components/Badges";
import { Loaded } from "../components/Feedback";
import { Link } from "../components/Link";
import { KeyName } from "../components/Name";
import { Paged } from "../components/Paged";
import { Facts, Section } from "../components/Section";
import { toColumn } from "../state/navigation";
import { ColumnTags } from "./ColumnTags";
import { Evidence } from "./Evidence";
import { PanelFrame } from "./PanelFrame";
import { BlindSpotsAround } from "../components/BlindSpots";
import { Impact } from "./Impact";
import { ROLE_MEANINGS } from "./roles";

export function ColumnPanel({ path: { key, column }, diagram }: { path: ColumnPath; diagram: Diagram }) {
  const row = diagram.nodes
    .find((node) => datasetKey(node.entity) === key)
    ?.columns.find((each) => each.name === column);
  return (
    <PanelFrame
      tile={<SubtypeTile subtype="column" />}
      title={column}
      subtitle={[`Column of ${nameOfKey(key)}`, row?.type?.toLowerCase()].filter(Boolean).join(" · ")}
      impact={useCan()("catalog.read") && <Impact of={key} column={column} />}
    >
      {row?.description && <p className="wrap">{row.description}</p>}
      <ColumnTags of={key} column={column} />
      <BlindSpotsAround of={key} column={column} />
      <Loaded query={useColumnNeighbours({ key, column })}>
        {({ links, use }) => {
          const upstream = links.filter((link) => link.direction === "upstream");
          const downstream = links.filter((link) => link.direction === "downstream");
          const sources = upstream.filter((link) => link.target_column);
          const shapers = upstream.filter((link) => !link.target_column);
          return (
            <>
              {use && <LoggedUse {...use} />}
              <LinkedColumns title="Comes from" links={sources} root={column} />
              {sources.length > 0 && <Evidence title="How it is made" edge={{ key, column }} />}
              <LinkedColumns title="Feeds" links={downstream} root={column} />
              <LinkedColumns title="Its rows are shaped by" links={shapers} root={column} />
              {!links.length && <p className="muted">No known edge reaches this column or leaves it.</p>}
            </>
          );
        }}
      </Loaded>
    </PanelFrame>
  );
}

function LoggedUse({ queries, last_use, users }: ColumnUse) {
  const counted = Object.entries(users).map(([user, count]) => `${user} (${number(count)})`);
  return (
    <Facts
      of={{
        "Logged queries": number(queries),
        "Last read": last_use && moment(last_use),
        By: listed(counted, 5),
      }}
    />
  );
}

const farEndOf = (link: PathLink) =>
  link.direction === "upstream"
    ? { key: link.source, column: link.source_column }
    : { key: link.target, column: link.target_column };

/** Each column once, with all its roles. Those that carry values come first. */
function LinkedColumns({ title, links, root }: { title: string; links: PathLink[]; root: string }) {
  const ordered = links.toSorted((one, other) => Number(other.value) - Number(one.value));
  const groups = [...groupBy(ordered, (link) => JSON.stringify(farEndOf(link))).values()];
  if (!groups.length) return null;
  return (
    <Section title={title} count={groups.length}>
      <Paged items={groups} size={8}>
        {(group, at) => <LinkedColumn key={at} links={group} root={root} />}
      </Paged>
    </Section>
  );
}

function LinkedColumn({ links, root }: { links: PathLink[]; root: string }) {
  const [first] = links;
  if (!first) return null;
  const far = farEndOf(first);
  const column = far.column === "*" ? root : far.column;
  return (
    <div className="item neighbour">
      <Link className="row grow" to={column ? toColumn(far.key, column) : { select: linkId(first) }}>
        <KeyName of={far.key} column={column} />
      </Link>
      <div className="roles">
        {links.map((link) => (
          <Link
            key={linkId(link)}
            className="row why"
            to={{ select: linkId(link) }}
            title={ROLE_MEANINGS[link.role]}
          >
            {label(link.role).toLowerCase()}
            <ChevronRight />
          </Link>
        ))}
      </div>
    </div>
  );
}

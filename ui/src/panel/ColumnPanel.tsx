import { ChevronRight } from "lucide-react";
import { useCan, useColumnNeighbours } from "../api/queries";
import type { ColumnPath, PathLink, Diagram } from "../api/types";
import { linkId } from "../graph/edges/drawnEdges";
import { label, number } from "../lib/format";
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
          const sources = upstream.filter((link) => link.target_column);
          const steps = (title: string, shown: PathLink[]) => (
            <Steps title={title} links={shown} root={column} />
          );
          return (
            <>
              {use && (
                <Facts
                  of={{
                    "Logged queries": number(use.queries),
                    "Last read": use.last_use && moment(use.last_use),
                    By: Object.entries(use.users)
                      .slice(0, 5)
                      .map(([user, count]) => `${user} (${number(count)})`)
                      .join(", "),
                  }}
                />
              )}
              {steps("Comes from", sources)}
              {sources.length > 0 && <Evidence title="How it is made" edge={{ key, column }} />}
              {steps(
                "Feeds",
                links.filter((link) => link.direction === "downstream"),
              )}
              {steps(
                "Its rows are shaped by",
                upstream.filter((link) => !link.target_column),
              )}
              {!links.length && <p className="muted">No known edge reaches this column or leaves it.</p>}
            </>
          );
        }}
      </Loaded>
    </PanelFrame>
  );
}

function Steps({ title, links, root }: { title: string; links: PathLink[]; root: string }) {
  if (!links.length) return null;
  return (
    <Section title={title} count={links.length}>
      <Paged items={links} size={8}>
        {(link) => {
          const [key, far] =
            link.direction === "upstream"
              ? [link.source, link.source_column]
              : [link.target, link.target_column];
          const [column, why] = [far === "*" ? root : far, { select: linkId(link) }];
          return (
            <div key={linkId(link)} className="item neighbour">
              <Link className="row grow" to={column ? toColumn(key, column) : why}>
                <KeyName of={key} column={column} />
              </Link>
              <Link className="row why" to={why} title={ROLE_MEANINGS[link.role]}>
                {label(link.role).toLowerCase()}
                <ChevronRight />
              </Link>
            </div>
          );
        }}
      </Paged>
    </Section>
  );
}

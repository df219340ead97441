import { ArrowDown, ArrowRight, Group } from "lucide-react";
import { useOverview } from "../../api/queries";
import { label } from "../../lib/format";
import { StateIcon, SubtypeTile } from "../../components/Badges";
import { Section } from "../../components/Section";

const EDGES = {
  "": "Lineage: data flows along it",
  usage: "Usage: a join or a filter reads it",
  "traced value": "Carries the chosen column's values",
  traced: "Bears on that column in another way",
  faint: "Across a dense graph: point at its node",
  inactive: "Expired, disabled, or intended by a run",
};

export function Legend({ layerName }: { layerName: string }) {
  const { layers, statuses } = useOverview();
  const layer = layers.find((each) => each.name === layerName);
  return (
    <div className="popover-body filters" tabIndex={0}>
      <Section title="Entities">
        <ul className="legend">
          {layer?.entities.map((subtype) => (
            <li key={subtype} className="row">
              <SubtypeTile subtype={subtype} />
              {label(subtype)}
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Relationships">
        <ul className="legend single">
          {layer?.relationships.map(({ subtype, flow, nests }) => (
            <li key={subtype} className="row">
              {flow ? <ArrowRight /> : nests ? <Group /> : <ArrowDown />}
              <span className="grow">{label(subtype)}</span>
              <span className="muted small">
                {flow ? "left to right" : nests ? "nested" : "top to bottom"}
              </span>
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Edges">
        <ul className="legend single">
          {Object.entries(EDGES).map(([classes, meaning]) => (
            <li key={classes} className="row">
              <svg className={`sample edge ${classes}`} aria-hidden>
                <path className="stroke" d="M0 4h28" />
              </svg>
              {meaning}
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Statuses">
        <ul className="legend">
          {statuses.map((status) => (
            <li key={status} className="row">
              <StateIcon state={status} />
              {label(status)}
            </li>
          ))}
        </ul>
      </Section>
    </div>
  );
}

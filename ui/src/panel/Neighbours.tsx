import { ChevronRight } from "lucide-react";
import { Fragment } from "react";
import type { DiagramNode, Details, Entity, Diagram, SideName } from "../api/types";
import { useControls } from "../graph/controls";
import { FIRST_PAGE } from "../graph/nodes/SideButton";
import { label, number } from "../lib/format";
import { labelOf } from "../lib/names";
import { EntityName } from "../components/Name";
import { Paged } from "../components/Paged";
import { Section } from "../components/Section";
import { go } from "../state/address";
import { select } from "../state/navigation";

/** A node's neighbours. Choosing one steps to it, and draws it first if need be. */
export function Neighbours({
  node,
  diagram,
  sides,
}: {
  node: DiagramNode;
  diagram: Diagram;
  sides: Details["sides"];
}) {
  const controls = useControls();
  const stepTo = (entity: Entity, side: SideName, at: number) => {
    if (diagram.nodes.some((each) => each.entity.id === entity.id)) go({ select: entity.id });
    else {
      controls.open({ node: node.id, side, count: Math.max(at + 1, FIRST_PAGE) });
      select(entity.id);
    }
    controls.centre(entity.id);
  };
  return sides.map(({ side, total, hidden, first }) => (
    <Section key={side} title={label(side)} count={total}>
      <Paged items={first} size={6}>
        {({ entity, via, edge }, at) => (
          <Fragment key={edge}>
            <div className="item neighbour">
              <button
                className="row grow"
                aria-label={`Step to ${labelOf(entity).name}`}
                onClick={() => stepTo(entity, side, at)}
              >
                <EntityName entity={entity} />
              </button>
              {diagram.edges.some((each) => each.id === edge) ? (
                <button
                  className="row why"
                  title="Select the edge"
                  aria-label={`Why ${labelOf(entity).name}`}
                  onClick={() => go({ select: edge })}
                >
                  {label(via).toLowerCase()}
                  <ChevronRight />
                </button>
              ) : (
                <span className="why">{label(via).toLowerCase()}</span>
              )}
            </div>
            {at + 1 === first.length && total > first.length && (
              <p className="item muted small">
                Search the other {number(total - first.length)} on the graph.
              </p>
            )}
          </Fragment>
        )}
      </Paged>
      {hidden > 0 && (
        <p className="item muted small">{number(hidden)} more are hidden by filters or switches.</p>
      )}
    </Section>
  ));
}

import { useMemo, useState } from "react";
import type { Entity, Diagram } from "../../api/types";
import { holds } from "../../lib/format";
import { datasetKey, labelOf } from "../../lib/names";
import { EntityName } from "../../components/Name";
import { SearchField } from "../../components/SearchField";
import { useOptions } from "../../components/useOptions";
import { useControls } from "../controls";

const MOST_LISTED = 50;

export function FindInGraph({ diagram, close }: { diagram: Diagram; close: () => void }) {
  const { centre, highlight } = useControls();
  const [text, setText] = useState("");
  const entities = useMemo(() => {
    const all = [...new Map(diagram.nodes.map((node) => [node.entity.id, node.entity])).values()];
    const named = all.filter((entity) => holds(labelOf(entity).name, text));
    return [
      ...new Set([
        ...named,
        ...all.filter((entity) => holds(datasetKey(entity) ?? labelOf(entity).place, text)),
      ]),
    ].slice(0, MOST_LISTED);
  }, [diagram, text]);
  const options = useOptions(entities, (entity: Entity) => {
    highlight(entity.id);
    centre(entity.id);
    close();
  });
  return (
    <>
      <div className="popover-bar">
        <div className="grow">
          <SearchField
            autoFocus
            placeholder="Find among the nodes shown"
            aria-expanded
            onText={setText}
            {...options.field}
          />
        </div>
      </div>
      <div {...options.list}>
        {entities.map((entity, at) => (
          <div key={entity.id} {...options.option(entity, at)}>
            <EntityName entity={entity} />
          </div>
        ))}
        {!entities.length && <p className="item muted">No node that is shown has this name.</p>}
      </div>
    </>
  );
}

import { GitCompare } from "lucide-react";
import { useDiff } from "../api/queries";
import type { Diff } from "../api/types";
import { withChangesMarked } from "../lib/code";
import { label } from "../lib/format";
import { labelOfKey, locationOf, nameOfKey } from "../lib/names";
import { Badge, StateIcon } from "../components/Badges";
import { Code } from "../components/Code";
import { Loaded, Notice } from "../components/Feedback";
import { Link } from "../components/Link";
import { Name } from "../components/Name";
import { Paged } from "../components/Paged";
import { Section } from "../components/Section";
import { useParameter } from "../state/address";
import { NO_PIVOT, toPivot } from "../state/navigation";
import { PanelFrame } from "./PanelFrame";

interface Row {
  state: string;
  key: string;
  name: string;
  note: string;
}

/** All that differs between two versions, on the graph or off it. */
export function ChangesPanel({ from }: { from: string }) {
  const [version, pivot] = [useParameter("version"), useParameter("pivot")];
  return (
    <PanelFrame
      tile={
        <span className="tile tone-warn">
          <GitCompare />
        </span>
      }
      title="Changes"
      subtitle={`From version ${from} to ${version ? `version ${version}` : "the latest"}`}
    >
      {pivot && (
        <Link className="link" to={NO_PIVOT}>
          Draw every dataset that changed
        </Link>
      )}
      <Loaded query={useDiff(from)}>
        {(diff) => (
          <>
            {Object.values(diff.counts).every((count) => count === 0) && (
              <p className="muted">Nothing differs.</p>
            )}
            {diff.truncated && (
              <Notice>
                These lists are cut short. <code>headwater diff</code> gives them whole.
              </Notice>
            )}
            {diff.changed.length > 0 && (
              <Section title="Computed differently" count={diff.counts.changed}>
                <Paged
                  items={diff.changed.toSorted((one, other) => Number(other.unmasked) - Number(one.unmasked))}
                  size={6}
                  total={diff.counts.changed}
                >
                  {(change, at) => <LogicCard key={at} change={change} />}
                </Paged>
              </Section>
            )}
            {sectionsOf(diff).map(
              ({ title, rows, total }) =>
                rows.length > 0 && (
                  <Section key={title} title={title} count={total}>
                    <Paged items={rows} size={12} total={total}>
                      {({ state, key, name, note }, at) => (
                        <Link key={at} className="item" to={toPivot(key)}>
                          <StateIcon state={state} />
                          <Name name={name} place={note} />
                        </Link>
                      )}
                    </Paged>
                  </Section>
                ),
            )}
          </>
        )}
      </Loaded>
    </PanelFrame>
  );
}

function LogicCard({ change }: { change: Diff["changed"][number] }) {
  const { key, column, old_code, new_code, unmasked } = change;
  const [before, after] = withChangesMarked(old_code, new_code ?? old_code);
  const code = (state: string, pieces: typeof before) => (
    <div className={`logic ${state}`}>
      <StateIcon state={state} />
      <Code pieces={pieces} />
    </div>
  );
  return (
    <div className="card">
      <Link className="row" to={toPivot(key, column)}>
        <Name
          name={nameOfKey(key, column)}
          place={locationOf({ file: change.file, line: change.line }) || labelOfKey(key).place}
        />
        {unmasked && <Badge tone="bad">No longer masked</Badge>}
      </Link>
      {code("removed", before)}
      {new_code === null ? (
        <Notice tone="warn">Its code can no longer be read.</Notice>
      ) : (
        code("added", after)
      )}
    </div>
  );
}

function sectionsOf(diff: Diff): { title: string; rows: Row[]; total: number }[] {
  const count = (...lists: (keyof Diff)[]) => lists.reduce((sum, name) => sum + (diff.counts[name] ?? 0), 0);
  const datasets = (state: string, list: Diff["added_datasets"]) =>
    list.map(({ key }) => ({ state, key, name: nameOfKey(key), note: labelOfKey(key).place }));
  const columns = (state: string, list: Diff["added_columns"]) =>
    list.map(({ key, column, old_type, new_type }) => ({
      state,
      key,
      name: nameOfKey(key, column),
      note: [old_type, new_type].filter(Boolean).join(" → "),
    }));
  const edges = (state: string, list: Diff["added"]) =>
    list.map((edge) => ({
      state,
      key: edge.target,
      name: nameOfKey(edge.target, edge.target_column),
      note: `from ${nameOfKey(edge.source, edge.source_column)} · ${label(edge.role).toLowerCase()}`,
    }));
  return [
    {
      title: "Datasets",
      rows: [...datasets("removed", diff.removed_datasets), ...datasets("added", diff.added_datasets)],
      total: count("removed_datasets", "added_datasets"),
    },
    {
      title: "Columns",
      rows: [
        ...columns("removed", diff.removed_columns),
        ...columns("changed", diff.retyped_columns),
        ...columns("added", diff.added_columns),
      ],
      total: count("removed_columns", "retyped_columns", "added_columns"),
    },
    {
      title: "Edges",
      rows: [
        ...edges("removed", diff.removed),
        ...edges("expired", diff.expired),
        ...edges("added", [...diff.added, ...diff.revived]),
      ],
      total: count("removed", "expired", "added", "revived"),
    },
  ];
}

import { Check, GitCompare, History } from "lucide-react";
import { useVersions } from "../api/queries";
import { plural } from "../lib/format";
import { moment } from "../lib/time";
import { Button } from "../components/Button";
import { Loaded } from "../components/Feedback";
import { Name } from "../components/Name";
import { Paged } from "../components/Paged";
import { Popover } from "../components/Popover";
import { go, useParameter, type Changes } from "../state/address";
import { NO_COLUMN } from "../state/navigation";

export function VersionPicker() {
  const [version, compare] = [useParameter("version"), useParameter("compare")];
  const shown = version ? `Version ${version}` : "Latest";
  const text = compare ? `Version ${compare} → ${version ?? "latest"}` : shown;
  return (
    <Popover
      name="Version"
      button={{
        icon: compare ? GitCompare : History,
        look: version || compare ? "primary" : "plain",
        children: text,
      }}
    >
      {(close) => <Versions version={version} compare={compare} close={close} />}
    </Popover>
  );
}

function Versions({ version, compare, close }: { version?: string; compare?: string; close: () => void }) {
  const choose = (changes: Changes) => {
    close();
    go(changes);
  };
  const row = (value: string | undefined, name: string, note: string) => (
    <div key={name} className="item" aria-current={value === version}>
      <button className="row grow" onClick={() => choose({ version: value, compare: null })}>
        <Name name={name} place={note} />
        {value === version && <Check />}
      </button>
      {value && value !== compare && (!version || Number(value) < Number(version)) && (
        <Button
          aria-label={`Compare with version ${value}`}
          onClick={() => choose({ ...NO_COLUMN, compare: value, page: null, select: null })}
        >
          Compare
        </Button>
      )}
      {value && value === compare && (
        <Button onClick={() => choose({ compare: null })}>Stop comparing</Button>
      )}
    </div>
  );
  return (
    <div className="popover-list">
      {row(undefined, "Latest", "The last build, and the events since")}
      <Loaded query={useVersions()}>
        {({ versions }) => (
          <Paged items={versions.toReversed()}>
            {(each) =>
              row(
                String(each.version),
                `Version ${each.version}`,
                `${moment(each.time)} · ${plural(each.edges, "edge")}`,
              )
            }
          </Paged>
        )}
      </Loaded>
    </div>
  );
}

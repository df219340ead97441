import { CloudOff } from "lucide-react";
import { useStatus } from "../api/status";
import { clock } from "../lib/time";
import { useParameter } from "../state/address";

/** Says as of when the page is true. */
export function AsOf() {
  const { data, error } = useStatus();
  const version = useParameter("version");
  if (!data) return null;
  if (error)
    return (
      <span className="as-of toned tone-bad" title={error.message}>
        <CloudOff />
        Not updated since {clock(data.time)}
      </span>
    );
  return <span className="as-of muted">As of {version ? `version ${version}` : clock(data.time)}</span>;
}

import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../components/Button";
import { Breakable } from "../components/Name";
import { go, useParameter } from "../state/address";
import { NOTHING, select } from "../state/navigation";
import { useKeyboardFocus } from "./useKeyboardFocus";

interface Props {
  tile: ReactNode;
  title: string;
  subtitle: string;
  impact?: ReactNode; // a second tab
  children: ReactNode;
}

export function PanelFrame({ tile, title, subtitle, impact, children }: Props) {
  const panel = useKeyboardFocus();
  const showsImpact = useParameter("tab") === "impact" && Boolean(impact);
  return (
    <aside className="panel" aria-label="Details" tabIndex={-1} ref={panel}>
      <div className="panel-head">
        {tile}
        <div className="grow">
          <h2 className="wrap">
            <Breakable text={title} />
          </h2>
          <p className="muted small wrap">{subtitle}</p>
        </div>
        <Button look="quiet" icon={X} title="Close the panel" onClick={() => select(NOTHING)} />
      </div>
      {impact && (
        <div className="tabs">
          <button aria-pressed={!showsImpact} onClick={() => go({ tab: null }, "replace")}>
            Details
          </button>
          <button aria-pressed={showsImpact} onClick={() => go({ tab: "impact" }, "replace")}>
            Impact
          </button>
        </div>
      )}
      <div className="panel-body">{showsImpact ? impact : children}</div>
    </aside>
  );
}

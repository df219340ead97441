import { ArrowLeft, Info, Layers, PanelRight, ScanSearch } from "lucide-react";
import type { Diagram } from "../../api/types";
import { Button } from "../../components/Button";
import { Popover } from "../../components/Popover";
import { go, useAddress } from "../../state/address";
import { airflowPlaceOf, host, nameOfPlace } from "../../state/airflow";
import { NO_PIVOT, OVERVIEW, select } from "../../state/navigation";
import { isOn, showsUsage } from "../../state/parameters";
import { Filters } from "./Filters";
import { FindInGraph } from "./FindInGraph";
import { Legend } from "./Legend";
import { ShareLink } from "./ShareLink";

const FILTERS = ["hide", "hide_relationship", "hide_status"];

export function Toolbar({ diagram }: { diagram: Diagram }) {
  const address = useAddress();
  const place = airflowPlaceOf(address);
  const filters =
    FILTERS.flatMap((name) => address.getAll(name)).length + Number(isOn(address.get("active")));
  const layer = (
    <>
      {diagram.layer}
      {filters > 0 && (
        <span className="count" title="Filters in use">
          {filters}
        </span>
      )}
    </>
  );
  return (
    <div className="toolbar" role="toolbar" aria-label="Graph">
      {place && address.has("pivot") && (
        <Button icon={ArrowLeft} title={`Back to ${nameOfPlace(place)}`} onClick={() => go(NO_PIVOT)} />
      )}
      <Popover name="Layer and filters" button={{ icon: Layers, children: layer }}>
        {(close) => <Filters layerName={diagram.layer} close={close} />}
      </Popover>
      <Popover name="Legend" button={{ icon: Info, children: <span className="wide-only">Legend</span> }}>
        {() => <Legend layerName={diagram.layer} />}
      </Popover>
      <Popover
        name="Find in the graph"
        button={{ icon: ScanSearch, children: <span className="wide-only">Find</span> }}
      >
        {(close) => <FindInGraph diagram={diagram} close={close} />}
      </Popover>
      <label
        className="button check"
        title="Dashed edges: joins, filters and other uses that carry no values"
      >
        <input
          type="checkbox"
          checked={showsUsage(address)}
          onChange={(event) => go({ usage: event.target.checked ? null : "0" })}
        />
        Usage edges
      </label>
      {host && <ShareLink />}
      {(address.has("compare") || place?.run) && (
        <Button icon={PanelRight} style={{ marginLeft: "auto" }} onClick={() => select(OVERVIEW)}>
          {address.has("compare") ? "Changes" : "Tries"}
        </Button>
      )}
    </div>
  );
}

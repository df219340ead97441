import { useState, type FormEvent, type ReactNode } from "react";
import { useOverview } from "../../api/queries";
import { label } from "../../lib/format";
import { Button } from "../../components/Button";
import { useResettingGo } from "../../shell/ConfirmReset";
import { currentAddress, go } from "../../state/address";
import { UNEXPANDED } from "../../state/navigation";
import { isOn } from "../../state/parameters";

const hiddenNow = () => {
  const address = currentAddress();
  return {
    hide: address.getAll("hide"),
    hide_relationship: address.getAll("hide_relationship"),
    hide_status: address.getAll("hide_status"),
  };
};
const NONE_HIDDEN = { hide: [], hide_relationship: [], hide_status: [] };
const switchesNow = () => {
  const address = currentAddress();
  const value = (name: string) => (isOn(address.get(name)) ? "1" : null);
  return { active: value("active"), autofocus: value("autofocus"), move: value("move") };
};

/** Nothing here takes effect until Apply. A new layer or filter resets the graph to its pivot. */
export function Filters({ layerName, close }: { layerName: string; close: () => void }) {
  const { layers, statuses } = useOverview();
  const [name, setName] = useState(layerName);
  const [hidden, setHidden] = useState(hiddenNow);
  const [switches, setSwitches] = useState(switchesNow);
  const resetTo = useResettingGo();
  const layer = layers.find((each) => each.name === name);

  const apply = (event: FormEvent) => {
    event.preventDefault();
    const resets =
      name !== layerName ||
      switches.active !== switchesNow().active ||
      JSON.stringify(hidden) !== JSON.stringify(hiddenNow());
    close();
    if (resets)
      resetTo({
        ...UNEXPANDED,
        ...hidden,
        ...switches,
        layer: name === layerName ? currentAddress().get("layer") : name,
      });
    else go(switches);
  };
  const choices = (title: string, filter: keyof typeof hidden, names: readonly string[] = []) => (
    <fieldset>
      <legend>{title}</legend>
      <div className="choices">
        {names.map((each) => (
          <Check
            key={each}
            isChecked={!hidden[filter].includes(each)}
            onSwitch={(isChecked) =>
              setHidden({
                ...hidden,
                [filter]: isChecked
                  ? hidden[filter].filter((other) => other !== each)
                  : [...hidden[filter], each],
              })
            }
          >
            {label(each)}
          </Check>
        ))}
      </div>
    </fieldset>
  );
  const option = (title: string, key: keyof typeof switches) => (
    <Check
      isChecked={Boolean(switches[key])}
      onSwitch={(isChecked) => setSwitches({ ...switches, [key]: isChecked ? "1" : null })}
    >
      {title}
    </Check>
  );
  const chooseLayer = (chosen: string) => {
    setName(chosen);
    setHidden(NONE_HIDDEN);
  };
  return (
    <form style={{ display: "contents" }} onSubmit={apply}>
      <div className="popover-body filters">
        <label className="field">
          <span>Layer</span>
          <select className="input" value={name} onChange={(event) => chooseLayer(event.target.value)}>
            {layers.map((each) => (
              <option key={each.name}>{each.name}</option>
            ))}
          </select>
          <span className="muted small">{layer?.description}</span>
        </label>
        <div className="stack" style={{ gap: 4 }}>
          {option("Active only: hide what is disabled or expired", "active")}
          {option("Autofocus: centre on what is expanded", "autofocus")}
          {option("Free movement: drag nodes", "move")}
        </div>
        {choices("Entities", "hide", layer?.entities)}
        {choices(
          "Relationships",
          "hide_relationship",
          layer?.relationships.map((each) => each.subtype),
        )}
        {choices("Statuses", "hide_status", statuses)}
      </div>
      <div className="popover-bar">
        <Button look="quiet" onClick={() => setHidden(NONE_HIDDEN)}>
          Select all
        </Button>
        <span className="grow" />
        <Button onClick={close}>Cancel</Button>
        <Button look="primary" type="submit">
          Apply
        </Button>
      </div>
    </form>
  );
}

function Check({
  isChecked,
  onSwitch,
  children,
}: {
  isChecked: boolean;
  onSwitch: (isChecked: boolean) => void;
  children: ReactNode;
}) {
  return (
    <label className="check">
      <input type="checkbox" checked={isChecked} onChange={(event) => onSwitch(event.target.checked)} />
      <span className="clip">{children}</span>
    </label>
  );
}

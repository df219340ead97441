import { Route } from "lucide-react";
import { useState } from "react";

import type { Suggestion } from "../api/types";
import { nameOfKey } from "../lib/names";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { EntityName } from "../components/Name";
import { SearchField } from "../components/SearchField";
import { useTypedSuggestions } from "../components/useTypedSuggestions";
import { go } from "../state/address";
import { nameInAddress, toPivot } from "../state/navigation";

/** Asks for a second dataset, and draws only what lies between the two. */
export function PathsTo({ from }: { from: string }) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button icon={Route} onClick={() => setOpen(true)}>
        Paths to…
      </Button>
      {isOpen && (
        <Dialog title={`Paths between ${nameOfKey(from)} and…`} onClose={close}>
          <OtherEnd from={from} close={close} />
        </Dialog>
      )}
    </>
  );
}

function OtherEnd({ from, close }: { from: string; close: () => void }) {
  const [text, setText] = useState("");
  const choose = ({ entity }: Suggestion) => {
    close();
    go({ ...toPivot(from), to: nameInAddress(entity) });
  };
  const options = useTypedSuggestions(text, { subtype: "dataset" }, choose);
  return (
    <>
      <SearchField
        autoFocus
        placeholder="The other dataset"
        aria-expanded
        onText={setText}
        {...options.field}
      />
      <div {...options.list}>
        {options.suggestions.map((each, at) => (
          <div key={each.entity.id} {...options.option(each, at)}>
            <EntityName entity={each.entity} />
          </div>
        ))}
        {options.message && <p className="item muted">{options.message}</p>}
      </div>
    </>
  );
}

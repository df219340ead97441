import { Route } from "lucide-react";
import { useState } from "react";
import { useSuggestions } from "../api/queries";
import type { Suggestion } from "../api/types";
import { nameOfKey } from "../lib/names";
import { useSettled } from "../lib/useSettled";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { EntityName } from "../components/Name";
import { SearchField } from "../components/SearchField";
import { useOptions } from "../components/useOptions";
import { go } from "../state/address";
import { nameInAddress, toPivot } from "../state/navigation";

const NONE: Suggestion[] = [];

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
  const settled = useSettled(text, 100);
  const found = useSuggestions({ q: settled, subtype: "dataset" });
  const isCurrent = settled === text && !found.isPlaceholderData && !found.isPending;
  const suggestions = found.data ?? NONE;
  const choose = ({ entity }: Suggestion) => {
    close();
    go({ ...toPivot(from), to: nameInAddress(entity) });
  };
  const options = useOptions(suggestions, choose, isCurrent);
  return (
    <>
      <SearchField
        autoFocus
        placeholder="The other dataset"
        aria-expanded
        onText={setText}
        {...options.field}
      />
      <div {...options.list} aria-busy={!isCurrent}>
        {suggestions.map((each, at) => (
          <div key={each.entity.id} {...options.option(each, at)}>
            <EntityName entity={each.entity} />
          </div>
        ))}
        {found.data?.length === 0 && <p className="item muted">Nothing fits.</p>}
      </div>
    </>
  );
}

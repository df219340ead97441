import { createContext, use, useCallback, useState, type ReactNode } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { currentAddress, go, type Changes } from "../state/address";
import { isExpanded } from "../state/navigation";

const ResettingGo = createContext<(changes: Changes) => void>(go);

/** As `go`, for changes that reset the graph: it asks first if the user has expanded anything. */
export const useResettingGo = () => use(ResettingGo);

export function ConfirmReset({ children }: { children: ReactNode }) {
  const [waiting, setWaiting] = useState<Changes>();
  const ask = useCallback(
    (changes: Changes) => (isExpanded(currentAddress()) ? setWaiting(changes) : go(changes)),
    [],
  );
  const close = () => setWaiting(undefined);
  const confirm = (changes: Changes) => {
    close();
    go(changes);
  };
  return (
    <ResettingGo value={ask}>
      {children}
      {waiting && (
        <Dialog title="Reset the graph?" onClose={close}>
          <p className="muted">
            The graph starts again from its pivot, without what you have expanded. Back returns to it.
          </p>
          <div className="actions">
            <Button onClick={close}>Cancel</Button>
            <Button look="primary" onClick={() => confirm(waiting)}>
              Reset
            </Button>
          </div>
        </Dialog>
      )}
    </ResettingGo>
  );
}

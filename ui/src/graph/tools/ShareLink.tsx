import { Link2 } from "lucide-react";
import { Popover } from "../../components/Popover";

/** In Airflow the address bar does not follow the frame, so the view's own address is offered here. */
export function ShareLink() {
  return (
    <Popover name="Link to this view" button={{ icon: Link2 }}>
      {() => (
        <label className="popover-body field">
          <span>Link to this view, in a window of its own</span>
          <input
            className="input"
            readOnly
            autoFocus
            value={location.href}
            onFocus={({ target }) => target.select()}
          />
        </label>
      )}
    </Popover>
  );
}

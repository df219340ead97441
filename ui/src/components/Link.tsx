import type { ComponentProps, MouseEvent } from "react";
import { useResettingGo } from "../shell/ConfirmReset";
import { go, hrefOf, useAddress, type Changes } from "../state/address";

/** A real link, so that it can be copied or opened in a new tab. */
export function Link({ to, ...rest }: { to: Changes } & ComponentProps<"a">) {
  useAddress();
  const resetTo = useResettingGo();
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    if ("open" in to) resetTo(to);
    else go(to);
  };
  return <a href={hrefOf(to)} onClick={follow} {...rest} />;
}

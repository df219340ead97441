import type { ReactNode } from "react";
import { number } from "../lib/format";
import { AsOf } from "../components/AsOf";
import { StateIcon } from "../components/Badges";

export function Page({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  return (
    <div className="page">
      <div className="page-column">
        <header>
          <div className="row">
            <h1 className="grow">{title}</h1>
            <AsOf />
          </div>
          <p className="muted">{lead}</p>
        </header>
        {children}
      </div>
    </div>
  );
}

export function Statistic({
  state,
  count,
  children,
}: {
  state?: string;
  count: number;
  children: ReactNode;
}) {
  return (
    <>
      <span className="row muted">
        {state && <StateIcon state={state} />}
        {children}
      </span>
      <b>{number(count)}</b>
    </>
  );
}

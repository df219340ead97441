import type { ReactNode } from "react";
import { number } from "../lib/format";

export function Section({ title, count, children }: { title: string; count?: number; children: ReactNode }) {
  return (
    <section className="section" aria-label={title}>
      <h3 className="heading">
        {title}
        {count !== undefined && ` · ${number(count)}`}
      </h3>
      {children}
    </section>
  );
}

/** Terms and their values. Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  const facts = Object.entries(of).filter(([, value]) => value);
  return (
    <dl className="facts">
      {facts.flatMap(([term, value]) => [<dt key={term}>{term}</dt>, <dd key={`${term}:`}>{value}</dd>])}
    </dl>
  );
}

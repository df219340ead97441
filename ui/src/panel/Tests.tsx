import type { Details } from "../api/types";
import { label } from "../lib/format";
import { ago } from "../lib/time";
import { StateBadge } from "../components/Badges";
import { Name } from "../components/Name";
import { Paged } from "../components/Paged";
import { Section } from "../components/Section";

const STATES: Record<string, string> = { pass: "complete", fail: "failed", error: "failed", warn: "pending" };

/** A dataset's tests, those that did not pass first. */
export function Tests({ tests }: { tests: Details["tests"] }) {
  if (!tests.length) return null;
  return (
    <Section title="Tests" count={tests.length}>
      <Paged items={tests} size={5}>
        {({ key, name, column, result, time, message }) => (
          <div key={key} className="item">
            <Name name={name} place={[column, time && ago(time), message].filter(Boolean).join(" · ")} />
            <StateBadge state={STATES[result ?? ""] ?? "unknown"} text={label(result ?? "not run")} />
          </div>
        )}
      </Paged>
    </Section>
  );
}

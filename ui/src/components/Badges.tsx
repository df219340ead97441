import { Tag } from "lucide-react";
import type { ReactNode } from "react";
import type { Freshness } from "../api/types";
import { exactly, label, roughly } from "../lib/format";
import { stateIcon, subtypeIcon, type Tone } from "./icons";

export function Badge({
  tone = "muted",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {children}
    </span>
  );
}

export function StateBadge({ state, text, title }: { state: string; text?: string; title?: string }) {
  const [Icon, tone] = stateIcon(state);
  return (
    <Badge tone={tone} title={title}>
      <Icon />
      {text ?? label(state)}
    </Badge>
  );
}

export function StateIcon({ state }: { state: string }) {
  const [Icon, tone] = stateIcon(state);
  return (
    <span className={`toned tone-${tone}`} role="img" aria-label={label(state)} title={label(state)}>
      <Icon />
    </span>
  );
}

export function SubtypeTile({ subtype }: { subtype: string }) {
  const [Icon, tone] = subtypeIcon(subtype);
  return (
    <span className={`tile tone-${tone}`} role="img" aria-label={label(subtype)} title={label(subtype)}>
      <Icon />
    </span>
  );
}

export function FreshnessBadge({
  age: { status, age_seconds: age, sla_seconds: sla },
}: {
  age: Pick<Freshness, "status" | "age_seconds" | "sla_seconds">;
}) {
  const written = age == null ? "No write is recorded" : `Written ${roughly(age)} ago`;
  const text =
    age == null
      ? status === "stale"
        ? "Never written"
        : "Unknown"
      : `${status === "unknown" ? "No SLA" : label(status)} · ${roughly(age)}`;
  return (
    <StateBadge
      state={status}
      text={text}
      title={`${written}; ${sla == null ? "no SLA" : `the SLA is ${exactly(sla)}`}`}
    />
  );
}

export function TagBadges({ tags }: { tags: readonly string[] }) {
  return tags.map((tag) => (
    <Badge key={tag} tone="violet">
      <Tag />
      <span className="clip">{tag}</span>
    </Badge>
  ));
}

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

/** Of an entity. Nearly all are just `imported`, which needs no mark. */
export function StatusIcon({ status }: { status: string }) {
  return status !== "imported" && <StateIcon state={status} />;
}

export function SubtypeTile({ subtype }: { subtype: string }) {
  const [Icon, tone] = subtypeIcon(subtype);
  return (
    <span className={`tile tone-${tone}`} role="img" aria-label={label(subtype)} title={label(subtype)}>
      <Icon />
    </span>
  );
}

type Age = Pick<Freshness, "status" | "age_seconds" | "sla_seconds">;

/** A dataset that is known only from code has neither a write nor an SLA. */
export const hasAge = (age: Age | null) => age?.age_seconds != null || age?.sla_seconds != null;

export function FreshnessBadge({ age }: { age: Age | null }) {
  if (!age || !hasAge(age)) return null;
  const { status, age_seconds: seconds, sla_seconds: sla } = age;
  const limit = sla == null ? "no SLA" : `the SLA is ${exactly(sla)}`;
  if (seconds == null)
    return <StateBadge state={status} text="Never written" title={`No write is recorded; ${limit}`} />;
  return (
    <StateBadge
      state={status === "unknown" ? "written" : status}
      text={status === "unknown" ? `${roughly(seconds)} ago` : `${label(status)} · ${roughly(seconds)}`}
      title={`Written ${roughly(seconds)} ago; ${limit}`}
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

import { ArrowRight } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import { useOverview } from "../api/queries";
import type { PivotKind, Suggestion } from "../api/types";
import { label } from "../lib/format";
import { labelOf } from "../lib/names";
import { useDismiss } from "../lib/useDismiss";

import { Badge, StatusIcon, SubtypeTile } from "../components/Badges";

import { EntityName, Name } from "../components/Name";
import { SearchField } from "../components/SearchField";
import { useTypedSuggestions } from "../components/useTypedSuggestions";
import { toEntity, toRelationship } from "../state/navigation";
import { useResettingGo } from "./ConfirmReset";

const KINDS: Record<PivotKind, string> = {
  entity: "Entities",
  relationship: "Relationships",
  user: "Users",
  unit: "Units",
};
const UNFILTERED = { kind: "entity" as PivotKind, subtype: "", status: "" };

/** Finds a pivot as the user types. The key `/` jumps to it. */
export function PivotSearch() {
  const overview = useOverview();
  const [isOpen, setOpen] = useState(false);
  const [text, setText] = useState("");
  const [filters, setFilters] = useState(UNFILTERED);
  const [anchor, input] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  useDismiss(anchor, () => setOpen(false));
  useEffect(() => focusOnSlash(input.current), [input]);

  const resetTo = useResettingGo();
  const options = useTypedSuggestions(text, isOpen ? filters : undefined, ({ entity, via, target }) => {
    setOpen(false);
    setText("");
    setFilters(UNFILTERED);
    input.current?.blur();
    resetTo(via && target ? toRelationship(entity, via, target) : toEntity(entity));
  });

  const subtypes =
    filters.kind === "relationship" ? overview.relationship_subtypes : overview.entity_subtypes;
  const choice = (name: "subtype" | "status", values: readonly string[]) => (
    <select
      className="input"
      aria-label={label(name)}
      value={filters[name]}
      onChange={(event) => setFilters({ ...filters, [name]: event.target.value })}
    >
      <option value="">Any {name}</option>
      {values.map((value) => (
        <option key={value} value={value}>
          {label(value)}
        </option>
      ))}
    </select>
  );
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !isOpen) return;
    event.preventDefault();
    setOpen(false);
  };
  const type = (typed: string) => {
    setText(typed);
    setOpen(true);
  };
  return (
    <div className="popover-anchor pivot-search" ref={anchor} onKeyDown={closeOnEscape}>
      <SearchField
        ref={input}
        placeholder="Search datasets, columns, people…"
        shortcut="/"
        value={text}
        onText={type}
        onFocus={() => setOpen(true)}
        onClick={() => setOpen(true)}
        aria-expanded={isOpen}
        {...options.field}
      />
      {isOpen && (
        <div className="popover">
          <div className="tabs" role="group" aria-label="Kind of pivot">
            {(Object.keys(KINDS) as PivotKind[]).map((kind) => (
              <button
                key={kind}
                aria-pressed={kind === filters.kind}
                onClick={() => setFilters({ kind, subtype: "", status: "" })}
              >
                {KINDS[kind]}
              </button>
            ))}
          </div>
          <div {...options.list}>
            {options.suggestions.map((each, at) => (
              <div key={at} {...options.option(each, at)}>
                <Suggested {...each} />
              </div>
            ))}
            {options.message && <p className="item muted">{options.message}</p>}
          </div>
          <div className="popover-bar">
            {(filters.kind === "entity" || filters.kind === "relationship") && choice("subtype", subtypes)}
            {choice("status", overview.statuses)}
          </div>
        </div>
      )}
    </div>
  );
}

function Suggested({ entity, via, target }: Suggestion) {
  if (entity.column)
    return (
      <>
        <SubtypeTile subtype="column" />
        <Name {...labelOf(entity)} />
        <span className="muted small">Column</span>
      </>
    );
  if (via && target)
    return (
      <>
        <EntityName entity={entity} />
        <Badge>
          {label(via)}
          <ArrowRight />
        </Badge>
        <EntityName entity={target} />
      </>
    );
  return (
    <>
      <EntityName entity={entity} />
      <span className="muted small">{label(entity.subtype)}</span>
      <StatusIcon status={entity.status} />
    </>
  );
}

function focusOnSlash(input: HTMLInputElement | null): () => void {
  const onKey = (event: globalThis.KeyboardEvent) => {
    if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    input?.focus();
  };
  addEventListener("keydown", onKey);
  return () => removeEventListener("keydown", onKey);
}

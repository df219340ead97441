import { useState, type FormEvent } from "react";
import { useCan, useTagColumn, useTags } from "../api/queries";
import { nameOfKey } from "../lib/names";
import { TagBadges } from "../components/Badges";
import { Button } from "../components/Button";
import { Notice } from "../components/Feedback";
import { Link } from "../components/Link";
import { Section } from "../components/Section";
import { useParameter } from "../state/address";
import { toColumn, toPage } from "../state/navigation";

/** A column's tags, where each came from, and the means to put, remove and stop them. */
export function ColumnTags({ of: key, column }: { of: string; column: string }) {
  const [can, version] = [useCan(), useParameter("version")];
  const found = useTags(can("catalog.read") ? { key, column } : undefined).data;
  const saving = useTagColumn(key, column);
  const [typed, setTyped] = useState("");
  const mayEdit = !version && can("catalog.read", "catalog.write");
  if (!found || !(mayEdit || found.columns.length || found.stops.length)) return null;

  const add = (event: FormEvent) => {
    event.preventDefault();
    if (typed.trim()) saving.mutate({ add: [typed.trim()] }, { onSuccess: () => setTyped("") });
  };
  const action = (title: string, tag: string, how: "stop" | "clear") =>
    mayEdit && (
      <button
        className="link"
        aria-label={`${title}: ${tag}`}
        onClick={() => saving.mutate({ [how]: [tag] })}
      >
        {title}
      </button>
    );
  const declared = saving.data?.tags?.find((tag) => saving.variables.clear?.includes(tag));
  return (
    <Section title="Tags">
      <div className="stack small">
        {found.columns.map(({ tag, depth, origin, origin_column }) => (
          <div key={tag} className="row wrapping">
            <TagBadges tags={[tag]} />
            <span className="grow wrap muted">
              {depth ? (
                <>
                  from{" "}
                  <Link className="link" to={toColumn(origin, origin_column)}>
                    {nameOfKey(origin, origin_column)}
                  </Link>
                </>
              ) : (
                "set on this column"
              )}
            </span>
            <Link className="link" to={{ ...toPage("tags"), tag }}>
              Where it flows
            </Link>
            {depth || tag === declared ? action("Stop here", tag, "stop") : action("Remove", tag, "clear")}
          </div>
        ))}
        {found.stops.map(({ tag }) => (
          <div key={tag} className="row">
            <span className="grow wrap muted">{tag} stops at this column</span>
            {action("Let it pass", tag, "clear")}
          </div>
        ))}
        {declared && <Notice>A source declares {declared} on this column. It can only be stopped.</Notice>}
        {saving.error && <Notice tone="bad">{saving.error.message}</Notice>}
        {mayEdit && (
          <form className="row" onSubmit={add}>
            <input
              className="input"
              aria-label="New tag"
              placeholder="A tag, such as pii"
              maxLength={200}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            <Button type="submit" disabled={saving.isPending}>
              Add
            </Button>
          </form>
        )}
      </div>
    </Section>
  );
}

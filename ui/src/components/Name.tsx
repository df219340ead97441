import { Fragment } from "react";
import type { Entity } from "../api/types";
import { label } from "../lib/format";
import { labelOf, labelOfKey, nameOfKey } from "../lib/names";
import { SubtypeTile } from "./Badges";

/** A long name takes more lines rather than lose its end, which may be all that tells it from the next. */
export function Name({ name, place, title }: { name: string; place?: string; title?: string }) {
  return (
    <span className="name" title={title}>
      <b>
        <Breakable text={name} />
      </b>
      {place && (
        <span>
          <Breakable text={place} />
        </span>
      )}
    </span>
  );
}

/** It breaks between its words, where it must. */
export function Breakable({ text }: { text: string }) {
  if (text.length < 16) return text;
  return text.split(/(?<=[_./])/).map((word, at) => (
    <Fragment key={at}>
      {word}
      <wbr />
    </Fragment>
  ));
}

export function EntityName({ entity }: { entity: Entity }) {
  const { name, place } = labelOf(entity);
  return (
    <>
      <SubtypeTile subtype={entity.subtype} />
      <Name name={name} place={place || label(entity.subtype)} />
    </>
  );
}

/** A dataset or a column, where only its key is at hand. */
export function KeyName({ of, column }: { of: string; column?: string | null }) {
  return <Name name={nameOfKey(of, column)} place={labelOfKey(of).place} />;
}

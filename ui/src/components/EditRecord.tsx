import { Pencil } from "lucide-react";
import { createContext, use, useState, type FormEvent, type ReactNode } from "react";
import { ApiError } from "../api/client";
import { useCan, useRecord, useSaveRecord } from "../api/queries";
import type { RecordRow } from "../api/types";
import { exactly, parseDuration } from "../lib/format";
import { labelOfKey } from "../lib/names";
import { useParameter } from "../state/address";
import { Button, type ButtonProps } from "./Button";
import { Dialog } from "./Dialog";
import { Loaded, Notice } from "./Feedback";
import { TagInput, tagsIn, type TagDraft } from "./TagInput";

const Editing = createContext<(key: string) => void>(() => undefined);

/** Holds the dialog above the pages, so that a draft outlives the row or the node that it was opened from. */
export function RecordEditor({ children }: { children: ReactNode }) {
  const [key, edit] = useState<string>();
  const close = () => edit(undefined);
  return (
    <Editing value={edit}>
      {children}
      {key && (
        <Dialog title={`Edit ${labelOfKey(key).name}`} onClose={close}>
          <Editor of={key} close={close} />
        </Dialog>
      )}
    </Editing>
  );
}

/** A button that opens a dataset's record for editing. Earlier versions cannot be edited. */
export function EditRecord({ of: key, ...button }: { of: string } & ButtonProps) {
  const [can, version, edit] = [useCan(), useParameter("version"), use(Editing)];
  if (version || !can("catalog.read", "catalog.write")) return null;
  return (
    <Button icon={Pencil} title={`Edit ${labelOfKey(key).name}`} onClick={() => edit(key)} {...button} />
  );
}

function Editor({ of, close }: { of: string; close: () => void }) {
  const query = useRecord(of);
  if (query.data) return <Form record={query.data} reload={query.refetch} close={close} />;
  return <Loaded query={query}>{() => null}</Loaded>;
}

const fieldsOf = ({ owner, tags, freshness_sla_seconds, description }: RecordRow) => ({
  owner,
  tags,
  freshness_sla_seconds,
  description,
});

interface FormProps {
  record: RecordRow;
  reload: () => Promise<{ data?: RecordRow }>;
  close: () => void;
}

function Form({ record, reload, close }: FormProps) {
  const [opened] = useState(() => fieldsOf(record));
  const [base, setBase] = useState(opened);
  const [tags, setTags] = useState<TagDraft>({ tags: opened.tags, typed: "" });
  const [texts, setTexts] = useState({
    owner: opened.owner ?? "",
    sla: opened.freshness_sla_seconds === null ? "" : exactly(opened.freshness_sla_seconds),
    description: opened.description ?? "",
  });
  const [fault, setFault] = useState<string>();
  const saving = useSaveRecord(record.key);

  // Once a conflict has been shown, saving again overrules the other edit.
  const onError = async (error: Error) => {
    const now = isConflict(error) && (await reload()).data;
    if (now) setBase({ ...fieldsOf(now), tags: opened.tags });
  };
  // Only what was changed is sent, since an edit outranks what DAGs declare.
  const save = (event: FormEvent) => {
    event.preventDefault();
    const seconds = texts.sla.trim() ? parseDuration(texts.sla) : null;
    setFault(
      seconds === undefined ? "Write the SLA as a span with a unit, such as 90m, 6h or 1d 12h." : undefined,
    );
    if (seconds === undefined) return;
    const wanted = {
      owner: texts.owner.trim() || null,
      tags: tagsIn(tags),
      freshness_sla_seconds: seconds,
      description: texts.description.trim() || null,
    };
    const changed = Object.entries(wanted).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(opened[name as keyof typeof opened]),
    );
    if (changed.length)
      saving.mutate({ ...Object.fromEntries(changed), base }, { onSuccess: close, onError });
    else close();
  };

  const bound = (name: keyof typeof texts) => ({
    className: "input",
    value: texts[name],
    onChange: ({ target }: { target: { value: string } }) => setTexts({ ...texts, [name]: target.value }),
  });
  const hasClashed = isConflict(saving.error);
  const message = fault ?? saving.error?.message;
  return (
    <form className="stack" onSubmit={save}>
      <label className="field">
        <span>Owner</span>
        <input autoFocus maxLength={200} {...bound("owner")} />
      </label>
      <div className="field">
        <span>Tags</span>
        <TagInput draft={tags} onChange={setTags} />
      </div>
      <label className="field">
        <span>Freshness SLA</span>
        <input placeholder="Such as 6h or 1d" {...bound("sla")} />
      </label>
      <label className="field">
        <span>Description</span>
        <textarea rows={3} maxLength={100_000} {...bound("description")} />
      </label>
      <div className="dialog-foot">
        {message && <Notice tone="bad">{message}</Notice>}
        <div className="actions">
          <Button onClick={close}>Cancel</Button>
          <Button look="primary" type="submit" disabled={saving.isPending}>
            {hasClashed ? "Save mine anyway" : "Save"}
          </Button>
        </div>
      </div>
    </form>
  );
}

const isConflict = (error: Error | null) => error instanceof ApiError && error.status === 409;

import { Pencil } from "lucide-react";
import { createContext, use, useState, type FormEvent, type ReactNode } from "react";
import { ApiError } from "../api/client";
import { useCan, useOverview, useRecord, useSaveRecord } from "../api/queries";
import type { RecordRow } from "../api/types";
import { exactly, parseDuration } from "../lib/format";
import { labelOfKey } from "../lib/names";
import { useParameter } from "../state/address";
import { discardDraft, storedDraft, storeDraft, type Draft, type RecordFields } from "../state/draft";
import { Button, type ButtonProps } from "./Button";
import { Dialog } from "./Dialog";
import { Loaded, Notice } from "./Feedback";
import { TagInput, tagsIn } from "./TagInput";

const Editing = createContext<(key: string) => void>(() => undefined);

/** Holds the dialog above the pages, so that a draft outlives the row or the node that it was opened from. */
export function RecordEditor({ children }: { children: ReactNode }) {
  const { name: user } = useOverview();
  const [key, edit] = useState(() => storedDraft(user)?.key);
  const close = () => {
    discardDraft();
    edit(undefined);
  };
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

const fieldsOf = ({ owner, tags, freshness_sla_seconds, description }: RecordRow): RecordFields => ({
  owner,
  tags,
  freshness_sla_seconds,
  description,
});

const draftOf = (record: RecordRow, user: string): Draft => ({
  key: record.key,
  user,
  opened: fieldsOf(record),
  owner: record.owner ?? "",
  tags: record.tags,
  typedTag: "",
  sla: record.freshness_sla_seconds === null ? "" : exactly(record.freshness_sla_seconds),
  description: record.description ?? "",
});

interface FormProps {
  record: RecordRow;
  reload: () => Promise<{ data?: RecordRow }>;
  close: () => void;
}

function Form({ record, reload, close }: FormProps) {
  const { name: user } = useOverview();
  const [draft, setDraft] = useState(() => storedDraft(user) ?? draftOf(record, user));
  const change = (changes: Partial<Draft>) => {
    storeDraft({ ...draft, ...changes });
    setDraft({ ...draft, ...changes });
  };
  const { opened } = draft;
  const [base, setBase] = useState(opened);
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
    const seconds = draft.sla.trim() ? parseDuration(draft.sla) : null;
    setFault(
      seconds === undefined ? "Write the SLA as a span with a unit, such as 90m, 6h or 1d 12h." : undefined,
    );
    if (seconds === undefined) return;
    const wanted = {
      owner: draft.owner.trim() || null,
      tags: tagsIn(draft),
      freshness_sla_seconds: seconds,
      description: draft.description.trim() || null,
    };
    const changed = Object.entries(wanted).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(opened[name as keyof typeof opened]),
    );
    if (changed.length)
      saving.mutate({ ...Object.fromEntries(changed), base }, { onSuccess: close, onError });
    else close();
  };

  const bound = (name: "owner" | "sla" | "description") => ({
    className: "input",
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => change({ [name]: target.value }),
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
        <TagInput draft={draft} onChange={change} />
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

// An edit that is not yet saved. It is kept with the tab, so that it outlives a reload or a new login.
import type { RecordRow } from "../api/types";

const STORED = "headwater.draft";

export type RecordFields = Pick<RecordRow, "owner" | "tags" | "freshness_sla_seconds" | "description">;

export interface Draft {
  key: string;
  user: string;
  opened: RecordFields; // as they were when the edit began
  owner: string;
  tags: string[];
  typedTag: string;
  sla: string;
  description: string;
}

export function storedDraft(user: string): Draft | undefined {
  const draft = JSON.parse(sessionStorage.getItem(STORED) ?? "null") as Draft | null;
  return draft?.user === user ? draft : undefined;
}

export const storeDraft = (draft: Draft) => sessionStorage.setItem(STORED, JSON.stringify(draft));

export const discardDraft = () => sessionStorage.removeItem(STORED);

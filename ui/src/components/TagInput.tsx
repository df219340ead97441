import { X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { Badge } from "./Badges";

/** The tags so far, and the one being typed. */
export interface TagDraft {
  tags: string[];
  typed: string;
}

export const tagsIn = ({ tags, typed }: TagDraft) => [...new Set([...tags, typed.trim()])].filter(Boolean);

/** Enter ends a tag, so a tag may hold any character. */
export function TagInput({ draft, onChange }: { draft: TagDraft; onChange: (draft: TagDraft) => void }) {
  const endTag = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !draft.typed.trim()) return;
    event.preventDefault();
    onChange({ tags: tagsIn(draft), typed: "" });
  };
  return (
    <div className="input tag-input">
      {draft.tags.map((tag) => (
        <Badge key={tag} tone="violet">
          <span className="clip">{tag}</span>
          <button
            type="button"
            aria-label={`Remove the tag ${tag}`}
            onClick={() => onChange({ ...draft, tags: draft.tags.filter((each) => each !== tag) })}
          >
            <X />
          </button>
        </Badge>
      ))}
      <input
        aria-label="Tags"
        placeholder="Type a tag, then Enter"
        maxLength={200}
        value={draft.typed}
        onChange={(event) => onChange({ ...draft, typed: event.target.value })}
        onKeyDown={endTag}
      />
    </div>
  );
}

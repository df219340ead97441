import { X } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { Draft } from "../state/draft";
import { Badge } from "./Badges";

type TagDraft = Pick<Draft, "tags" | "typedTag">;

export const tagsIn = ({ tags, typedTag }: TagDraft) =>
  [...new Set([...tags, typedTag.trim()])].filter(Boolean);

/** Enter ends a tag, so a tag may hold any character. */
export function TagInput({ draft, onChange }: { draft: TagDraft; onChange: (draft: TagDraft) => void }) {
  const endTag = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !draft.typedTag.trim()) return;
    event.preventDefault();
    onChange({ tags: tagsIn(draft), typedTag: "" });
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
        value={draft.typedTag}
        onChange={(event) => onChange({ ...draft, typedTag: event.target.value })}
        onKeyDown={endTag}
      />
    </div>
  );
}

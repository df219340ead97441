import { Search } from "lucide-react";
import { useState, type ComponentProps } from "react";

interface Props extends ComponentProps<"input"> {
  placeholder: string;
  onText: (text: string) => void;
  shortcut?: string;
}

export function SearchField({ onText, shortcut, ...input }: Props) {
  return (
    <label className="search-field">
      <Search />
      <input
        aria-label={input.placeholder}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onText(event.target.value)}
        {...input}
      />
      {shortcut && <kbd>{shortcut}</kbd>}
    </label>
  );
}

/** For a text that comes back from the address a moment after it was typed, or changes with Back. */
export function LaggingSearchField({ text, onText, ...rest }: Props & { text: string }) {
  const [typed, setTyped] = useState<string>();
  if (typed === text) setTyped(undefined);
  const type = (value: string) => {
    setTyped(value);
    onText(value);
  };
  return <SearchField value={typed ?? text} onText={type} onBlur={() => setTyped(undefined)} {...rest} />;
}

import { useEffect, useEffectEvent, useId, useRef, useState, type KeyboardEvent } from "react";

/**
 * The keys and roles of a text field with a list of options beneath it. While the options lag behind the
 * text, they are not `current`, and Enter waits for the right ones.
 */
export function useOptions<Option>(
  options: readonly Option[],
  choose: (option: Option) => void,
  areCurrent = true,
) {
  const id = useId();
  const [cursor, setCursor] = useState({ options, at: 0 });
  const active = cursor.options === options ? cursor.at : 0;

  const isEnterWaiting = useRef(false);
  const enter = () => {
    isEnterWaiting.current = !areCurrent;
    if (areCurrent && options[active]) choose(options[active]);
  };
  const onCurrent = useEffectEvent(() => isEnterWaiting.current && enter());
  useEffect(() => {
    if (areCurrent) onCurrent();
  }, [areCurrent]);

  const onKeyDown = (event: KeyboardEvent) => {
    isEnterWaiting.current = false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      event.preventDefault();
      const at = (active + step + options.length) % options.length;
      setCursor({ options, at });
      document.getElementById(`${id}-${at}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      event.preventDefault();
      enter();
    }
  };
  return {
    field: { role: "combobox", "aria-controls": id, "aria-activedescendant": `${id}-${active}`, onKeyDown },
    list: { id, role: "listbox", className: "popover-list", tabIndex: -1 },
    option: (option: Option, at: number) => ({
      id: `${id}-${at}`,
      role: "option",
      className: "item",
      "aria-selected": at === active,
      onClick: () => choose(option),
    }),
  };
}

import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { useDismiss } from "../lib/useDismiss";
import { Button, type ButtonProps } from "./Button";

interface Props {
  name: string;
  button: ButtonProps;
  children: (close: () => void) => ReactNode;
}

export function Popover({ name, button, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  const anchor = useRef<HTMLDivElement>(null);
  useDismiss(anchor, () => setOpen(false));
  const id = useId();
  const close = () => {
    setOpen(false);
    document.getElementById(id)?.focus();
  };
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !isOpen) return;
    event.preventDefault();
    close();
  };
  return (
    <div className="popover-anchor" ref={anchor} onKeyDown={closeOnEscape}>
      <Button
        id={id}
        title={name}
        aria-label={name}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        {...button}
      />
      {isOpen && (
        <div className="popover" role="dialog" aria-label={name}>
          {children(close)}
        </div>
      )}
    </div>
  );
}

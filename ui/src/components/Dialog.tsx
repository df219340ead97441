import type { ReactNode } from "react";

/** When it goes, the focus returns to what had it. */
function show(dialog: HTMLDialogElement) {
  const opener = document.activeElement;
  dialog.showModal();
  return () => {
    if (opener instanceof HTMLElement)
      setTimeout(() => document.activeElement === document.body && opener.focus());
  };
}

interface Props {
  title: string;
  isWide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, isWide, onClose, children }: Props) {
  return (
    <dialog className={isWide ? "wide" : undefined} ref={show} aria-label={title} onClose={onClose}>
      <div className="stack">
        <h2 className="wrap">{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

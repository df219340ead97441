import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

export interface ButtonProps extends ComponentProps<"button"> {
  icon?: LucideIcon;
  look?: "plain" | "quiet" | "primary";
}

/** Without children it shows only its icon, and `title` names it. */
export function Button({ icon: Icon, look = "plain", children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${look} ${children ? "" : "square"}`}
      aria-label={children ? undefined : rest.title}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

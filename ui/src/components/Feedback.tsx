import type { UseQueryResult } from "@tanstack/react-query";
import { Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client";
import { Button } from "./Button";
import type { Tone } from "./icons";

export function Notice({ tone = "accent", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "note"}>
      {tone === "accent" ? <Info /> : <TriangleAlert />}
      <div className="grow">{children}</div>
    </div>
  );
}

/** A run's error. Of a Python traceback the last line matters most, and of any other text the first. */
export function ErrorText({ text }: { text: string }) {
  const lines = text.trim().split("\n");
  const gist = text.includes("Traceback (most recent call last)") ? lines.at(-1) : lines[0];
  return (
    <Notice tone="warn">
      {lines.length > 3 ? (
        <details>
          <summary>{gist}</summary>
          <pre className="code">{text}</pre>
        </details>
      ) : (
        <div className="error-text">{text}</div>
      )}
    </Notice>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  tone?: Tone;
  title: string;
  children?: ReactNode;
}

/** Stands where there is nothing to show, and says why. */
export function EmptyState({ icon: Icon, tone = "accent", title, children }: EmptyStateProps) {
  return (
    <div className="empty-state">
      <span className={`tile tone-${tone}`}>
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status">
      <LoaderCircle className="spin" />
      Loading
    </div>
  );
}

export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  const { data, error } = query;
  // After a refresh that failed, what was loaded stays, and the page says since when.
  if (data !== undefined && (!error || (error instanceof ApiError && error.isTransient)))
    return children(data);
  return error ? <Notice tone="bad">{error.message}</Notice> : <Loading />;
}

export function Unreachable({ error }: { error: Error }) {
  return (
    <EmptyState
      icon={TriangleAlert}
      tone="bad"
      title={
        error instanceof ApiError && !error.isTransient ? "This cannot be shown" : "Headwater did not answer"
      }
    >
      <p className="muted" role="alert">
        {error.message}
      </p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </EmptyState>
  );
}

import { Maximize2 } from "lucide-react";
import { useEffect, useRef, useState, type CSSProperties } from "react";
import type { CodeExcerpt } from "../api/types";
import { linesOf, withShallowIndents, type CodeLine } from "../lib/code";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

const SQL_WORDS =
  "all and as asc between by case cast create cross delete desc distinct drop else end except exists from " +
  "full group having if in inner insert intersect into is join left like limit matched merge not null on or " +
  "order outer over partition qualify replace right select set table then union update using values view " +
  "when where with";
const PYTHON_WORDS =
  "and as class def elif else for from if import in is lambda not or return while with yield";
const anyOf = (words: string) => `\\b(?:${words.replaceAll(" ", "|")})\\b`;
const SQL_TOKENS = new RegExp(`(--.*|'[^']*'|${anyOf(SQL_WORDS)})`, "i");
const PYTHON_TOKENS = new RegExp(`(#.*|'[^']*'|"[^"]*"|${anyOf(PYTHON_WORDS)})`);
const MOST_LINES_COLOURED = 400;
const MOST_LINES_WITHOUT_ENLARGING = 6;
const SHOWN_ABOVE_MARK = 60; // pixels

/** A statement in the narrow panel. A long one can be opened in a wide dialog, with its own indents. */
export function Code({ line, pieces, dialect, file }: Pick<CodeExcerpt, "pieces"> & Partial<CodeExcerpt>) {
  const [isEnlarged, setEnlarged] = useState(false);
  const lines = linesOf(pieces);
  const listing = { first: line, language: dialect === "python" ? "Python" : "SQL" } as const;
  const close = () => setEnlarged(false);
  return (
    <div className="excerpt">
      <Listing lines={withShallowIndents(lines)} {...listing} />
      {lines.length > MOST_LINES_WITHOUT_ENLARGING && (
        <Button icon={Maximize2} title="Enlarge the code" onClick={() => setEnlarged(true)} />
      )}
      {isEnlarged && (
        <Dialog title={file ?? listing.language} isWide onClose={close}>
          <Listing lines={lines} {...listing} />
          <div className="actions">
            <Button onClick={close}>Close</Button>
          </div>
        </Dialog>
      )}
    </div>
  );
}

interface ListingProps {
  lines: CodeLine[];
  first?: number; // without it, the lines have no numbers
  language: "SQL" | "Python";
}

/** It opens scrolled to the first expression that is marked. */
function Listing({ lines, first, language }: ListingProps) {
  const frame = useRef<HTMLDivElement>(null);
  const firstMarked = lines.findIndex((line) => line.pieces.some((piece) => piece.marked));
  useEffect(() => {
    // A frame later, since a dialog has no size until it is shown.
    const request = requestAnimationFrame(() =>
      frame.current?.scrollTo({
        top: (frame.current.querySelector("mark")?.offsetTop ?? 0) - SHOWN_ABOVE_MARK,
      }),
    );
    return () => cancelAnimationFrame(request);
  }, [firstMarked, first]);

  const tokens = language === "Python" ? PYTHON_TOKENS : SQL_TOKENS;
  const shown = (text: string) => (lines.length > MOST_LINES_COLOURED ? text : coloured(text, tokens));
  return (
    <div className="code listing" ref={frame} tabIndex={0} role="group" aria-label={language}>
      {lines.flatMap(({ indent, pieces }, at) => [
        <span key={at} aria-hidden>
          {first && first + at}
        </span>,
        <code key={`${at}:`} style={{ "--indent": indent } as CSSProperties}>
          {" ".repeat(indent)}
          {pieces.map(({ text, marked }, n) => (marked ? <mark key={n}>{shown(text)}</mark> : shown(text)))}
        </code>,
      ])}
    </div>
  );
}

function coloured(text: string, tokens: RegExp) {
  const kindOf = (token: string) =>
    /^(--|#)/.test(token) ? "comment" : /^["']/.test(token) ? "text" : "keyword";
  return text.split(tokens).map((part, at) =>
    at % 2 ? (
      <span key={at} className={kindOf(part)}>
        {part}
      </span>
    ) : (
      part
    ),
  );
}

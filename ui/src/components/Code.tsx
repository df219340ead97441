import { useEffect, useRef } from "react";
import type { CodeExcerpt } from "../api/types";

type Piece = CodeExcerpt["pieces"][number];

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

/** A statement, with its line numbers, scrolled to the first expression that is marked. */
export function Code({
  line: first,
  pieces,
  dialect,
}: Pick<CodeExcerpt, "line" | "pieces"> & Partial<CodeExcerpt>) {
  const isPython = dialect === "python";
  const frame = useRef<HTMLDivElement>(null);
  const firstMark = pieces.findIndex((piece) => piece.marked);
  useEffect(() => {
    frame.current?.scrollTo({ top: (frame.current.querySelector("mark")?.offsetTop ?? 0) - 90 });
  }, [firstMark, first]);

  const lines = linesOf(pieces);
  const shown = (text: string) =>
    lines.length > MOST_LINES_COLOURED ? text : coloured(text, isPython ? PYTHON_TOKENS : SQL_TOKENS);
  return (
    <div className="code sql" ref={frame} tabIndex={0} role="group" aria-label={isPython ? "Python" : "SQL"}>
      {lines.flatMap((line, at) => [
        <span key={at} aria-hidden>
          {first + at}
        </span>,
        <code key={`${at}:`}>
          {line.map(({ text, marked }, n) => (marked ? <mark key={n}>{shown(text)}</mark> : shown(text)))}
        </code>,
      ])}
    </div>
  );
}

function linesOf(pieces: Piece[]): Piece[][] {
  const lines: Piece[][] = [[]];
  for (const { text, marked } of pieces) {
    text.split(/\r?\n/).forEach((part, at) => {
      if (at) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, marked });
    });
  }
  return lines;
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

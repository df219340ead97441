import type { CodeExcerpt } from "../api/types";

type Piece = CodeExcerpt["pieces"][number];

export interface CodeLine {
  indent: number; // in spaces
  pieces: Piece[]; // what follows the indent
}

const [TAB, SHALLOW_STEP, MOST_STEPS] = [4, 2, 6];

export function linesOf(pieces: Piece[]): CodeLine[] {
  let line: CodeLine = { indent: 0, pieces: [] };
  const lines = [line];
  for (const { text, marked } of pieces) {
    text.split(/\r?\n/).forEach((part, at) => {
      if (at) lines.push((line = { indent: 0, pieces: [] }));
      const rest = line.pieces.length ? part : part.trimStart();
      line.indent += part.slice(0, part.length - rest.length).replaceAll("\t", " ".repeat(TAB)).length;
      if (rest) line.pieces.push({ text: rest, marked });
    });
  }
  return lines;
}

/** Keeps which line is deeper than which. A statement inside a procedure may be indented past a panel's width. */
export function withShallowIndents(lines: CodeLine[]): CodeLine[] {
  const indents = new Set(lines.filter((line) => line.pieces.length).map((line) => line.indent));
  const levels = [...indents].toSorted((one, other) => one - other);
  return lines.map(({ indent, pieces }) => ({
    indent: SHALLOW_STEP * Math.min(Math.max(levels.indexOf(indent), 0), MOST_STEPS),
    pieces,
  }));
}

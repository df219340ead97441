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

const MOST_COMPARED_PAIRS = 1_000_000;

/** Two versions of some code, each with the words marked that the other lacks. */
export function withChangesMarked(before: string, after: string): [Piece[], Piece[]] {
  const [old = [], now = []] = [before, after].map((text) => text.match(/\s*(\w+|\S)/gu) ?? []);
  const [inOld, inNow] = sharedWords(
    old.map((word) => word.trim()),
    now.map((word) => word.trim()),
  );
  const pieces = (words: string[], shared: Set<number>) =>
    words.flatMap((word, at) => {
      if (shared.has(at)) return { text: word, marked: false };
      const text = word.trimStart();
      const continues = at > 0 && !shared.has(at - 1);
      return [
        { text: word.slice(0, -text.length), marked: continues },
        { text, marked: true },
      ];
    });
  return [pieces(old, inOld), pieces(now, inNow)];
}

/** The places, in each list, of their longest common subsequence. In long lists, only of their common ends. */
function sharedWords(one: string[], other: string[]): [Set<number>, Set<number>] {
  const [inOne, inOther] = [new Set<number>(), new Set<number>()];
  const share = (i: number, j: number) => [inOne.add(i), inOther.add(j)];
  let [start, rows, columns] = [0, one.length, other.length];
  for (; start < Math.min(rows, columns) && one[start] === other[start]; start++) share(start, start);
  while (start < Math.min(rows, columns) && one[rows - 1] === other[columns - 1]) share(--rows, --columns);
  const width = columns - start + 1;
  if ((rows - start) * width > MOST_COMPARED_PAIRS) return [inOne, inOther];

  const lengths = new Uint16Array((rows - start + 1) * width);
  const cell = (i: number, j: number) => (i - start) * width + j - start;
  const from = (i: number, j: number) => lengths[cell(i, j)] ?? 0;
  for (let i = rows - 1; i >= start; i--)
    for (let j = columns - 1; j >= start; j--)
      lengths[cell(i, j)] =
        one[i] === other[j] ? from(i + 1, j + 1) + 1 : Math.max(from(i + 1, j), from(i, j + 1));
  for (let [i, j] = [start, start]; i < rows && j < columns;) {
    if (one[i] === other[j]) share(i++, j++);
    else if (from(i + 1, j) >= from(i, j + 1)) i++;
    else j++;
  }
  return [inOne, inOther];
}

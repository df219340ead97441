import { expect, test } from "vitest";
import { linesOf, withChangesMarked, withShallowIndents } from "./code";
import { toCsv } from "./csv";
import { exactly, parseDuration } from "./format";
import { labelOfKey } from "./names";

test.each([1, 90, 3600, 129_600, 2_678_461])(
  "an SLA of %i seconds survives being shown and typed",
  (seconds) => {
    expect(parseDuration(exactly(seconds))).toBe(seconds);
  },
);

test("a duration needs a unit, and may be typed loosely", () => {
  expect(["1.5H", " 1d12h ", "24", "soon", "-1h", "1 2h", "0s"].map(parseDuration)).toEqual([
    5400,
    129_600,
    undefined,
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  ["postgres://db.example.com:5432/prod.sales.orders", "orders"],
  ["s3://landing/raw/orders.csv", "orders.csv"],
  ["s3://landing.example.com/orders", "orders"],
  ["query/default/traffic.checks.count_rows", "checks.count_rows"],
  ["query/reports/daily.sql", "daily.sql"],
  ["file//", "file//"],
])("%s is called %s", (key, name) => {
  expect(labelOfKey(key).name).toBe(name);
});

test("formulas stay text in a CSV file, and numbers stay numbers", () => {
  expect(toCsv([["=1+1", " @x", "-2", 'a "b", c', -2, null]])).toBe(
    `"'=1+1","' @x","'-2","a ""b"", c",-2,\r\n`,
  );
});

test("deeply indented code keeps its levels and its marks in a narrow panel", () => {
  const lines = linesOf([
    { text: "UPDATE t SET\r\n\t\t\t\t\t\t", marked: false },
    { text: "a = b", marked: true },
    { text: " + 1\r\n\r\n\t\t\tFROM u", marked: false },
  ]);
  expect(lines.map((line) => line.indent)).toEqual([0, 24, 0, 12]);
  expect(withShallowIndents(lines).map((line) => line.indent)).toEqual([0, 4, 0, 2]);
  expect(lines[1]?.pieces).toEqual([
    { text: "a = b", marked: true },
    { text: " + 1", marked: false },
  ]);
});

test("changed code keeps its text, and only the words that differ are marked", () => {
  const texts = [
    "SELECT SUM(a), b\nFROM t WHERE n > 1",
    "SELECT AVG(a),  b\nFROM t WHERE n > 1 AND ok",
  ] as const;
  const marked = withChangesMarked(...texts);
  const joined = (pieces: { text: string }[]) => pieces.map((piece) => piece.text).join("");
  expect(marked.map(joined)).toEqual(texts);
  expect(marked.map((pieces) => joined(pieces.filter((piece) => piece.marked)))).toEqual([
    "SUM",
    "AVGAND ok",
  ]);
});

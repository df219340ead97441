const UNITS: [seconds: number, letter: string][] = [
  [86400, "d"],
  [3600, "h"],
  [60, "m"],
  [1, "s"],
];

export const number = (count: number) => count.toLocaleString("en");

export const plural = (count: number, one: string, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** `logged_query` reads as `Logged query`. */
export function label(code: string): string {
  const words = code
    .replaceAll("_", " ")
    .replace(/\b(sql|dag)\b/, (word) => word.toUpperCase())
    .replace("python", "Python");
  return words.startsWith("dbt") ? words : words.charAt(0).toUpperCase() + words.slice(1);
}

/** In the largest unit that fits, rounded down: `3d`. */
export function roughly(seconds: number): string {
  const [size, letter] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(Math.max(seconds, 0) / size)}${letter}`;
}

/** With nothing rounded away: `1d 12h`. */
export function exactly(seconds: number): string {
  const parts = UNITS.map(([size, letter], at) => {
    const count = Math.floor((seconds % (UNITS[at - 1]?.[0] ?? Infinity)) / size);
    return count ? `${count}${letter}` : "";
  });
  return parts.filter(Boolean).join(" ") || "0s";
}

/** The seconds in a text such as `1d 12h` or `90m`; undefined for any other text. */
export function parseDuration(text: string): number | undefined {
  if (!/^\s*(\d+(\.\d+)?\s*[dhms]\s*)+$/i.test(text)) return undefined;
  const parts = [...text.toLowerCase().matchAll(/([\d.]+)\s*([dhms])/g)];
  const sizes = Object.fromEntries(UNITS.map(([size, letter]) => [letter, size]));
  const seconds = Math.round(
    parts.reduce((sum, [, count, letter = ""]) => sum + Number(count) * (sizes[letter] ?? 0), 0),
  );
  return seconds > 0 && Number.isSafeInteger(seconds) ? seconds : undefined;
}

/** The first names of a list, and how many others there are. */
export const listed = (names: readonly string[], most = 12) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${number(names.length - most)} more` : "");

/** Whether the text holds every word of `wanted`, in any case. */
export const holds = (text: string, wanted: string) =>
  wanted
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

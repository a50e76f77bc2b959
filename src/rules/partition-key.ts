import { NULL_PARTITION } from "../sql/partitions.js";

type HasSpec = { spec: string };

/** Years that tables use as placeholders for "still open" or "unknown", and that are no real dates. */
const SENTINEL = /^(?:000[01]|2099|2999|9999)/;
/** `2026-03-01`, `2026/03/01` or `20260301`, with or without a time after it. */
const DATE = /^((?:19|20)\d\d)([-/_.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?:$|\D|([01]\d|2[0-3])([0-5]\d){0,2}$)/;
const DATE_PARTS = [/(^|_)(y|yr|year|yyyy)$/, /(^|_)(m|mo|mon|month|mm|ym)$/, /(^|_)(d|day|dd)$/];

/** Parses a spec like `dt=2026-03-01/country=NZ`. A value may hold `/`, so only `/name=` starts the next column. */
export function keyOf(spec: string): Map<string, string> {
  const terms = spec ? spec.split(/\/(?=[\p{L}\d_]+=)/u) : [];
  return new Map(terms.map((term) => [term.slice(0, term.indexOf("=")), term.slice(term.indexOf("=") + 1)]));
}

export function dayIn(value: string): string | undefined {
  const [, year, , month, day] = DATE.exec(value) ?? [];
  return year && !SENTINEL.test(year) ? `${year}-${month}-${day}` : undefined;
}

/**
 * Returns a function that gives a partition's day, or "" if the key has no date. A column counts only if all its values
 * are dates, so that ids are not mistaken for days. Of several, the one with the fewest days is used.
 */
export function dayFinder(partitions: HasSpec[]): (partition: HasSpec) => string {
  const keys = partitions.map(({ spec }) => keyOf(spec));
  const columns = [...(keys[0]?.keys() ?? [])];
  const readers = columns
    .filter((column) => isDate(keys.map((key) => key.get(column) ?? "")))
    .map((column) => (key: Map<string, string>) => dayIn(key.get(column) ?? "") ?? "");

  const parts = DATE_PARTS.map((name) => columns.find((column) => name.test(column)));
  if (parts[1] && parts[2]) readers.push((key) => parts.map((column) => key.get(column ?? "")).join("-"));

  const [fewest] = readers
    .map((read) => ({ read, days: new Set(keys.map(read)).size }))
    .sort((a, b) => a.days - b.days);
  return ({ spec }) => fewest?.read(keyOf(spec)) ?? "";
}

function isDate(values: string[]): boolean {
  const known = values.filter((value) => value !== NULL_PARTITION && !SENTINEL.test(value));
  return known.length > 0 && known.every(dayIn);
}

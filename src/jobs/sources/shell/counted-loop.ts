const MAX_ROUNDS = 500;

/** `{1..24}`, `$(seq 1 24)` and `((i = 0; i < 24; i++))`. */
const RANGES = [
  /^\{(?<first>0|[1-9]\d*)\.\.(?<last>[1-9]\d*)\}$/,
  /^(?:\$\(|`)seq (?:(?<first>\d+) )?(?<last>\d+)[)`]$/,
  /^for\s*\(\(\s*(?<name>\w+)\s*=\s*(?<first>\d+)\s*;\s*\$?\k<name>\s*(?<test><=?)\s*(?<last>\d+)\s*;\s*\k<name>\+\+\s*\)\)/,
];

/**
 * The values of a loop's variable, if its header is a range of plain numbers. A body that sleeps or breaks is a wait or
 * a retry, whose rounds are an upper bound and not a count, so it gets no values.
 */
export function countedRounds(header: string, body: string): { name?: string; values: string[] } | undefined {
  const range = RANGES.map((pattern) => pattern.exec(header)?.groups).find(Boolean);
  if (!range || /\b(?:sleep|break)\b/.test(body)) return undefined;
  const first = Number(range.first ?? 1);
  const length = Number(range.last) - first + (range.test === "<" ? 0 : 1);
  if (length < 1 || length > MAX_ROUNDS) return undefined;
  return { name: range.name, values: Array.from({ length }, (_, index) => String(first + index)) };
}

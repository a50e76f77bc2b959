import type { Writing } from "../model/measurement.js";
import { most, tally } from "../rules/partition.js";
import { keyOf } from "../rules/partition-key.js";
import { NULL_PARTITION } from "../sql/partitions.js";
import type { QueryText } from "./query-text.js";
import { type Candidate, type FixSubject, selectedKeys } from "./subject.js";
/** A projection can be a little low, so a file this near the limit counts as oversized. */
export const HEADROOM = 0.8;

const MOST_SALTED = 8;

export const shuffleCost = ({ hasShuffle }: Writing, { arrangesRows }: QueryText): string =>
  hasShuffle && arrangesRows
    ? "It changes which rows share a file, and adds no stage."
    : "It adds a shuffle of the output's rows.";

/** Without `maySalt`, there is no candidate if a partition is too large for one file. */
export function distribute(subject: FixSubject, maySalt = true): Candidate | undefined {
  const { writing, query } = subject;
  const { columns, names, aliases } = selectedKeys(subject);
  const { distributeBy } = query;
  const salt = saltFor(subject, columns, names);
  if (!distributeBy || salt === undefined || names.length === 0 || (salt && !maySalt)) return undefined;
  const what = salt ? "one writer, and spread the largest over as many as they need" : "one writer";
  return {
    summary: `Send each partition's rows to ${what}. ${shuffleCost(writing, query)}`,
    edits: [...aliases, distributeBy([...names, ...(salt ? [salt] : [])].join(", "))],
    settings: {},
  };
}

/** Empty if no partition is too large for one file, and undefined if no stable column could spread it. */
function saltFor({ output, query, limits }: FixSubject, columns: string[], names: string[]): string | undefined {
  const large = tally(output.partitions, limits).filter(({ bytes }) => bytes > HEADROOM * limits.maxFileSize);
  if (large.length === 0) return "";
  const hash = stableHash(query, names);
  if (!hash) return undefined;
  const valuesOf = (spec: string): string[] => columns.map((column) => keyOf(spec).get(column) ?? "");
  // A value that would need quoting could break a shell wrapper, and a date would be another tomorrow.
  const isListable =
    large.length <= MOST_SALTED &&
    large.every(({ spec }) =>
      valuesOf(spec).every((value) => /^[\p{L}\d_ .-]+$/u.test(value) && !/\d{4}-?\d\d-?\d\d/.test(value)),
    );
  if (!isListable) return `pmod(${hash}, ${most(large, ({ needed }) => needed)})`;
  const test = (value: string, index: number): string =>
    `${names[index]} ${value === NULL_PARTITION ? "IS NULL" : `= '${value}'`}`;
  const cases = large.map(
    ({ spec, needed }) => `WHEN ${valuesOf(spec).map(test).join(" AND ")} THEN pmod(${hash}, ${needed})`,
  );
  return `CASE ${cases.join(" ")} ELSE 0 END`;
}

/** Never `rand()`: a retried task would lose or double rows. */
export function stableHash({ items }: QueryText, keys: string[]): string | undefined {
  const columns = items.flatMap(({ name }) => (name && !keys.includes(name) ? name : [])).slice(0, 2);
  return columns.length > 0 ? `murmur_hash(hash(${columns.join(", ")}))` : undefined;
}

import { HEADROOM } from "../estimate/constants.js";
import type { Writing } from "../model/measurement.js";
import { maxOf, tally } from "../rules/partition.js";
import { keyOf } from "../rules/partition-key.js";
import { NULL_PARTITION } from "../sql/partitions.js";
import type { QueryText } from "./query-text.js";
import { type Candidate, type FixSubject, selectedKeys } from "./subject.js";

const MOST_SALTED = 8;

export const shuffleCost = ({ hasShuffle }: Writing, { arrangesRows }: QueryText): string =>
  hasShuffle && arrangesRows
    ? "It changes which rows share a file, and adds no stage."
    : "It adds a shuffle of the output's rows.";

/**
 * Proposes a DISTRIBUTE BY on the partition columns. A partition that is too large for one file is spread by an extra
 * hash key, the salt. If that is needed and `maySalt` is false, nothing is proposed.
 */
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

/** The extra key that spreads large partitions. Empty if none is needed, and undefined if no column can be hashed. */
function saltFor({ output, query, limits }: FixSubject, columns: string[], names: string[]): string | undefined {
  const large = tally(output.partitions, limits).filter(({ bytes }) => bytes > HEADROOM * limits.maxFileSize);
  if (large.length === 0) return "";
  const hash = stableHash(query, names);
  if (!hash) return undefined;
  const valuesOf = (spec: string): string[] => columns.map((column) => keyOf(spec).get(column) ?? "");
  // Name the large partitions only if that is safe: quotes could break a shell wrapper, and dates change every day.
  const isListable =
    large.length <= MOST_SALTED &&
    large.every(({ spec }) =>
      valuesOf(spec).every((value) => /^[\p{L}\d_ .-]+$/u.test(value) && !/\d{4}-?\d\d-?\d\d/.test(value)),
    );
  if (!isListable) return `pmod(${hash}, ${maxOf(large, ({ needed }) => needed)})`;
  const test = (value: string, index: number): string =>
    `${names[index]} ${value === NULL_PARTITION ? "IS NULL" : `= '${value}'`}`;
  const cases = large.map(
    ({ spec, needed }) => `WHEN ${valuesOf(spec).map(test).join(" AND ")} THEN pmod(${hash}, ${needed})`,
  );
  return `CASE ${cases.join(" ")} ELSE 0 END`;
}

/** A hash of up to two selected columns. `rand()` is never used, since a retried task would lose or repeat rows. */
export function stableHash({ items }: QueryText, keys: string[]): string | undefined {
  const columns = items.flatMap(({ name }) => (name && !keys.includes(name) ? name : [])).slice(0, 2);
  return columns.length > 0 ? `murmur_hash(hash(${columns.join(", ")}))` : undefined;
}

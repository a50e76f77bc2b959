import { NULL_PARTITION } from "../../../sql/partitions.js";
import type { Session } from "../../live/dialect.js";
import type { Expression } from "../plan/expression.js";
import { HASH_RANGE, hashOf, type Rows } from "./rows.js";

/** The rows of a source that have one value of the keys. `id` is a hash of the values, for use in SQL. */
export type Stratum = { id: number; values: string[]; rows: number; units: number };

/** `unitsSpanKeys`: some unit has rows under several keys, so rates that differ by key would split it. */
export type Survey = { strata: Stratum[]; unitsSpanKeys: boolean };

export const MOST_STRATA = 50_000;
const BUCKETS = 64;

export const stratumId = (keys: string[]): string => hashOf(keys.map((key) => `cast(${key} AS string)`));

/**
 * Counts rows for each key in one pass. Distinct units are estimated from the least hash in each of a few buckets,
 * which needs no shuffle of the units themselves. Undefined if there are too many keys.
 */
export async function survey(
  session: Session,
  rows: Rows,
  keys: Expression[],
  unitHash: string,
): Promise<Survey | undefined> {
  const names = keys.map((_, index) => `key${index}`);
  const values = keys.map((key, index) => `cast(${rows.sql(key)} AS string) AS ${names[index]}`);
  const hashed = `SELECT ${[...values, `${unitHash} AS h`].join(", ")} FROM ${rows.from}`;
  const buckets = `SELECT ${[...names, "count(*) AS n", "min(h) AS least_hash"].join(", ")} FROM (${hashed}) hashed
    GROUP BY ${[...names, `pmod(h, ${BUCKETS})`].join(", ")}`;
  const result =
    await session.run(`SELECT ${[stratumId(names), "sum(n)", "collect_list(least_hash)", ...names].join(", ")}
    FROM (${buckets}) buckets${names.length > 0 ? ` GROUP BY ${names.join(", ")}` : ""} LIMIT ${MOST_STRATA + 1}`);
  if (result.rows.length > MOST_STRATA) return undefined;

  const sketches = result.rows.map(([, , least]): number[] => JSON.parse(least ?? "[]"));
  const strata = result.rows.map(([id, count, , ...values], index) => ({
    id: Number(id),
    values: values.map((value) => value || NULL_PARTITION),
    rows: Number(count),
    units: Math.min(Number(count), distinctCount(sketches[index] ?? [])),
  }));
  const hashes = sketches.flat();
  return {
    strata: strata.filter((stratum) => stratum.rows > 0).sort((a, b) => b.rows - a.rows || a.id - b.id),
    unitsSpanKeys: new Set(hashes).size < 0.98 * hashes.length,
  };
}

export function distinctCount(leastHashes: number[]): number {
  const empty = BUCKETS - leastHashes.length;
  if (empty > BUCKETS / 8) return Math.round(-BUCKETS * Math.log(empty / BUCKETS));
  const sum = leastHashes.reduce((total, hash) => total + (hash + 1) / HASH_RANGE, empty);
  return Math.round((BUCKETS * (BUCKETS - 1)) / sum);
}

// Counts a source's strata, and builds the SQL that selects the rows of its miniature.

import { SAMPLE_SIZE } from "../../../estimate/constants.js";
import {
  BUCKETS,
  estimateDistinct,
  ratesByGroup,
  rowsIn,
  rowsKept,
  type SampleDemand,
  type SampledStratum,
  stratifiedRates,
  uniformRate,
} from "../../../estimate/sampling-rates.js";
import type { Settings } from "../../../model/settings.js";
import { total } from "../../../numbers.js";
import { NULL_PARTITION } from "../../../sql/partitions.js";
import { quoteTable } from "../../../sql/quote.js";
import type { Cluster } from "../../live/connection/cluster.js";
import type { EngineSession } from "../../live/dialect.js";
import { propertyList } from "../../live/formats/ddl.js";
import { TooManyKeys } from "../../live/method/budget.js";
import { withSettings } from "../../live/settings.js";
import { type Expression, render } from "../plan/expression.js";
import { thresholdOf } from "./copy.js";
import { type SemiJoinDesign, type StratifiedDesign, stratumKeys } from "./design.js";
import { hashOf, lookupQuery, rowHashes, type SourceRows, sourceRows, unitHash } from "./rows.js";
import type { Miniature } from "./store.js";

type QueryContext = { cluster: Cluster; session: EngineSession; settings: Settings; filtered: boolean };
/** `byGroup` says that the strata are the groups of a GROUP BY, and not the values of the partition key. */
type Choice = { strata: SampledStratum[]; byGroup: boolean };
type HashedChoice = Choice & { hash: string };
/** `from` is the SQL that follows FROM in the statement that copies the rows. */
type RowFilter = Choice & { from: string };

/** Chooses the rates and the filter for a stratified sample. `peer` is the miniature of a full join's other side. */
export async function stratifiedRows(
  design: StratifiedDesign,
  demand: SampleDemand,
  peer: Miniature | undefined,
  context: QueryContext,
): Promise<RowFilter> {
  const { source, lookups } = design;
  const tables: string[] = [];
  for (const lookup of lookups) tables.push(await storeQuery(lookupQuery(lookup, context.filtered), context));
  const rows = sourceRows(source, lookups, context.filtered, tables);
  const { hash, ...choice } = await chooseRates(design, rows, demand, peer, context);
  const threshold = thresholdOf(stratumId(stratumKeys(design, choice).map(rows.sql)), choice.strata);
  return { ...choice, from: `${rows.from} WHERE ${hash} < ${threshold}` };
}

export async function semiJoinedRows(
  { source, on }: SemiJoinDesign,
  leader: Miniature,
  context: QueryContext,
): Promise<RowFilter> {
  const selected = on.map((pair, index) => `${render(pair.leader)} AS key${index}`).join(", ");
  const keys = await storeQuery(`SELECT ${selected} FROM ${quoteTable(leader.name)}`, context);
  const rows = sourceRows(source, [], context.filtered);
  const matches = on.map(({ own }, index) => `${rows.sql(own)} = k.key${index}`).join(" AND ");
  return { strata: [], byGroup: false, from: `${rows.from} LEFT SEMI JOIN ${keys} k ON ${matches}` };
}

/** Stores a query's result, since Hive plans a map join reliably only against a table that it knows to be small. */
async function storeQuery(query: string, { cluster, session }: QueryContext): Promise<string> {
  const table = quoteTable(cluster.scratch.newName("keys"));
  const properties = propertyList({ ...cluster.scratch.marks, transactional: "false" });
  await session.run(`CREATE TABLE ${table} STORED AS ORC TBLPROPERTIES (${properties}) AS ${query}`);
  return table;
}

async function chooseRates(
  design: StratifiedDesign,
  rows: SourceRows,
  demand: SampleDemand,
  peer: Miniature | undefined,
  context: QueryContext,
): Promise<HashedChoice> {
  const { source, keys, unit, groups } = design;
  const { columns } = source.table;
  const byUnit = async (): Promise<HashedChoice> => {
    // Only columns that the job reads are hashed, since reading more of them could change the mapper count.
    const read = columns.filter(({ name }) => source.columns.length === 0 || source.columns.includes(name));
    const hashes = unit ? [unitHash(rows, unit)] : rowHashes(rows, source, read);
    const found = await countStrataBy(hashes, rows, keys, context);
    if (!found) {
      const advice = "That is too many for a table: choose a coarser partition key.";
      throw new TooManyKeys(`The partition key has over ${MOST_STRATA} values in ${source.table.name}. ${advice}`);
    }
    const { strata, unitsSpanKeys, hash } = found;
    const rate = unit?.length === 0 ? 1 : (peer?.strata[0]?.rate ?? uniformRate(strata, demand));
    const isUniform = unit?.length === 0 || design.peers.length > 0 || (unit !== undefined && unitsSpanKeys);
    const rated = isUniform
      ? strata.map((stratum) => ({ ...stratum, rate }))
      : stratifiedRates(strata, demand, design.maySkipKeys);
    return { hash, byGroup: false, strata: rated };
  };
  const hasOwnUnit = unit?.some(({ id }) => !keys.some((key) => key.id === id)) ?? true;
  const first = hasOwnUnit || !groups ? await byUnit() : undefined;
  if (first && (!groups || rowsKept(first.strata) <= SAMPLE_SIZE.maxShareInWholeGroups * rowsIn(first.strata)))
    return first;
  // All columns are hashed here, since those that the job reads may be equal in all rows of a group.
  const found = groups && (await countStrataBy(rowHashes(rows, source, columns), rows, groups, context));
  const strata = found ? ratesByGroup(found.strata, demand, design.isJoined) : [];
  const second = found && { hash: found.hash, byGroup: true, strata };
  return second && (!first || rowsKept(second.strata) < rowsKept(first.strata)) ? second : (first ?? byUnit());
}

/** Counts the strata with the first hash that tells at least half of the rows apart, or else with the last hash. */
async function countStrataBy(hashes: string[], rows: SourceRows, keys: Expression[], context: QueryContext) {
  const { session, settings } = context;
  for (const hash of hashes) {
    const count = () => countStrata(session, rows, keys, hash);
    const found = await withSettings(session, settings, { "mapreduce.job.reduces": 1 }, count);
    if (!found) return undefined;
    const isCoarse = total(found.strata.map(({ units }) => units)) < rowsIn(found.strata) / 2;
    if (!isCoarse || hash === hashes.at(-1)) return { ...found, hash };
  }
}

const MOST_STRATA = 50_000;

const stratumId = (keys: string[]): string => hashOf(keys.map((key) => `cast(${key} AS string)`));

/**
 * Counts each stratum's rows in one pass, and estimates its distinct units from the least hash in each of a few
 * buckets, which avoids shuffling the units. Undefined if there are too many strata.
 */
async function countStrata(session: EngineSession, rows: SourceRows, keys: Expression[], unitHash: string) {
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
    units: Math.min(Number(count), estimateDistinct(sketches[index] ?? [])),
  }));
  const hashes = sketches.flat();
  return {
    strata: strata.filter((stratum) => stratum.rows > 0).sort((a, b) => b.rows - a.rows || a.id - b.id),
    // Units that have rows in several strata show as repeated hashes. Unequal rates would split such units.
    unitsSpanKeys: new Set(hashes).size < 0.98 * hashes.length,
  };
}

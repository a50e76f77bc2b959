// Which rows of a source go into its miniature.

import type { Settings } from "../../../model/settings.js";
import { total } from "../../../numbers.js";
import { quoteTable } from "../../../sql/quote.js";
import type { Cluster } from "../../live/connection/cluster.js";
import type { Session } from "../../live/dialect.js";
import { propertyList } from "../../live/formats/ddl.js";
import { TooManyKeys } from "../../live/method/budget.js";
import { withSettings } from "../../live/settings.js";
import type { Follower, Thinned } from "../design/design.js";
import { type Expression, render } from "../plan/expression.js";
import { thresholdOf } from "./copy.js";
import { type Demand, oneRate, type Rated, ratesByGroup, ratesByKey, rowsIn, rowsKept } from "./rates.js";
import { lookupQuery, type Rows, rowHashes, rowsOf, unitHash } from "./rows.js";
import type { Miniature } from "./store.js";
import { MOST_STRATA, type Survey, stratumId, survey } from "./survey.js";

type Picking = { cluster: Cluster; session: Session; settings: Settings; filtered: boolean };
type Choice = { strata: Rated[]; byGroup: boolean };
type HashedChoice = Choice & { hash: string };
/** `from` is the SQL that follows a SELECT's FROM. */
type Picked = Choice & { from: string };

/** Above this share of the rows, thinning whole groups saves too little. */
const TOO_MANY = 0.1;

export const keysOf = (design: Thinned, { byGroup }: Pick<Miniature, "byGroup">): Expression[] =>
  (byGroup && design.groups) || design.keys;

/** `peer` is the miniature of the other side of a full join. */
export async function thinning(
  design: Thinned,
  demand: Demand,
  peer: Miniature | undefined,
  picking: Picking,
): Promise<Picked> {
  const { source, lookups } = design;
  const tables: string[] = [];
  for (const lookup of lookups) tables.push(await stored(lookupQuery(lookup, picking.filtered), picking));
  const rows = rowsOf(source, lookups, picking.filtered, tables);
  const { hash, ...choice } = await chooseRates(design, rows, demand, peer, picking);
  const threshold = thresholdOf(stratumId(keysOf(design, choice).map(rows.sql)), choice.strata);
  return { ...choice, from: `${rows.from} WHERE ${hash} < ${threshold}` };
}

export async function matching({ source, on }: Follower, leader: Miniature, picking: Picking): Promise<Picked> {
  const selected = on.map((pair, index) => `${render(pair.leader)} AS key${index}`).join(", ");
  const keys = await stored(`SELECT ${selected} FROM ${quoteTable(leader.name)}`, picking);
  const rows = rowsOf(source, [], picking.filtered);
  const matches = on.map(({ own }, index) => `${rows.sql(own)} = k.key${index}`).join(" AND ");
  return { strata: [], byGroup: false, from: `${rows.from} LEFT SEMI JOIN ${keys} k ON ${matches}` };
}

/** Hive is sure to join in the mappers only with a table that it knows to be small. */
async function stored(query: string, { cluster, session }: Picking): Promise<string> {
  const table = quoteTable(cluster.scratch.newName("keys"));
  const properties = propertyList({ ...cluster.scratch.marks, transactional: "false" });
  await session.run(`CREATE TABLE ${table} STORED AS ORC TBLPROPERTIES (${properties}) AS ${query}`);
  return table;
}

async function chooseRates(
  design: Thinned,
  rows: Rows,
  demand: Demand,
  peer: Miniature | undefined,
  picking: Picking,
): Promise<HashedChoice> {
  const { source, keys, unit, groups } = design;
  const { columns } = source.table;
  const byUnit = async (): Promise<HashedChoice> => {
    // Reading any other column could change the mappers.
    const read = columns.filter(({ name }) => source.columns.length === 0 || source.columns.includes(name));
    const found = await surveyWith(unit ? [unitHash(rows, unit)] : rowHashes(rows, source, read), rows, keys, picking);
    if (!found) {
      const advice = "That is too many for a table: choose a coarser partition key.";
      throw new TooManyKeys(`The partition key has over ${MOST_STRATA} values in ${source.table.name}. ${advice}`);
    }
    const { strata, unitsSpanKeys, hash } = found;
    const rate = unit?.length === 0 ? 1 : (peer?.strata[0]?.rate ?? oneRate(strata, demand));
    const isUniform = unit?.length === 0 || design.peers.length > 0 || (unit !== undefined && unitsSpanKeys);
    return {
      hash,
      byGroup: false,
      strata: isUniform
        ? strata.map((stratum) => ({ ...stratum, rate }))
        : ratesByKey(strata, demand, design.maySkipKeys),
    };
  };
  const hasOwnUnit = unit?.some(({ id }) => !keys.some((key) => key.id === id)) ?? true;
  const first = hasOwnUnit || !groups ? await byUnit() : undefined;
  if (first && (!groups || rowsKept(first.strata) <= TOO_MANY * rowsIn(first.strata))) return first;
  // The columns that the job reads may not tell the rows of one group apart.
  const found = groups && (await surveyWith(rowHashes(rows, source, columns), rows, groups, picking));
  const second = found && {
    hash: found.hash,
    byGroup: true,
    strata: ratesByGroup(found.strata, demand, design.isJoined),
  };
  return second && (!first || rowsKept(second.strata) < rowsKept(first.strata)) ? second : (first ?? byUnit());
}

/** By the first of `hashes` that tells most rows apart, or else by the last. */
async function surveyWith(
  [hash = "", ...finer]: string[],
  rows: Rows,
  keys: Expression[],
  picking: Picking,
): Promise<(Survey & { hash: string }) | undefined> {
  const { session, settings } = picking;
  const found = await withSettings(session, settings, { "mapreduce.job.reduces": 1 }, () =>
    survey(session, rows, keys, hash),
  );
  if (!found) return undefined;
  const isCoarse = total(found.strata.map(({ units }) => units)) < rowsIn(found.strata) / 2;
  return isCoarse && finer.length > 0 ? surveyWith(finer, rows, keys, picking) : { ...found, hash };
}

// Finds what a statement reads, and whether it shuffles, from Spark's query plan before the statement runs.

import { StatementError } from "../../../cluster/session.js";
import { refusalOf } from "../../../cluster/thrift/refusals.js";
import { filesIn, type Lister, totalBytes } from "../../../model/files.js";
import { numberOf, type Settings } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { total } from "../../../numbers.js";
import { isCode, tokenize } from "../../../sql/lexer.js";
import { analyse } from "../../../sql/parse.js";
import { partitionClause, valuesInPath } from "../../../sql/partitions.js";
import { describeTable, listPartitions } from "../../live/catalogue.js";
import type { EngineSession } from "../../live/dialect.js";
import { unknownSize } from "../../live/method/input-limits.js";
import type { WriteStep } from "../../live/method/method.js";
import { withSettings } from "../../live/settings.js";
import { formatNamed, isInFiles } from "../formats/index.js";
import { BROADCAST_SIZE, READABLE_PLAN } from "../tasks.js";
import { nodesIn, otherSourcesIn, parseSparkPlan, type SparkNode, scansIn } from "./plan.js";

/** `unsampledBytes` is the part of `bytes` that comes from no table, such as a path, and so cannot be sampled. */
export type WriteAnalysis = {
  query?: SparkNode;
  bytes: number;
  unsampledBytes: number;
  hasShuffle: boolean;
  icebergBytes?: number;
};

const SHUFFLES = /^(?:Aggregate|Window|RepartitionByExpression|RebalancePartitions)$/;

export async function analyseSparkWrite(
  { session, statement }: WriteStep,
  sql: string,
  settings: Settings,
  files: Lister,
): Promise<WriteAnalysis> {
  // EXPLAIN does not optimize the query inside CREATE TABLE AS SELECT, so that query is explained alone.
  const text = statement.form === "create-table" ? sql.slice(analyse(sql, statement.database).notes.queryAt) : sql;
  const { root, plans } = await withSettings(session, settings, READABLE_PLAN, async () => {
    const root = await planOf(session, text);
    const hidesQuery = (node: SparkNode): boolean =>
      node.kind.endsWith("Command") || (node === root && statement.form !== "create-table");
    if (!otherSourcesIn(root).some(hidesQuery)) return { root, plans: [root] };
    const plans: SparkNode[] = [];
    for (const source of sourceQueries(text, statement.database)) plans.push(await planOf(session, source));
    return { root, plans };
  });
  const query = statement.form === "insert" ? (root.children.length === 1 ? root.children[0] : undefined) : root;
  const scans = plans.flatMap(scansIn);
  for (const scan of scans) scan.bytes ??= await tableBytes(session, scan.table, files);
  const others = plans.flatMap(otherSourcesIn);
  const unknown = others.find(({ bytes }) => bytes === undefined);
  if (unknown) throw unknownSize(`Spark's plan has a source, ${unknown.kind}, with no statistics`);
  const unsampledBytes = total(others.map(({ bytes = 0 }) => bytes));
  const nodes = nodesIn(root);
  const isShuffle = ({ kind, text }: SparkNode): boolean =>
    SHUFFLES.test(kind) || (/^(?:Sort|Repartition)$/.test(kind) && text.endsWith("true"));
  const joinsLarge = scans.filter(({ bytes = 0 }) => bytes > numberOf(settings, BROADCAST_SIZE)).length > 1;
  const rebalance = nodes.find(({ kind }) => kind === "RebalancePartitions" && root.text.includes("IcebergWrite"));
  return {
    query,
    bytes: total(scans.map(({ bytes = 0 }) => bytes)) + unsampledBytes,
    unsampledBytes,
    hasShuffle: nodes.some(isShuffle) || (joinsLarge && nodes.some(({ kind }) => kind === "Join")),
    icebergBytes: Number(/, (\d+)$/.exec(rebalance?.text ?? "")?.[1]) || undefined,
  };
}

async function planOf(session: EngineSession, sql: string): Promise<SparkNode> {
  const explained = (await session.run(`EXPLAIN COST ${sql}`)).rows[0]?.[0] ?? "";
  // If a statement does not compile, EXPLAIN succeeds and returns the error's text in place of a plan.
  if (/^(?:\S+Exception|Error occurred)/.test(explained)) throw refusalOf("run", explained);
  const root = parseSparkPlan(explained);
  if (!root) throw unknownSize("Spark gave no plan for it");
  return root;
}

/** Each partition's directory takes one DESCRIBE to find, so no more partitions than this are looked up. */
const MOST_DESCRIBED = 200;

/** Sizes a table that has no statistics by listing its files, including partitions outside its directory. */
async function tableBytes(session: EngineSession, name: TableName, files: Lister): Promise<number> {
  const table = await describeTable(session, name);
  if (!table?.location || !isInFiles(table)) throw unknownSize(`${name} does not keep its rows in its own directory`);
  const own = (await files.list(table.location)) ?? [];
  const { partitionColumns } = table;
  // Iceberg, Delta and Hudi do not register their partitions in the catalogue, so there are none to look up.
  if (partitionColumns.length === 0 || formatNamed(table.dataSource?.provider)) return totalBytes(own);

  const seen = new Set(own.map(({ path }) => JSON.stringify(valuesInPath(path, partitionColumns.length))));
  const elsewhere = (await registeredPartitions(session, table)).filter((values) => !seen.has(JSON.stringify(values)));
  const cause = `${name} has no statistics, and over ${MOST_DESCRIBED} partitions with no files in its directory`;
  if (elsewhere.length > MOST_DESCRIBED) throw unknownSize(cause);
  const locations: string[] = [];
  for (const values of elsewhere)
    locations.push((await describeTable(session, name, partitionClause(partitionColumns, values)))?.location ?? "");
  const outside = locations.filter((location) => location && !location.startsWith(`${table.location}/`));
  return totalBytes([...own, ...(await filesIn(files, outside))]);
}

/** The partitions in the catalogue. There are none for a table whose partitions Spark finds by listing files. */
function registeredPartitions(session: EngineSession, table: TableInfo): Promise<string[][]> {
  return listPartitions(session, table).catch((error: unknown) => {
    if (error instanceof StatementError && /partition metadata|filesource partition management/.test(error.message))
      return [];
    throw error;
  });
}

/** Queries that read at least what a statement reads, for table-format commands whose plan hides their sources. */
export function sourceQueries(sql: string, database: string): string[] {
  let depth = 0;
  const outer = tokenize(sql).filter(
    (token) => isCode(token) && (token.text === "(" ? depth++ : token.text === ")" ? --depth : depth) === 0,
  );
  const find = (word: string, from = 0) =>
    outer.find(({ text, start }) => start >= from && text.toUpperCase() === word);
  const start = find("MERGE") && find("USING")?.end;
  const end = start && find("ON", start)?.start;
  const reads = analyse(sql, database).notes.tables.filter(({ role }) => role === "read");
  const others = reads.filter((table) => !start || !end || table.start < start || table.start > end);
  const sources = others.map((table) => sql.slice(table.start, table.end));
  return [...(end ? [sql.slice(start, end)] : []), ...sources].map((source) => `SELECT * FROM ${source}`);
}

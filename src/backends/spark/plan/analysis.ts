// What Spark's plan says of a statement before it runs.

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
import type { Session } from "../../live/dialect.js";
import { unknownSize } from "../../live/method/input-limits.js";
import type { WriteStep } from "../../live/method/method.js";
import { withSettings } from "../../live/settings.js";
import { formatNamed, isInFiles } from "../formats/index.js";
import { BROADCAST_SIZE, READABLE_PLAN } from "../tasks.js";
import { nodesIn, otherSourcesIn, parseSparkPlan, type SparkNode, scansIn } from "./plan.js";

/** `unsampledBytes` are the part of `bytes` that comes from no table, and so cannot be thinned. */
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
  // Spark optimizes the query of a CTAS only when it runs it.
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
  const rebalance = root.text.includes("IcebergWrite")
    ? nodes.find(({ kind }) => kind === "RebalancePartitions")
    : undefined;
  return {
    query,
    bytes: total(scans.map(({ bytes = 0 }) => bytes)) + unsampledBytes,
    unsampledBytes,
    hasShuffle: nodes.some(isShuffle) || (joinsLarge && nodes.some(({ kind }) => kind === "Join")),
    icebergBytes: Number(/, (\d+)$/.exec(rebalance?.text ?? "")?.[1]) || undefined,
  };
}

async function planOf(session: Session, sql: string): Promise<SparkNode> {
  const explained = (await session.run(`EXPLAIN COST ${sql}`)).rows[0]?.[0] ?? "";
  // Spark gives the error of a statement that does not compile in place of its plan.
  if (/^(?:\S+Exception|Error occurred)/.test(explained)) throw refusalOf("run", explained);
  const root = parseSparkPlan(explained);
  if (!root) throw unknownSize("Spark gave no plan for it");
  return root;
}

// The size of what a statement reads on Spark. Where it cannot be found, the statement is not run.

/** Spark names a partition's directory only in a statement of its own. */
const MOST_DESCRIBED = 200;

/** For a table whose size Spark does not know: all of its files, in partitions outside its directory too. */
export async function tableBytes(session: Session, name: TableName, files: Lister): Promise<number> {
  const table = await describeTable(session, name);
  if (!table?.location || !isInFiles(table)) throw unknownSize(`${name} does not keep its rows in its own directory`);
  const own = (await files.list(table.location)) ?? [];
  const { partitionColumns } = table;
  // A table format keeps its partitions to itself.
  if (partitionColumns.length === 0 || formatNamed(table.dataSource?.provider)) return totalBytes(own);

  const seen = new Set(own.map(({ path }) => JSON.stringify(valuesInPath(path, partitionColumns.length))));
  const elsewhere = (await registeredPartitions(session, table)).filter((values) => !seen.has(JSON.stringify(values)));
  if (elsewhere.length > MOST_DESCRIBED)
    throw unknownSize(
      `${name} has no statistics, and over ${MOST_DESCRIBED} partitions with no files in its directory`,
    );
  const locations: string[] = [];
  for (const values of elsewhere)
    locations.push((await describeTable(session, name, partitionClause(partitionColumns, values)))?.location ?? "");
  const outside = locations.filter((location) => location && !location.startsWith(`${table.location}/`));
  return totalBytes([...own, ...(await filesIn(files, outside))]);
}

/** None if the catalogue does not track them, and Spark finds them in the table's directory. */
function registeredPartitions(session: Session, table: TableInfo): Promise<string[][]> {
  return listPartitions(session, table).catch((error: unknown) => {
    if (error instanceof StatementError && /partition metadata|filesource partition management/.test(error.message))
      return [];
    throw error;
  });
}

/** Some formats' commands show no sources in their plan. These queries read the same, or more. */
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
  const sources = [
    ...(end ? [sql.slice(start, end)] : []),
    ...others.map((table) => sql.slice(table.start, table.end)),
  ];
  return sources.map((source) => `SELECT * FROM ${source}`);
}

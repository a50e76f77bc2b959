// The size of what a statement reads on Spark. Where it cannot be found, the statement is not run.

import { StatementError } from "../../../cluster/session.js";
import { filesIn, type Lister, totalBytes } from "../../../model/files.js";
import type { TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { isCode, tokenize } from "../../../sql/lexer.js";
import { analyse } from "../../../sql/parse.js";
import { partitionClause, valuesInPath } from "../../../sql/partitions.js";
import { describeTable, listPartitions } from "../../live/catalogue.js";
import type { Session } from "../../live/dialect.js";
import { unknownSize } from "../../live/method/input-limits.js";
import { formatNamed, isInFiles } from "../formats/index.js";

/** Spark names a partition's directory only in a statement of its own. */
const MOST_DESCRIBED = 200;

/** For a table whose size Spark does not know: all of its files, in partitions outside its directory too. */
export async function bytesOf(session: Session, name: TableName, files: Lister): Promise<number> {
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

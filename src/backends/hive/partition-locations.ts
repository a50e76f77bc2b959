import type { SqlSession } from "../../cluster/session.js";
import type { TableInfo } from "../../model/table.js";
import { inAnyPartition } from "../../sql/partitions.js";
import { quoteTable } from "../../sql/quote.js";
/** The plan of a query names them all at once, where DESCRIBE would take a statement for each. */
export async function partitionLocations(
  session: SqlSession,
  table: TableInfo,
  condition = inAnyPartition(table),
): Promise<string[]> {
  const { rows } = await session.run(`EXPLAIN EXTENDED SELECT * FROM ${quoteTable(table.name)} WHERE ${condition}`);
  const locations = rows.flatMap(([line]) => /^ +location (.*)$/.exec(line ?? "")?.[1] ?? []);
  return [...new Set(locations)].filter((location) => location !== table.location);
}

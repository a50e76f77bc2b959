// A job's own compaction step, run on the twin.

import type { Of } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import { measuredFiles } from "../../../model/writes.js";
import { quoteTable } from "../../../sql/quote.js";
import type { Session } from "../dialect.js";
import { byPartition, liveFilesOf, notAmong } from "../formats/live-files.js";
import { Table } from "../workspace/table.js";
import { runOnTwin } from "./ddl.js";
import { accessOf, type Context } from "./write.js";

/** False if the job has written nothing there, so that there is nothing to compact. */
export async function compact(statement: Of<"compact">, context: Context): Promise<boolean> {
  const table = context.workspace.own(statement.table);
  const [last] = table instanceof Table ? table.writeLog.partitions.slice(-1) : [];
  if (!(table instanceof Table) || !last) return false;
  const { twin } = table;
  const before = await liveFilesOf(twin, accessOf(context));
  await runOnTwin(statement, table, context);
  const live = await liveFilesOf(twin, accessOf(context));
  table.writeLog.keepOnly(new Set(live.map(({ path }) => path)));
  const partitions = byPartition(twin, notAmong(live, before)).map(measuredFiles);
  table.writeLog.add(last.line, { partitions, writing: last.writing });
  if (await reachesAll(statement, twin, context.session))
    table.compaction = context.session.dialect.formatOf(twin).compaction?.(twin, statement) ?? table.compaction;
  return true;
}

/** A step that leaves some of the job's rows alone does not keep their files from piling up. */
async function reachesAll({ condition }: Of<"compact">, twin: TableInfo, session: Session): Promise<boolean> {
  if (condition === undefined) return true;
  const missed = `SELECT 1 FROM ${quoteTable(twin.name)} WHERE NOT coalesce(${condition}\n, false) LIMIT 1`;
  return (await session.run(missed)).rows.length === 0;
}

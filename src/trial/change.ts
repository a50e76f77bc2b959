// UPDATE, DELETE and MERGE, which work on rows that are there already.

import { partitionKeys } from "../cluster/describe.js";
import { type DataFile, totalBytes } from "../cluster/files.js";
import { specOf } from "../cluster/partitions.js";
import { StatementError } from "../cluster/session.js";
import { readSettings, type Settings, withSettings } from "../cluster/settings.js";
import { permitted } from "../cluster/whitelist.js";
import { OWN_QUERY } from "../engines/own-query.js";
import { CheckError } from "../errors.js";
import { formatOf } from "../formats/index.js";
import { quoteIdentifier, quoteTable } from "../script/quote.js";
import { rewrite } from "../script/rewrite.js";
import type { Of, PartitionTerm } from "../script/statement.js";
import { limitSize, size } from "../words.js";
import { byPartition, liveFilesOf, notAmong } from "./new-files.js";
import { conditionOf, coverageOf, type Table } from "./table.js";
import { type Context, reachOf, stepOf } from "./write.js";

export async function changeRows(statement: Of<"change">, context: Context): Promise<void> {
  const { hive, workspace, writer } = context;
  const table = await workspace.table(hive, statement.table);
  const { twin } = table;
  const settings = await readSettings(hive);
  const obstacle = formatOf(twin).whyUnchangeable?.(twin, settings);
  if (obstacle) throw new StatementError("compile", `${statement.verb} cannot change ${statement.table}. ${obstacle}`);
  const isKey = ({ column }: PartitionTerm): boolean => twin.partitionColumns.some(({ name }) => name === column);
  await fill(table, statement.scope.filter(isKey), settings, workspace.mostCopiedBytes, context);

  const before = await liveFilesOf(twin, reachOf(context));
  const target = { name: statement.table, twin: twin.name, replacesAll: false };
  let rewritten = new Set<string>();
  const results = await writer.write({
    ...stepOf(statement, context),
    targets: [target],
    sql: async (substitutes) =>
      rewrite(statement, { read: await workspace.reads(hive, statement, substitutes), write: () => twin.name }),
    run: async (sql) => {
      const { tasks } = await hive.run(sql);
      const live = await liveFilesOf(twin, reachOf(context));
      table.ledger.keepOnly(new Set(live.map(({ path }) => path)));
      const specsOf = (files: DataFile[]): Set<string> => new Set(byPartition(twin, files).map(({ spec }) => spec));
      rewritten = specsOf(notAmong(before, live));
      const kept = specsOf(live);
      const isEmptied = (spec: string): boolean => rewritten.has(spec) && !kept.has(spec);
      table.ledger.markCleared((values) => isEmptied(specOf(partitionKeys(twin), values)));
      return { tasks, written: new Map([[target, { twin, partitions: byPartition(twin, notAmong(live, before)) }]]) };
    },
  });
  table.fill("true");
  const result = results.get(target);
  for (const partition of result?.partitions ?? []) partition.replaces = rewritten.has(partition.spec);
  // Dropping whole files is a change that was measured, and leaves nothing to judge.
  if (result?.partitions.length || rewritten.size === 0) table.ledger.add(statement.line, result);
}

/** Copies production's rows of the partitions that the statement can change, in about as few files as they need. */
async function fill(
  table: Table,
  scope: PartitionTerm[],
  settings: Settings,
  mostBytes: number,
  context: Context,
): Promise<void> {
  const { hive } = context;
  const { twin, under } = table;
  const condition = conditionOf(scope);
  const query = table.rowsBelow(condition);
  if (!under || !query) return;
  const inScope = coverageOf(scope, partitionKeys(under));
  const files = context.workspace.site.productionFiles;
  const partitions = byPartition(under, (await formatOf(under).liveFiles(under, { hive, files })) ?? []);
  const bytes = totalBytes(partitions.flatMap(({ values, files }) => (inScope(values) ? files : [])));
  if (bytes > mostBytes) {
    const cause = `Its twin would have to hold ${size(bytes)} of ${under.name}, and may hold ${limitSize(mostBytes)}`;
    const advice =
      "Compare a partition column with a constant in its condition, or raise sample.maxSize on the base branch.";
    throw new CheckError("unprojectable", `${cause}. ${advice}`);
  }
  const keys = twin.partitionColumns.map(({ name }) => quoteIdentifier(name)).join(", ");
  const copy =
    hive.dialect === "spark"
      ? query.replace("SELECT", `SELECT /*+ REBALANCE${keys && `(${keys})`} */`)
      : `${query}${keys && !twin.buckets ? ` DISTRIBUTE BY ${keys}` : ""}`;
  const into = `INSERT INTO ${quoteTable(twin.name)}${keys && hive.dialect === "hive" ? ` PARTITION (${keys})` : ""}`;
  await withSettings(hive, settings, permitted(settings, OWN_QUERY), () => hive.run(`${into} ${copy}`));
  table.absorb(condition);
}

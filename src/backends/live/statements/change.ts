// UPDATE, DELETE and MERGE, which work on rows that are there already.

import { StatementError } from "../../../cluster/session.js";
import { CheckError } from "../../../errors.js";
import { type DataFile, totalBytes } from "../../../model/files.js";
import type { Settings } from "../../../model/settings.js";
import type { Of, PartitionTerm } from "../../../model/statement.js";
import { partitionKeys } from "../../../model/table.js";
import { specOf } from "../../../sql/partitions.js";
import { rewrite } from "../../../sql/rewrite.js";
import { limitSize, size } from "../../../words.js";
import { byPartition, liveFilesOf, notAmong } from "../formats/live-files.js";
import { readSettings } from "../settings.js";
import { conditionOf, partitionMatcher, type Table } from "../workspace/table.js";
import { accessOf, type Context, stepOf } from "./write.js";

export async function changeRows(statement: Of<"change">, context: Context): Promise<void> {
  const { session, workspace, method } = context;
  const table = await workspace.table(session, statement.table);
  const { twin } = table;
  const settings = await readSettings(session);
  const obstacle = session.dialect.formatOf(twin).whyUnchangeable?.(twin, settings);
  if (obstacle) throw new StatementError("compile", `${statement.verb} cannot change ${statement.table}. ${obstacle}`);
  const isKey = ({ column }: PartitionTerm): boolean => twin.partitionColumns.some(({ name }) => name === column);
  await fill(table, statement.scope.filter(isKey), settings, workspace.mostCopiedBytes, context);

  const before = await liveFilesOf(twin, accessOf(context));
  const target = { name: statement.table, twin: twin.name, replacesAll: false };
  let rewritten = new Set<string>();
  const results = await method.write({
    ...stepOf(statement, context),
    targets: [target],
    sql: async (substitutes) =>
      rewrite(statement, { read: await workspace.reads(session, statement, substitutes), write: () => twin.name }),
    run: async (sql) => {
      const { tasks } = await session.run(sql);
      const live = await liveFilesOf(twin, accessOf(context));
      table.writeLog.keepOnly(new Set(live.map(({ path }) => path)));
      const specsOf = (files: DataFile[]): Set<string> => new Set(byPartition(twin, files).map(({ spec }) => spec));
      rewritten = specsOf(notAmong(before, live));
      const kept = specsOf(live);
      const isEmptied = (spec: string): boolean => rewritten.has(spec) && !kept.has(spec);
      table.writeLog.markCleared((values) => isEmptied(specOf(partitionKeys(twin), values)));
      return { tasks, written: new Map([[target, { twin, partitions: byPartition(twin, notAmong(live, before)) }]]) };
    },
  });
  table.fill("true");
  const result = results.get(target);
  for (const partition of result?.partitions ?? []) partition.replaces = rewritten.has(partition.spec);
  // Dropping whole files is a change that was measured, and leaves nothing to judge.
  if (result?.partitions.length || rewritten.size === 0) table.writeLog.add(statement.line, result);
}

/** Copies production's rows of the partitions that the statement can change, in about as few files as they need. */
async function fill(
  table: Table,
  scope: PartitionTerm[],
  settings: Settings,
  mostBytes: number,
  context: Context,
): Promise<void> {
  const { session } = context;
  const { twin, under } = table;
  const condition = conditionOf(scope);
  const query = table.rowsBelow(condition);
  if (!under || !query) return;
  const inScope = partitionMatcher(scope, partitionKeys(under));
  const files = context.workspace.cluster.production;
  const partitions = byPartition(
    under,
    (await session.dialect.formatOf(under).liveFiles(under, { session, files })) ?? [],
  );
  const bytes = totalBytes(partitions.flatMap(({ values, files }) => (inScope(values) ? files : [])));
  if (bytes > mostBytes) {
    const cause = `Its twin would have to hold ${size(bytes)} of ${under.name}, and may hold ${limitSize(mostBytes)}`;
    const advice =
      "Compare a partition column with a constant in its condition, or raise sample.maxSize on the base branch.";
    throw new CheckError("unprojectable", `${cause}. ${advice}`);
  }
  await session.dialect.copyRows(session, twin, query, settings);
  table.absorb(condition);
}

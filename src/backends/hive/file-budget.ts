import { StatementError } from "../../cluster/session.js";
import { ignoring } from "../../errors.js";
import { totalBytes } from "../../model/files.js";
import type { PartitionFiles } from "../../model/measurement.js";
import { numberOf, type Overrides, type Settings } from "../../model/settings.js";
import type { TableName } from "../../model/statement.js";
import { quoteIdentifier, quoteString, quoteTable } from "../../sql/quote.js";
import { describeCreated } from "../live/catalogue.js";
import { createPlainTable } from "../live/formats/ddl.js";
import { hiveDefinition } from "../live/formats/plain.js";
import { type CountFiles, FileBudget, TooManyFiles } from "../live/method/budget.js";
import { MOST_COUNTED, partitionsCounted, type SplitInsert, splitInsert } from "../live/method/count-files.js";
import type { Execution, MethodOptions, WriteStep } from "../live/method/method.js";
import { withSettings } from "../live/settings.js";
import { asOwnQuery } from "./own-query.js";
import { explain } from "./plan/plan.js";
import { type WriterStage, writerShape, writerStages } from "./plan/writers.js";
import { reducersFor } from "./tasks/engine.js";
import { NO_MERGE } from "./tasks/index.js";
import { permitted } from "./whitelist.js";

const PARTITIONS_PER_TASK = "hive.exec.max.dynamic.partitions.pernode";

/** A task writes one file per partition, so lowering Hive's limit on partitions per task enforces the file budget. */
export class HiveFileBudget extends FileBudget {
  async spend(
    step: WriteStep,
    sql: string,
    writers: number,
    settings: Settings,
    count: CountFiles,
  ): Promise<Execution> {
    const affordable = Math.floor(this.left / Math.max(1, writers));
    if (affordable < 1) throw new TooManyFiles(await count());
    const isTighter = affordable < numberOf(settings, PARTITIONS_PER_TASK);
    try {
      const limit: Overrides = isTighter ? { [PARTITIONS_PER_TASK]: affordable } : {};
      return this.charge(await withSettings(step.session, settings, limit, () => step.run(sql)));
    } catch (error) {
      const wasStopped =
        isTighter && error instanceof StatementError && /20004|too many dynamic partitions/.test(error.message);
      throw wasStopped ? new TooManyFiles(await count()) : error;
    }
  }
}

type CountContext = Pick<MethodOptions, "cluster" | "allow" | "counts"> & {
  settings: Settings;
  /** The statement's writing stages, with `merges` set as in production's query plan. */
  stages: WriterStage[];
  writers: number;
  /** The inverse of the sampling rate for the partition with these key values. */
  scaleOf?: (values: string[]) => number;
};

/** A count is not attempted if it would start more tasks than this. */
const MOST_WRITERS = 2000;
/** Replaces a reducer count above MOST_WRITERS. It gives a lower bound that can still break `files-per-partition`. */
const FEWER_REDUCERS = 128;
const PARTITIONED = /\bPARTITIONED\s+BY\s*\(([^)]*)\)/i;

/**
 * Counts the files of a write that is over the budget, without creating them. The rows go to an unpartitioned table,
 * where each writer leaves one file, and a partition counts one file for each of those that holds a row of it.
 * Undefined if the statement cannot be counted in this way.
 */
export async function countHiveFiles(
  step: WriteStep,
  sql: string,
  context: CountContext,
): Promise<PartitionFiles[] | undefined> {
  const { settings, stages, writers } = context;
  const parts = context.counts ? await splitInsert(step, sql) : undefined;
  const reducers = stages.filter(({ task }) => task.kind === "reduce");
  const hasManyReducers = reducers.some(({ shuffledBytes }) => reducersFor(shuffledBytes, settings) > MOST_WRITERS);
  if (!parts || (writers > MOST_WRITERS && !hasManyReducers)) return undefined;
  const overrides: Overrides = {
    ...permitted(settings, { ...NO_MERGE, "hive.stats.column.autogather": false }),
    ...(hasManyReducers && { "mapreduce.job.reduces": FEWER_REDUCERS }),
  };
  const countWith = (current: Settings) => count(step, parts, { ...context, settings: current });
  return ignoring(StatementError, withSettings(step.session, settings, overrides, countWith));
}

async function count(
  step: WriteStep,
  parts: SplitInsert,
  context: CountContext,
): Promise<PartitionFiles[] | undefined> {
  const { session } = step;
  const { cluster, settings, stages, scaleOf = () => 1 } = context;
  const flat = step.newName("counted");
  const write = await flatWrite(step, parts, flat, context);
  const flatStages = writerStages(await explain(session, write), { twin: flat });
  // With a merge, buckets or a shuffle by partition, the real writers differ, so each partition counts as one file.
  const isBucketed = !!parts.twin?.buckets || /\bCLUSTERED\s+BY\b/i.test(parts.create ?? "");
  const hasSameWriters =
    !isBucketed && !stages.some(({ merges }) => merges) && writerShape(flatStages) === writerShape(stages);
  await session.run(write);

  const bytes = totalBytes((await cluster.server.files.list((await describeCreated(session, flat)).location)) ?? []);
  const created = PARTITIONED.exec(parts.create ?? "")?.[1]?.toLowerCase();
  const keys = parts.twin?.partitionColumns.map(({ name }) => name) ?? created?.match(/\w+/g) ?? [];
  const dynamic = keys.filter((key) => !(key in parts.fixed)).map(quoteIdentifier);
  const values = keys.map((key) =>
    key in parts.fixed ? quoteString(parts.fixed[key] ?? "") : `cast(${quoteIdentifier(key)} AS string)`,
  );
  const byFile = `SELECT ${[...dynamic, "count(*) AS wg_rows"].join(", ")} FROM ${quoteTable(flat)}
    GROUP BY ${[...dynamic, "INPUT__FILE__NAME"].join(", ")}`;
  const query = `SELECT ${[hasSameWriters ? "count(*)" : "1", "sum(wg_rows)", ...values].join(", ")} FROM (${byFile}) files
    ${dynamic.length > 0 ? `GROUP BY ${dynamic.join(", ")}` : ""} LIMIT ${MOST_COUNTED}`;
  return asOwnQuery(session, settings, { "mapreduce.job.reduces": 1 }, async () => {
    const { rows } = await session.run(query);
    // If LIMIT cut the list, the listed partitions share all the bytes. Their files can then only seem larger.
    const bytesPerRow = bytes / rows.reduce((sum, [, count]) => sum + Number(count), 0);
    return bytes > 0 ? partitionsCounted(rows, keys, (partition) => bytesPerRow * scaleOf(partition)) : [];
  });
}

/** Returns a statement that writes the same rows to the unpartitioned table `flat`. For an INSERT, creates `flat`. */
async function flatWrite(step: WriteStep, parts: SplitInsert, flat: TableName, context: CountContext): Promise<string> {
  const { session, targets } = step;
  const { cluster, allow } = context;
  const { before, after, create, twin, columns = [] } = parts;
  const name = quoteTable(flat);
  if (create) return create.replace(quoteTable(targets[0]?.twin ?? ""), name).replace(PARTITIONED, "") + after;
  if (!twin) throw new StatementError("compile", "A directory has no columns to count by.");
  const { transactional: _, transactional_properties: __, ...properties } = twin.properties;
  const layout = { ...twin, columns, partitionColumns: [], buckets: undefined, properties };
  const order = { session, files: cluster.server.files, name: flat, marks: cluster.scratch.marks, allow };
  await session.run(hiveDefinition(createPlainTable(session, flat), layout, order));
  return `${before} INSERT OVERWRITE TABLE ${name} ${after}`;
}

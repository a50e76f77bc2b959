import { filesIn, totalBytes } from "../../../model/files.js";
import type { MeasuredOutput } from "../../../model/measurement.js";
import { total } from "../../../numbers.js";
import { inPartitions, specOf } from "../../../sql/partitions.js";
import { size } from "../../../words.js";
import { listPartitions } from "../catalogue.js";
import type { Cluster } from "../connection/cluster.js";
import type { EngineSession } from "../dialect.js";
import { isTransactional } from "../formats/foreign.js";

const MOST_PARTITIONS = 1000;

/** A note that compares the base's projected files with those that production has now. Empty if there are none. */
export async function noteOnProduction(
  cluster: Cluster,
  session: EngineSession,
  output: MeasuredOutput,
): Promise<string[]> {
  const table = /^\w+\.\w+$/.test(output.table) && (await cluster.production.describe(session, output.table));
  const { partitionLocations } = session.dialect;
  // A table that is appended to, or is transactional, holds the files of several runs, and cannot be compared.
  if (!table || output.appends || isTransactional(table) || !partitionLocations) return [];
  const { partitionColumns } = table;
  const projected = new Map(output.partitions.slice(0, MOST_PARTITIONS).map(({ spec, sizes }) => [spec, sizes]));
  const all = partitionColumns.length > 0 ? await listPartitions(session, table) : [[]];
  const shared = all.filter((values) => projected.has(specOf(partitionColumns, values)));
  if (shared.length === 0) return [];
  const locations =
    partitionColumns.length > 0
      ? await partitionLocations(session, table, inPartitions(partitionColumns, shared))
      : [table.location];
  const files = await filesIn(cluster.production, locations);
  if (files.length === 0) return [];

  const sizes = shared.flatMap((values) => projected.get(specOf(partitionColumns, values)) ?? []);
  const bytes = total(sizes);
  const agrees = Math.abs(sizes.length / files.length - 1) <= 0.2 && Math.abs(bytes / totalBytes(files) - 1) <= 0.35;
  const doubt =
    "The two disagree: production may run with other settings or capacity, or something may rewrite its files.";
  const projection = `The base projects to ${sizes.length} files (${size(bytes)}) in ${output.table}`;
  const actual = `production now has ${files.length} (${size(totalBytes(files))})`;
  return [`${projection}, where ${actual}. ${agrees ? "The two agree." : doubt}`];
}

import { listPartitions, partitionLocations } from "../cluster/catalogue.js";
import { filesIn, totalBytes } from "../cluster/files.js";
import { inPartitions, specOf } from "../cluster/partitions.js";
import type { Session } from "../cluster/session.js";
import { isTransactional } from "../formats/acid.js";
import { total } from "../numbers.js";
import type { Site } from "../scratch/site.js";
import { size } from "../words.js";
import type { MeasuredOutput } from "../writes/measurement.js";

const MOST_PARTITIONS = 1000;

/** A sentence that sets the base's projection beside what its last run left in production, if that is there. */
export async function besideProduction(site: Site, hive: Session, output: MeasuredOutput): Promise<string | undefined> {
  const table = /^\w+\.\w+$/.test(output.table) && (await site.describeProduction(hive, output.table));
  // These hold more than one run's files.
  if (!table || output.appends || isTransactional(table) || table.spark) return undefined;
  const { partitionColumns } = table;
  const projected = new Map(output.partitions.slice(0, MOST_PARTITIONS).map(({ spec, sizes }) => [spec, sizes]));
  const all = partitionColumns.length > 0 ? await listPartitions(hive, table) : [[]];
  const shared = all.filter((values) => projected.has(specOf(partitionColumns, values)));
  if (shared.length === 0) return undefined;
  const locations =
    partitionColumns.length > 0
      ? await partitionLocations(hive, table, inPartitions(partitionColumns, shared))
      : [table.location];
  const files = await filesIn(site.productionFiles, locations);
  if (files.length === 0) return undefined;

  const sizes = shared.flatMap((values) => projected.get(specOf(partitionColumns, values)) ?? []);
  const bytes = total(sizes);
  const agrees = Math.abs(sizes.length / files.length - 1) <= 0.2 && Math.abs(bytes / totalBytes(files) - 1) <= 0.35;
  const doubt =
    "The two disagree: production may run with other settings or capacity, or something may rewrite its files.";
  return `The base projects to ${sizes.length} files (${size(bytes)}) in ${output.table}, where production now has ${files.length} (${size(totalBytes(files))}). ${agrees ? "The two agree." : doubt}`;
}

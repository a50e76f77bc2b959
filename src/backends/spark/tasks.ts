import { numberOf, type Overrides, type Settings } from "../../model/settings.js";

const ADAPTIVE = "spark.sql.adaptive";
export const ADVISORY_SIZE = `${ADAPTIVE}.advisoryPartitionSizeInBytes`;
export const PARALLELISM_FIRST = `${ADAPTIVE}.coalescePartitions.parallelismFirst`;
export const BROADCAST_SIZE = "spark.sql.autoBroadcastJoinThreshold";
const ICEBERG_SIZE = "spark.sql.iceberg.advisory-partition-size";

/** Makes EXPLAIN print every column, and leave out the subqueries that Spark adds only to speed up joins. */
export const READABLE_PLAN: Overrides = {
  "spark.sql.debug.maxToStringFields": 10_000,
  "spark.sql.optimizer.dynamicPartitionPruning.enabled": false,
  "spark.sql.optimizer.runtime.bloomFilter.enabled": false,
};

/** Settings that imitate this many cores, since Spark makes at least one scan or shuffle task for each core. */
export function coreSettings(cores: number | undefined, settings: Settings): Overrides {
  if (!cores) return {};
  const wanted = {
    "spark.sql.leafNodeDefaultParallelism": cores,
    [`${ADAPTIVE}.coalescePartitions.minPartitionNum`]: cores,
  };
  const coalescesByCores = settings[PARALLELISM_FIRST]?.toLowerCase() !== "false";
  return Object.fromEntries(
    Object.entries(wanted).filter(([key]) => !(key in settings) && (coalescesByCores || !key.startsWith(ADAPTIVE))),
  );
}

/** Scales adaptive execution's size thresholds by the sampling rate, since it decides by actual shuffled bytes. */
export function scaledAdaptiveSizes(rate: number, settings: Settings, icebergBytes?: number): Overrides {
  const sizeOf = (key: string, fallback = 0): [string, number] => [key, numberOf(settings, key) || fallback];
  const sizes: [string, number][] = [
    sizeOf(ADVISORY_SIZE, 2 ** 26),
    sizeOf(`${ADAPTIVE}.coalescePartitions.minPartitionSize`),
    sizeOf(`${ADAPTIVE}.skewJoin.skewedPartitionThresholdInBytes`),
    sizeOf(`${ADAPTIVE}.autoBroadcastJoinThreshold`, numberOf(settings, BROADCAST_SIZE)),
    [ICEBERG_SIZE, icebergBytes ?? 0],
  ];
  return Object.fromEntries(sizes.flatMap(([key, bytes]) => (bytes > 0 ? [[key, Math.ceil(bytes * rate)]] : [])));
}

/** Counts the tasks that wrote these files, by the task number that every format puts in a file's name. */
export function countWriterTasks(paths: string[]): number {
  const taskOf = (path: string) => /(?:^|\/)(?:part-)?(\d{5})-[^/]*$|_(\d+)-\d+-\d+[^/]*$/.exec(path)?.slice(1).join();
  return new Set(paths.map(taskOf)).size;
}

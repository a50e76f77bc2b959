import { numberOf, type Overrides, type Settings } from "../../model/settings.js";

const ADAPTIVE = "spark.sql.adaptive";
export const ADVISORY_SIZE = `${ADAPTIVE}.advisoryPartitionSizeInBytes`;
export const PARALLELISM_FIRST = `${ADAPTIVE}.coalescePartitions.parallelismFirst`;
export const BROADCAST_SIZE = "spark.sql.autoBroadcastJoinThreshold";
const ICEBERG_SIZE = "spark.sql.iceberg.advisory-partition-size";

/** Shows every column, and leaves out the subqueries that only speed a join up. */
export const READABLE_PLAN: Overrides = {
  "spark.sql.debug.maxToStringFields": 10_000,
  "spark.sql.optimizer.dynamicPartitionPruning.enabled": false,
  "spark.sql.optimizer.runtime.bloomFilter.enabled": false,
};

/** Spark cuts its input, and coalesces a shuffle, into at least as many tasks as it has cores. */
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

/** Adaptive execution decides by the bytes that are really shuffled, so its sizes shrink with the sample. */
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

/** The tasks that wrote these files. Each format has a task's number in a file's name. */
export function countWriterTasks(paths: string[]): number {
  const taskOf = (path: string) => /(?:^|\/)(?:part-)?(\d{5})-[^/]*$|_(\d+)-\d+-\d+[^/]*$/.exec(path)?.slice(1).join();
  return new Set(paths.map(taskOf)).size;
}

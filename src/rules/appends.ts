// A partition as it will stand after many runs.
import type { Compaction } from "../model/compaction.js";
import type { MeasuredOutput, PartitionFiles } from "../model/measurement.js";
import { total } from "../numbers.js";

/** An overwrite clears what earlier runs left, however often the job runs. */
export const runsOf = (output: MeasuredOutput, runsPerPartition = 1): number => (output.appends ? runsPerPartition : 1);

/**
 * If something tidies the output, the files that it leaves after all runs. The central figure is half-way between two
 * tidyings, and the range goes from just after one to just before the next. Other outputs are returned as they are.
 */
export function settled(output: MeasuredOutput, runsPerPartition?: number): MeasuredOutput {
  const { maintenance, partitions, extremes = [] } = output;
  const runs = runsOf(output, runsPerPartition);
  if (runs === 1 || !maintenance || "lacking" in maintenance) return output;
  const at = (phase: number, written: PartitionFiles[]): PartitionFiles[] =>
    written.map((partition) => ({ ...partition, sizes: afterRuns(partition.sizes, runs, maintenance, phase) }));
  return {
    ...output,
    appends: false,
    tidiedBy: maintenance.by,
    partitions: at(0.5, partitions),
    extremes: [...extremes.map((edge) => at(0.5, edge)), at(0, partitions), at(1, partitions)],
  };
}

function afterRuns(sizes: number[], runs: number, compaction: Compaction, phase: number): number[] {
  const { files = 1, fileBytes, fixedBytes = 0 } = compaction;
  const repeated = (times: number): number[] => Array.from({ length: times }, () => sizes).flat();
  const every = compaction.runs ?? Math.ceil(files / Math.max(1, sizes.length));
  if (runs < every || sizes.length === 0) return repeated(runs);
  const loose = Math.min(runs - 1, Math.floor(phase * every));
  const fixed = sizes.every((size) => size > fixedBytes) ? fixedBytes : 0;
  const bytes = (total(sizes) - fixed * sizes.length) * (runs - loose);
  const count = fileBytes ? Math.ceil(bytes / fileBytes) : sizes.length;
  return [...Array<number>(count).fill(fixed + bytes / count), ...repeated(loose)];
}

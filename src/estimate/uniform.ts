// Extrapolates the files that a uniform sample wrote to those of a full run.

import type { FileLimit } from "../model/compaction.js";
import type { PartitionWrite } from "../model/writes.js";
import { grouped, total } from "../numbers.js";
import { UNIFORM } from "./constants.js";
import { fileSizeModel, type SizeCurve } from "./file-size.js";
import { expectedWriters, fileShares, reachableWriters } from "./occupancy.js";

/** A partition as the trial wrote it, with the number of rows in each of its files. */
export type SampledPartition = PartitionWrite & { rows: number[] };

/** `writers` counts the trial's tasks that wrote a file. After a shuffle, production's count may differ a little. */
export type UniformSample = {
  partitions: SampledPartition[];
  rate: number;
  writers: number;
  limit: FileLimit;
  hasShuffle: boolean;
};

/**
 * Rows are divided by the rate (Horvitz-Thompson), and the occupancy formula gives the files. A partition with too few
 * rows to show its reachable writers takes the median of the five smallest partitions that have enough.
 */

export function extrapolateUniform({ partitions, rate, writers, limit, hasShuffle }: UniformSample): PartitionWrite[] {
  const { enoughRows, bytesError, shuffleError } = UNIFORM;
  const curve = curveFromFiles(partitions, limit.fixedBytes);
  const reachableIn = (rows: number[]) => reachableWriters(rows.length, total(rows), Math.max(writers, rows.length));
  const filled = partitions.map(({ rows }) => rows).filter((rows) => total(rows) >= enoughRows);
  const smallest = filled.sort((a, b) => total(a) - total(b)).slice(0, 5);
  const medianReachable = smallest.map(reachableIn).sort((a, b) => a - b)[smallest.length >> 1] ?? writers;

  return partitions.map(({ rows: sampleRows, ...partition }) => {
    const kept = total(sampleRows);
    const ascending = sampleRows.toSorted((a, b) => a - b);
    const reachable = kept >= enoughRows ? reachableIn(sampleRows) : Math.max(sampleRows.length, medianReachable);
    const sizeOf = fileSizeModel(curve, sampleRows, total(partition.sizes));
    const filesAt = (moreWriters: number, moreBytes: number, rows = kept / rate): number[] => {
      const count = Math.max(
        1,
        Math.round(expectedWriters(reachable > 1.5 ? reachable * moreWriters : reachable, rows)),
      );
      const sizeWithError = (some: number): number => sizeOf(some) * moreBytes;
      return fileShares(ascending, count, false).flatMap((share) => rollFiles(share * rows, sizeWithError, limit));
    };
    const writersError = hasShuffle ? shuffleError : 1;
    const noise = 1 + 2 / Math.sqrt(kept);
    // If a sampled partition has only a few rows, rarer ones were missed: the top of the range adds one more.
    const unseen = kept < enoughRows ? filesAt(writersError, 1, 1 / rate) : [];
    const extremes = [
      [...filesAt(writersError, 1 / bytesError / noise ** 2, (kept / rate) * noise), ...unseen],
      filesAt(1 / writersError, bytesError * noise ** 2, kept / rate / noise),
    ];
    return { ...partition, sizes: filesAt(1, 1), extremes };
  });
}

/** The sizes of one writer's files. A writer starts a new file whenever it reaches the limit on rows or on bytes. */
function rollFiles(rows: number, sizeOf: (rows: number) => number, limit: FileLimit): number[] {
  const perFile = Math.min(limit.rows ?? Infinity, ((limit.bytes ?? Infinity) / sizeOf(rows)) * rows);
  if (rows <= perFile) return [sizeOf(rows)];
  const full = Math.ceil(rows / perFile) - 1;
  return [...Array<number>(full).fill(sizeOf(perFile)), sizeOf(rows - full * perFile)];
}

/** Builds a size curve by putting the sample's files in bins a factor of four apart in rows, and averaging each bin. */
function curveFromFiles(partitions: SampledPartition[], fixedBytes: number | undefined): SizeCurve {
  const files = partitions.flatMap(({ rows, sizes }) =>
    rows.map((count, index) => ({ rows: count, bytes: sizes[index] ?? 0 })),
  );
  const most = files.reduce((highest, { rows }) => Math.max(highest, rows), 1);
  const steps = grouped(files, ({ rows }) => String(Math.floor(Math.log2(most / Math.max(1, rows)) / 2)));
  const mean = (step: SizeCurve, key: "rows" | "bytes"): number => total(step.map((file) => file[key])) / step.length;
  const points = steps
    .map((step) => ({ rows: mean(step, "rows"), bytes: mean(step, "bytes") }))
    .sort((a, b) => a.rows - b.rows);
  const smallest = points[0]?.bytes ?? 0;
  const empty = fixedBytes && fixedBytes < smallest ? fixedBytes : Math.min(1000, 0.9 * smallest);
  return [{ rows: 0, bytes: empty }, ...points];
}

/**
 * The partitions that the sample missed, as a share of those that it wrote, by the bias-corrected Chao1 estimator:
 * f1 * (f1 - 1) / (2 * (f2 + 1)), where f1 and f2 count the partitions with exactly one and exactly two rows.
 */
export function unseenPartitionShare(partitions: SampledPartition[]): number {
  const withRows = (count: number): number => partitions.filter(({ rows }) => total(rows) === count).length;
  const [once, twice] = [withRows(1), withRows(2)];
  return (once * (once - 1)) / (2 * (twice + 1)) / Math.max(1, partitions.length);
}

// From the files that a uniform sample wrote on Spark, to those of the full run.

import type { FileLimit } from "../model/compaction.js";
import type { PartitionWrite } from "../model/writes.js";
import { grouped, total } from "../numbers.js";
import { fileSizeModel, type SizeCurve } from "./file-size.js";
import { expectedWriters, fileShares, reachableWriters } from "./occupancy.js";

export type SampledPartition = PartitionWrite & { rows: number[] };

/** `writers` are the tasks that wrote. After a shuffle, the sample's count of them is only near production's. */
export type UniformSample = {
  partitions: SampledPartition[];
  rate: number;
  writers: number;
  limit: FileLimit;
  hasShuffle: boolean;
};

/** With fewer rows than this, a partition's own files say little of how many writers can reach it. */
const TELLING_ROWS = 8;
const BYTES_DOUBT = 1.3;
const SHUFFLE_DOUBT = 1.25;

export function extrapolateUniform({ partitions, rate, writers, limit, hasShuffle }: UniformSample): PartitionWrite[] {
  const curve = curveFromFiles(partitions, limit.fixedBytes);
  const reachIn = ({ rows }: SampledPartition): number =>
    reachableWriters(rows.length, total(rows), Math.max(writers, rows.length));
  const telling = partitions
    .filter(({ rows }) => total(rows) >= TELLING_ROWS)
    .sort((a, b) => total(a.rows) - total(b.rows));
  const thinnest = telling
    .slice(0, 5)
    .map(reachIn)
    .sort((a, b) => a - b);
  const thinReach = thinnest[thinnest.length >> 1] ?? writers;

  return partitions.map((seen) => {
    const { rows: sampleRows, ...partition } = seen;
    const kept = total(sampleRows);
    const reachable = kept >= TELLING_ROWS ? reachIn(seen) : Math.max(sampleRows.length, thinReach);
    const sizeOf = fileSizeModel(curve, sampleRows, total(seen.sizes));
    const filesAt = (moreWriters: number, moreBytes: number, rows = kept / rate): number[] => {
      const count = Math.max(
        1,
        Math.round(expectedWriters(reachable > 1.5 ? reachable * moreWriters : reachable, rows)),
      );
      return fileShares(
        sampleRows.toSorted((a, b) => a - b),
        count,
        false,
      ).flatMap((share) => rollFiles(share * rows, (some) => sizeOf(some) * moreBytes, limit));
    };
    const doubt = hasShuffle ? SHUFFLE_DOUBT : 1;
    const noise = 1 + 2 / Math.sqrt(kept);
    // A tail that reaches down to so few rows goes on below them, where the sample got none.
    const unseen = kept < TELLING_ROWS ? filesAt(doubt, 1, 1 / rate) : [];
    const extremes = [
      [...filesAt(doubt, 1 / BYTES_DOUBT / noise ** 2, (kept / rate) * noise), ...unseen],
      filesAt(1 / doubt, BYTES_DOUBT * noise ** 2, kept / rate / noise),
    ];
    return { ...partition, sizes: filesAt(1, 1), extremes };
  });
}

/** One writer's rows, in as many files as its limits make it start. */
function rollFiles(rows: number, sizeOf: (rows: number) => number, limit: FileLimit): number[] {
  const perFile = Math.min(limit.rows ?? Infinity, ((limit.bytes ?? Infinity) / sizeOf(rows)) * rows);
  if (rows <= perFile) return [sizeOf(rows)];
  const full = Math.ceil(rows / perFile) - 1;
  return [...Array<number>(full).fill(sizeOf(perFile)), sizeOf(rows - full * perFile)];
}

/** The mean file at each fourfold step of rows. */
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

/** Chao's estimate of the partitions that got no row, as a share of those that did. */
export function unseenPartitionShare(partitions: SampledPartition[]): number {
  const [once, twice] = [1, 2].map((count) => partitions.filter(({ rows }) => total(rows) === count).length) as [
    number,
    number,
  ];
  return (once * (once - 1)) / (2 * (twice + 1)) / Math.max(1, partitions.length);
}

// What one statement wrote to one table.

import type { DataFile } from "./files.js";
import type { MeasuredOutput } from "./measurement.js";
/** The files that a statement added to one partition of a twin. */
export type NewFiles = { values: string[]; spec: string; files: DataFile[] };

/** The files that one statement would add to one partition in production. */
export type PartitionWrite = {
  values: string[];
  spec: string;
  sizes: number[];
  /** The same at each edge of what is known. Every projection has the same number of them. */
  extremes?: number[][];
  estimated?: true;
  /** They take the place of files that were there, so runs do not pile them up. */
  replaces?: boolean;
  /** The twin's files that stand for them. */
  paths: string[];
};

export type TargetWrite = Pick<MeasuredOutput, "writers" | "writing" | "thin"> & { partitions: PartitionWrite[] };

export const measuredFiles = ({ values, spec, files }: NewFiles): PartitionWrite => ({
  values,
  spec,
  sizes: files.map(({ bytes }) => bytes),
  paths: files.map(({ path }) => path),
});

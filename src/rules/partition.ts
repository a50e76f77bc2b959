import type { Limits } from "../config/schema.js";
import type { PartitionFiles } from "../model/measurement.js";

/** A partition as the rules see it: after `runs` runs, each of which adds files of these `sizes`. */
export type Partition = {
  spec: string;
  sizes: number[];
  runs: number;
  files: number;
  bytes: number;
  needed: number;
  surplus: number;
};

export const sum = <Item>(items: Item[], amount: (item: Item) => number): number =>
  items.reduce((total, item) => total + amount(item), 0);

export const maxOf = <Item>(items: Item[], amount: (item: Item) => number): number =>
  items.reduce((highest, item) => Math.max(highest, amount(item)), 0);

export const filesNeeded = (bytes: number, limits: Limits): number =>
  Math.max(1, Math.ceil(bytes / limits.targetFileSize));

export function tally(written: PartitionFiles[], limits: Limits, runs = 1): Partition[] {
  return written
    .filter(({ sizes }) => sizes.length > 0)
    .map(({ spec, sizes }) => {
      const [files, bytes] = [sizes.length * runs, sum(sizes, Number) * runs];
      const needed = filesNeeded(bytes, limits);
      return { spec, sizes, runs, files, bytes, needed, surplus: Math.max(0, files - needed) };
    });
}

export const hasSmallAverage = ({ bytes, files }: Partition, limits: Limits): boolean =>
  bytes / files < limits.minAverageFileSize;

export const filesWhere = ({ sizes, runs }: Partition, test: (size: number) => boolean): number =>
  sizes.filter(test).length * runs;

export const worstFirst = (partitions: Partition[]): Partition[] =>
  partitions.toSorted((a, b) => b.surplus - a.surplus || a.bytes - b.bytes);

/** The file sizes that result if `bytes` are split evenly into just as many files as they need. */
export function evenFiles(bytes: number, limits: Limits): number[] {
  const files = filesNeeded(bytes, limits);
  return Array<number>(files).fill(bytes / files);
}

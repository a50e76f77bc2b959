import type { DataFile } from "../model/files.js";
import { naturally } from "../numbers.js";
import { most } from "../rules/partition.js";
import { dayFinder } from "../rules/partition-key.js";

const DAY_MS = 86_400_000;

/** The partitions of the latest so many days in the key. Undefined if the key has no date. */
export function latestDays<Partition extends { spec: string }>(
  partitions: Partition[],
  count: number,
): Partition[] | undefined {
  const dayOf = dayFinder(partitions);
  const days = [...new Set(partitions.map(dayOf))].filter(Boolean).sort(naturally);
  const latest = new Set(days.slice(-count));
  return days.length > 0 ? partitions.filter((partition) => latest.has(dayOf(partition))) : undefined;
}

export function writtenWithin<Partition extends { files: DataFile[] }>(
  partitions: Partition[],
  days: number,
  now: number,
): Partition[] {
  return partitions.filter(({ files }) => most(files, ({ modified }) => modified) > now - days * DAY_MS);
}

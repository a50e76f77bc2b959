import type { DataFile } from "../model/files.js";
import { naturally } from "../numbers.js";
import { maxOf } from "../rules/partition.js";
import { dayFinder } from "../rules/partition-key.js";

const DAY_MS = 86_400_000;

/** The partitions of the latest `count` dates in the partition key. Undefined if the key holds no date. */
export function latestDays<Item extends { spec: string }>(partitions: Item[], count: number): Item[] | undefined {
  const dayOf = dayFinder(partitions);
  const days = [...new Set(partitions.map(dayOf))].filter(Boolean).sort(naturally);
  const latest = new Set(days.slice(-count));
  return days.length > 0 ? partitions.filter((partition) => latest.has(dayOf(partition))) : undefined;
}

export function writtenWithin<Item extends { files: DataFile[] }>(all: Item[], days: number, now: number): Item[] {
  return all.filter(({ files }) => maxOf(files, ({ modified }) => modified) > now - days * DAY_MS);
}

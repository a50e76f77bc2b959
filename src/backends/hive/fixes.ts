import { HEADROOM } from "../../estimate/constants.js";
import { distribute, shuffleCost, stableHash } from "../../fixes/distribute.js";
import { type Candidate, dynamicColumns, type FixSubject, neededBy } from "../../fixes/subject.js";
import { numberOf, type Overrides } from "../../model/settings.js";
import { tally } from "../../rules/partition.js";
import { counted } from "../../words.js";
import { MERGE_TRIGGER, mergeSwitchOf } from "./merge.js";
import { sortingPartitions } from "./tasks/index.js";

export function hiveFixes(subject: FixSubject): Candidate[] {
  const { output, writing, prefersMerge } = subject;
  const makers =
    dynamicColumns(writing, output).length > 0 && output.partitions.length > 1
      ? [distribute, sortPartitions, merge]
      : [merge, fewerReducers, gather];
  return [...new Set([...(prefersMerge ? [merge] : []), ...makers])].flatMap((make) => make(subject) ?? []);
}

function sortPartitions({ output, writing, query, limits }: FixSubject): Candidate | undefined {
  const isTooLarge = tally(output.partitions, limits).some(({ bytes }) => bytes > HEADROOM * limits.maxFileSize);
  if (isTooLarge || query.arrangesRows) return undefined;
  const known = Object.entries(sortingPartitions(true)).filter(([key]) => key in writing.settings);
  const summary = `Have Hive sort the rows by partition, so that each has one writer. ${shuffleCost(writing, query)}`;
  return { summary, edits: [], settings: Object.fromEntries(known.slice(-1)) };
}

function merge({ writing, query, limits }: FixSubject): Candidate | undefined {
  if (query.arrangesRows || writing.isTransactional) return undefined;
  const atLeast = (key: string, bytes: number): Overrides =>
    numberOf(writing.settings, key) < bytes ? { [key]: bytes } : {};
  const trigger = atLeast(MERGE_TRIGGER, limits.minAverageFileSize);
  const size = numberOf(writing.settings, "hive.merge.size.per.task");
  const isSizeSound = size >= 2 * limits.minAverageFileSize && size <= limits.maxFileSize / 2;
  const settings = {
    ...(!writing.mergeTrigger && { [mergeSwitchOf(writing.settings, writing.hasShuffle)]: true }),
    ...trigger,
    ...(!isSizeSound && { "hive.merge.size.per.task": limits.targetFileSize }),
  };
  const summary = `Have ${writing.engine} merge the small files after the write. It adds a stage that rewrites them.`;
  return Object.keys(settings).length > 0 ? { summary, edits: [], settings } : undefined;
}

function fewerReducers(subject: FixSubject): Candidate | undefined {
  if (!subject.writing.hasShuffle) return undefined;
  const count = neededBy(subject);
  const summary = `Write with ${counted(count, "reducer")}. Every stage of the statement gets that many, so it may run longer.`;
  // Hive lists the reducer count under its newer name, but the default whitelist allows setting only the older name.
  const previous = { "mapred.reduce.tasks": subject.writing.settings["mapreduce.job.reduces"] ?? "-1" };
  return { summary, edits: [], settings: { "mapred.reduce.tasks": count }, previous };
}

function gather(subject: FixSubject): Candidate | undefined {
  const { query, writing } = subject;
  const hash = stableHash(query, []);
  const count = neededBy(subject);
  if (!query.distributeBy || !hash) return undefined;
  const summary = `Send the rows to ${counted(count, "writer")}. ${shuffleCost(writing, query)}`;
  return { summary, edits: [query.distributeBy(`pmod(${hash}, ${count})`)], settings: {} };
}

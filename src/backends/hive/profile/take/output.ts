// Records what today's runs have left in a table that some job writes.
import { totalBytes } from "../../../../model/files.js";
import { grouped } from "../../../../numbers.js";
import type { OutputProfile } from "../../../../profile/format.js";
import { isTransactional } from "../../../live/formats/foreign.js";
import { byPartition } from "../../../live/formats/live-files.js";
import { tasksThatWrote } from "../../parallelism/task-files.js";
import type { LiveTable } from "./tables.js";

const MOST = { runs: 40, partitions: 2000 };

/** For one write: the value of each partition column that it fixes. */
export type FixedKey = (string | undefined)[];

/** Undefined for a transactional table, whose directories mix the files of several runs. */
export async function outputOf(
  table: LiveTable,
  writes: FixedKey[],
  mergedBytes: number,
): Promise<OutputProfile | undefined> {
  const { info, listing, real, shown, dated } = table;
  if (!listing || isTransactional(info) || real.length === 0) return undefined;
  const by = [...info.partitionColumns.keys()].filter(
    (at) => dated.includes(at) || writes.some((fixed) => fixed[at] !== undefined),
  );
  const valuesOf = (partition: number): string[] => by.map((at) => shown[partition]?.[at] ?? "");
  const all = grouped([...real.keys()], (partition) => JSON.stringify(valuesOf(partition)));
  // The runs that the jobs would write again come first, and the newest before the older.
  const fits = ([partition = 0]: number[]): number =>
    Math.max(...writes.map((fixed) => fixed.filter((value, at) => value === shown[partition]?.[at]).length));
  let partitions = 0;
  const chosen = all
    .toReversed()
    .sort((a, b) => fits(b) - fits(a))
    .slice(0, MOST.runs)
    .filter((run, at) => {
      partitions += run.length;
      return at === 0 || partitions <= MOST.partitions;
    });

  const output: OutputProfile = { by: by.map((at) => info.partitionColumns[at]?.name ?? ""), runs: [] };
  for (const run of all.filter((one) => chosen.includes(one))) {
    const files = await listing.filesOf(run.map((partition) => real[partition] ?? []));
    output.runs.push({
      values: valuesOf(run[0] ?? 0),
      partitions: run.length,
      files: files.length,
      bytes: totalBytes(files),
    });
    if (run !== chosen[0]) continue;
    const depth = info.partitionColumns.length;
    const inEach = byPartition(info, files).map((one) =>
      one.files.map((file) => ({ ...file, path: file.path.split("/").slice(depth).join("/") })),
    );
    const tasks = tasksThatWrote(inEach, mergedBytes) ?? 0;
    if (tasks > 1) output.tasks = tasks;
  }
  return output;
}

// Times checks of a table that no sandbox could hold: its profile is enlarged until production would start 4,000 mappers.
import { readFileSync, writeFileSync } from "node:fs";
import type { Platform } from "../../support/platform.js";
import { runCheck } from "../../support/runs.js";
import type { Change } from "./changes.js";

const [MAPPERS, FILE_BYTES] = [4000, 2 ** 27];
export const GOAL_SECONDS = 90;
/** Hive's and writegate's own sizes. No slots are known, so there is a mapper for each file. */
const STOCK = {
  hive: {},
  sample: {},
  limits: {},
  settings: { "hive.exec.dynamic.partition.mode": "nonstrict", "hive.optimize.sort.dynamic.partition.threshold": -1 },
};

/** A value that occurs a few times stands for more such values, and a common one gets more rows. */
const enlargedBands = (bands, times: number) =>
  bands.map(([values, rows, , ...name]) =>
    values > 1000
      ? [values * times, rows * times, Math.min(MAPPERS, rows / values)]
      : [values, rows * times, MAPPERS, ...name],
  );

function enlarge(table, times: number): void {
  const { contents } = table;
  const files = Math.round((contents.bytes * times) / FILE_BYTES);
  const { rows, rawBytes } = contents.statistics;
  Object.assign(contents, { rows: contents.rows * times, bytes: files * FILE_BYTES, files, fileSizes: [FILE_BYTES] });
  Object.assign(contents.statistics, { rows: rows * times, rawBytes: rawBytes * times });
  for (const one of [...Object.values(contents.columns), ...contents.keys]) one.bands = enlargedBands(one.bands, times);
  for (const key of contents.keys) key.files = files;
  table.partitions = table.partitions.map(([values]) => [values, files, contents.bytes]);
}

/** Gives the longest time. Each check starts and stops the embedded Hive, as one on a hosted runner does. */
export async function timeLargeChecks(path: string, jobs: Change[], platform: Platform): Promise<number> {
  const profile = JSON.parse(readFileSync(path, "utf8"));
  const times = (MAPPERS * FILE_BYTES) / profile.tables["src.clicks"].contents.bytes;
  for (const name of ["src.clicks", "src.payments"]) enlarge(profile.tables[name], times);
  const large = path.replace(/\.json$/, ".large.json");
  writeFileSync(large, JSON.stringify(profile));
  let longest = 0;
  for (const job of jobs) {
    const { verdict, reason, outputs, seconds } = await runCheck(job, { ...platform, ...STOCK }, [
      "--profile",
      large,
      "--no-fix",
    ]);
    const figures = outputs[0] ? `${outputs[0].writers} writers, ${outputs[0].files} files` : reason;
    console.log(`${job.name.padEnd(30)} ${seconds.toFixed(0).padStart(4)} s  ${verdict}, ${figures}`);
    longest = Math.max(longest, outputs[0] ? seconds : Infinity);
  }
  return longest;
}

import { CheckError } from "../../../errors.js";
import type { Overrides, Settings } from "../../../model/settings.js";
import type { ExecutionEngine } from "./engine.js";
import { mapReduce } from "./mapreduce.js";
import { tez } from "./tez.js";

/** Reads the execution engine from the settings, since Hive's version does not determine it. */
export function executionEngine(settings: Settings): ExecutionEngine {
  const name = settings["hive.execution.engine"]?.toLowerCase();
  if (name === "tez") return tez;
  if (name === "mr") return mapReduce;
  const cause = `It runs on ${name}, and on Hive writegate measures only Tez and MapReduce.`;
  throw new CheckError("refused", `${cause} Waive the job.`);
}

export const NO_MERGE: Overrides = {
  "hive.merge.mapfiles": false,
  "hive.merge.mapredfiles": false,
  "hive.merge.tezfiles": false,
};

/** Turns the sorting of rows by dynamic partition on or off. Hive 3 reads the first key, and Hive 4 the second. */
export const sortingPartitions = (on: boolean): Overrides => ({
  "hive.optimize.sort.dynamic.partition": on,
  "hive.optimize.sort.dynamic.partition.threshold": on ? 1 : -1,
});

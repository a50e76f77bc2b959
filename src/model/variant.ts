import type { Schema, Script, ScriptSource } from "./script.js";
import type { TableName } from "./statement.js";

/** A variable's value, or the `database.table.column` whose recent partition supplies it. */
export type VariableValue = string | { partitionOf: string };

/** One version of a job with all that it runs with: the base's, or the head's. */
export type Variant = Omit<ScriptSource, "vars"> & {
  vars: Record<string, VariableValue>;
  schema: Schema;
  /** Its statements, read once, with a stand-in for each `partitionOf` value. */
  script: Script;
  runsPerPartition?: number;
};

export type SampleSettings = {
  wholeUpToBytes: number;
  keepForSeconds: number;
  /** The most input bytes that one job's check may scan. */
  maxScanBytes: number;
  /** The largest miniature. */
  maxSizeBytes: number;
  /** How many tasks production's queue runs at once. Without it, the most mappers that grouping allows are assumed. */
  slots?: number;
  table?: TableName;
  keys?: string[];
  unit?: string;
};

/** A job, or one of its `cases`, that has to be run. */
export type JobToRun = { path: string; head: Variant; base?: Variant; sample: SampleSettings };

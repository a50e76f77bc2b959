import type { Schema, Script, ScriptSource } from "./script.js";
import type { TableName } from "./statement.js";

/** A variable's value, or a partition column (`database.table.column`) from which a recent value is to be taken. */
export type VariableValue = string | { partitionOf: string };

/** One version of a job (the base's, the head's, or a fix), with the variables, settings and schema that it uses. */
export type Variant = Omit<ScriptSource, "vars" | "runDate" | "dummyDates"> & {
  vars: Record<string, VariableValue>;
  runDate?: VariableValue;
  schema: Schema;
  /** The parsed statements, with a placeholder for each `partitionOf` value, which needs a cluster to look up. */
  script: Script;
};

export type SampleSettings = {
  wholeUpToBytes: number;
  keepForSeconds: number;
  /** The most input bytes that one job's check may scan. */
  maxScanBytes: number;
  /** The most bytes that a miniature may hold. */
  maxSizeBytes: number;
  /** How many tasks production's queue runs at once. If unset, the backend looks for evidence of it. */
  slots?: number;
} & SampleHints;

/** What the config says of a source's keys, for a plan that does not show them. */
export type SampleHints = { table?: TableName; keys?: string[]; unit?: string };

/** A job, or one of its `cases`, that has to be run. */
export type JobToRun = { path: string; head: Variant; base?: Variant; sample: SampleSettings };

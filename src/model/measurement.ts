import type { Problem } from "../errors.js";
import type { Maintenance } from "./compaction.js";
import type { Settings } from "./settings.js";
import type { Statement } from "./statement.js";

/** The size of each file that one production run leaves in a partition. `spec` is as in the JSON report. */
export type PartitionFiles = { spec: string; sizes: number[]; estimated?: true };

/** How a statement wrote an output: the evidence for a cause and for a fix. */
export type Writing = {
  statement: Statement;
  /** For display only. */
  engine: string;
  settings: Settings;
  /** The plan's merge: it fires where files average under `bytes`, which `setting` holds. */
  mergeTrigger?: { setting: string; bytes: number };
  /** The job turns `setting` on to merge its files, but only `wanted` would merge those of this statement. */
  idleMergeSwitch?: { setting: string; wanted: string };
  /** How this engine's users gather a partition's rows, if not with `DISTRIBUTE BY`. */
  gatherAdvice?: string;
  hasShuffle: boolean;
  /** Each branch of a UNION ALL can write files of its own. */
  branches: number;
  isTransactional: boolean;
  isLastWrite: boolean;
  /** The table's columns in order, where partition columns need not come last. */
  columns?: string[];
};

/** What one variant wrote to one table or directory. An output with no rows has no partitions. */
export type MeasuredOutput = {
  /** The production name, or a directory's path. */
  table: string;
  /** The line of the statement that wrote most of the files. */
  line: number;
  /** True if nothing in the script clears what earlier runs wrote. */
  appends: boolean;
  partitions: PartitionFiles[];
  /** For a projection: the same output at the edges of what is known. They give the range. */
  extremes?: PartitionFiles[][];
  /** Tasks in the stages that wrote it, where the engine tells. */
  writers?: number;
  buckets?: number;
  maintenance?: Maintenance;
  /** Set once `partitions` are as they will stand after all runs. */
  tidiedBy?: string;
  writing?: Writing;
  /** Its sample had too few rows to count files by. `ceiling` is the most that its writers could leave, if known. */
  thin?: { ceiling?: PartitionFiles[] };
};

/** A setting of the job's that its trial ran without. */
export type UnappliedSetting = {
  key: string;
  /** One, unless it differs between the job's writes. They may be secrets. */
  values: string[];
  decidesFiles: boolean;
  /** The server's reason, if it is this account that may not set it. */
  refusal?: string;
};

/** What a miniature held of one source. */
export type SampleCoverage = {
  table: string;
  keys: string[];
  /** Absent when single rows were picked. */
  unit?: string;
  rows: number;
  sampledRows: number;
  /** The hottest first. */
  thinnedKeys: { key: string; rows: number; rate: number }[];
  wholeKeys: number;
};

export type TrialResult = {
  method: "whole" | "sample";
  /** Of the input's rows, 0 to 1. */
  sampledShare: number;
  /** Such as "Hive 4.0.1 on Tez". */
  engine: string;
  /** Empty if the script leaves no written table behind. */
  outputs: MeasuredOutput[];
  coverage: SampleCoverage[];
  /** Sentences for "How this was measured": statements left out, the partition chosen, files seen on the sample. */
  notes: string[];
  unapplied?: UnappliedSetting[];
  /** Set if the trial was stopped at a budget. `outputs` are then a lower bound, and some may be missing. */
  pastBudget?: Problem;
};

/** What a method says of its own work. */
export type Summary = Omit<TrialResult, "method" | "outputs">;

/** `invalid`: its SQL is refused or does not compile. `failed`: it broke while running, or could not be run. */
export type TrialOutcome = ({ status: "measured" } & TrialResult) | { status: "invalid" | "failed"; problem: Problem };

/** `base` is absent for a new job, and when the head was not measured. */
export type Measurement = { head: TrialOutcome; base?: TrialOutcome; seconds: number };

import type { Problem } from "../errors.js";
import type { Maintenance } from "./compaction.js";
import type { Parallelism } from "./parallelism.js";
import type { Settings } from "./settings.js";
import type { Statement } from "./statement.js";

/** The size of each file that one production run leaves in a partition. `spec` is like `dt=2026-03-01/country=NZ`. */
export type PartitionFiles = { spec: string; sizes: number[]; estimated?: true };

/** How a statement wrote an output. The rules name a cause from this, and fixes are proposed from it. */
export type Writing = {
  statement: Statement;
  /** The engine's name, for messages only. No rule may branch on it. */
  engine: string;
  settings: Settings;
  /** Set if the plan merges small files. It does so where they average under `bytes`, the value of `setting`. */
  mergeTrigger?: { setting: string; bytes: number };
  /** Set if the job turns on `setting` to merge its files, in vain. `wanted` would work; without it, no switch does. */
  ineffectiveMergeSwitch?: { setting: string; wanted?: string };
  /** Set if the engine writes a file even for a bucket with no rows: the name of an engine that does not. */
  skipsEmptyBuckets?: string;
  /** Set if no shuffle by bucket precedes the write, so that each task writes a file for every bucket: the table's. */
  bucketsInEachTask?: string[];
  /**
   * Set if the engine starts a writer for each core, up to `mostTasks`. `setting` is what makes it do so, if one does.
   * `isAssumed` says that only the cores of the server that ran the check are known.
   */
  byCores?: { cores: number; mostTasks: number; setting?: string; isAssumed: boolean };
  /** Set if a writer starts a new file after this many rows. Without `setting`, it is an option of the table. */
  rowLimit?: { rows: number; setting?: string };
  /** Advice on sending each partition's rows to one writer, for an engine where `DISTRIBUTE BY` is not the way. */
  gatherAdvice?: string;
  hasShuffle: boolean;
  /** The number of UNION ALL branches, each of which can write files of its own. */
  branches: number;
  isTransactional: boolean;
  isLastWrite: boolean;
  /** The table's column names in order. Set on engines where partition columns need not come last. */
  columns?: string[];
};

/** What one variant wrote to one table or directory. An output with no rows has no partitions. */
export type MeasuredOutput = {
  /** The table's name in production, or the directory's path. */
  table: string;
  /** The line of the statement that wrote most of the files. */
  line: number;
  /** True if nothing in the script clears what earlier runs wrote. */
  appends: boolean;
  partitions: PartitionFiles[];
  /** For a projection: the partitions again under each extreme assumption. The reported range comes from these. */
  extremes?: PartitionFiles[][];
  /** The number of tasks in the stages that wrote the output, if the engine reports it. */
  writers?: number;
  /** The largest share of the bytes that one of those tasks wrote. Absent if a merge has hidden it. */
  busiestShare?: number;
  buckets?: number;
  /** The table's plain columns of a simple type, which a fix can hash where the query does not name its own. */
  simpleColumns?: string[];
  /** Set if each branch of a union leaves its files in a directory of its own, inside the partition: one of the names. */
  unionDirectory?: string;
  /** The line of a DISTRIBUTE BY that sends this output's rows to tasks at random, in any statement that leads to it. */
  randomShuffleLine?: number;
  /** How many runs append to one partition by the job's schedule, and in what time. `withSchedule` sets it. */
  scheduled?: { runs: number; period: string };
  maintenance?: Maintenance;
  /** Names the compaction that `withCompaction` has applied. `partitions` then hold the files left after all runs. */
  compactedBy?: string;
  writing?: Writing;
  /** Set if every write ran on its whole input, and each of its sources had rows. No rows are then a true result. */
  hadInput?: boolean;
  /** Set if too few sampled rows arrived to project from. `ceiling` is an upper bound on the files, if one is known. */
  thin?: { ceiling?: PartitionFiles[] };
};

/** A setting that the job asks for, but that its trial could not apply. */
export type UnappliedSetting = {
  key: string;
  /** A single value, or one for each write if they differ. The values may be secrets. */
  values: string[];
  decidesFiles: boolean;
  /** The server's message, if the setting was refused because this account may not change it. */
  refusal?: string;
};

/** How much of one source table its miniature holds. */
export type SampleCoverage = {
  table: string;
  keys: string[];
  /** The column by whose value rows were sampled in groups. Absent if rows were sampled one by one. */
  unit?: string;
  rows: number;
  sampledRows: number;
  /** The key values of which only a share (`rate`) of the rows was kept, with the largest first. */
  thinnedKeys: { key: string; rows: number; rate: number }[];
  wholeKeys: number;
  /** True if the rows were picked from the first that each mapper reads, and the rest were only counted. */
  firstRowsOnly?: boolean;
  /** The columns whose values were copied into the scratch database. Absent if the sample is only a view. */
  copiedColumns?: string[];
  /** The bytes of the source's files that were scanned to make that copy. It is 0 if an earlier check had kept it. */
  scannedBytes?: number;
  /** When that copy expires, as an ISO time. Absent if it is dropped when the check ends. */
  keptUntil?: string;
};

/** Something that decides a job's files, and that a profile does not show. `what` names it in a sentence. */
export type Unknown = {
  id: string;
  what: string;
  isRecordable: boolean;
} /** Up to `amount`, a share, of the bytes may not be there. */ & (
  | { effect: "bytes"; amount: number }
  /** The partitions, or the values of a shuffle's key, may be as few as `amount`. */
  | { effect: "partitions" | "shuffle"; amount: number }
  /** Any share of the rows may be left, in up to `amount` partitions. With `writers`, each writer may get some of each. */
  | { effect: "rows" | "writers"; amount: number }
  /** The rows are known, but any of up to `amount` partitions may get next to none of them. */
  | { effect: "skew"; amount: number }
  | { effect: "anything" }
);

export type TrialResult = {
  method: "whole" | "sample" | "profile";
  /** The share of the input's rows that the trial read, from 0 to 1. */
  sampledShare: number;
  /** The bytes in the files of production that the job reads. */
  inputBytes?: number;
  /** Set if an earlier check ran the trial: when it did, as an ISO time. */
  measuredAt?: string;
  /** The engine and its version, such as "Hive 4.0.1 on Tez". */
  engine: string;
  /** Empty if the script leaves no written table behind. */
  outputs: MeasuredOutput[];
  coverage: SampleCoverage[];
  /** Sentences for "How this was measured": statements left out, the partition chosen, files seen on the sample. */
  notes: string[];
  /** Absent if the job's files cannot depend on it. */
  parallelism?: Parallelism;
  unapplied?: UnappliedSetting[];
  unknowns?: Unknown[];
  /**
   * If set, the job passes only if all of its range does. With `mayBeBetter`, it cannot fail either. With
   * `baseMayBeBetter`, a fault that the base is predicted to share is no excuse.
   */
  unsure?: { problem: Problem; mayBeBetter: boolean; baseMayBeBetter: boolean };
  /** Set if the trial was stopped for too many files or keys. `outputs` are then a lower bound, and may lack tables. */
  pastBudget?: Problem;
};

/** The part of a trial's result that its method supplies: the engine, what was sampled, and notes. */
export type MethodSummary = Omit<TrialResult, "method" | "outputs">;

/** `invalid`: the job's SQL is refused or does not compile. `failed`: the trial broke off, or could not start. */
export type TrialOutcome =
  | ({ status: "measured" } & TrialResult)
  | {
      status: "invalid" | "failed";
      problem: Problem;
      /** For a base that no longer fits its table's columns: the files that its earlier runs left there. */
      standing?: MeasuredOutput[];
    };

/** `base` is absent for a new job, and when the head was not measured. */
export type Measurement = { head: TrialOutcome; base?: TrialOutcome; seconds?: number };

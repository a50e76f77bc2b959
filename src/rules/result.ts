import type { Config, Limits, RuleName, Waiver } from "../config/schema.js";
import type { ReasonCode } from "../errors.js";
import type { SampleCoverage, TrialResult } from "../model/measurement.js";
import type { Parallelism } from "../model/parallelism.js";
import type { NotCovered } from "../model/script.js";

export type Verdict = "pass" | "fail" | "not-checked";
/** Where a finding's cause lies: in the partition key, in the number of writers, or in how files are laid out. */
type Layer = "partition-design" | "write-concurrency" | "file-layout";

/** One production run's figures for one table or directory. */
export type Output = {
  table: string;
  files: number;
  bytes: number;
  averageFileBytes: number;
  partitionCount: number;
  range?: { files: [number, number]; bytes: [number, number] };
  /** The number of runs whose files the rules assumed to pile up in each partition. */
  runsPerPartition: number;
  /** The figures after that many runs, if it is more than one. `range` is the lowest and highest value of `files`. */
  afterRuns?: {
    files: number;
    bytes: number;
    smallFiles: number;
    fullestPartition: number;
    range: [number, number];
    tidiedBy?: string;
  };
  /** The time in which those runs happen, such as "a year", if their number comes from the job's `schedule`. */
  judgedOver?: string;
  /** For an output with findings: what its table would gain at the job's pace. Absent if runs overwrite each other. */
  growth?: { filesPerYear: number; filesNow?: number; paceFrom: "schedule" | "partitions" };
  writers?: number;
  medianFileBytes: number;
  p90FileBytes: number;
  largestFileBytes: number;
  smallFiles: number;
  emptyFiles: number;
  /** Files by size. Each band starts at `fromBytes` and ends where the next starts. */
  sizeBands: { fromBytes: number; files: number }[];
  partitions: { spec: string; files: number; bytes: number; estimated?: true }[];
};

/** The share of an output's bytes, from 0 to 1, that one task writes at most: in the job as it is, and once changed. */
export type BusiestWriter = { before: number; after: number };

export type Fix = {
  summary: string;
  verified: true;
  patch: string;
  files: number;
  /** Set if the patched job passes only because the findings that are left are the base's too. */
  leavesOldFindings?: true;
  busiestWriter?: BusiestWriter;
  /** What the author must know before taking the fix, such as that it undoes a cure for skew. */
  caution?: string;
};

/**
 * A change of the table with which a trial broke no rule. `patch` is the edit of the job that goes with it, and does not
 * work without it.
 */
export type TableChange = Pick<Fix, "summary" | "files" | "busiestWriter" | "caution"> & {
  buckets?: number;
  /** The partition column that becomes a plain column. */
  unpartitionBy?: string;
  patch?: string;
};

export type Finding = {
  rule: RuleName;
  /** `fail` only if this finding makes the check fail. A waived or tolerated one is `warn`. */
  severity: "fail" | "warn";
  status: "new" | "worse" | "old" | "waived";
  borderline?: true;
  table: string;
  line?: number;
  layer: Layer;
  /** `harm` says what is wrong, `cause` says why, and `advice`, which was not tried, says what may help. */
  harm: string;
  cause: string;
  advice?: string;
  count: number;
  baseCount?: number;
  /** The partitions with the most surplus files. Their counts cover all `runsPerPartition` runs. */
  worstPartitions: { spec: string; files: number; bytes: number; needed: number; baseFiles?: number }[];
  waiver?: Waiver;
  fix?: Fix;
  tableChange?: TableChange;
};

export type JobResult = {
  path: string;
  /** For a job with several `cases` in the config, the variables of the case that this result is for. */
  case?: string;
  /** The connection on which it was tried, if the config has `connections`. */
  connection?: string;
  verdict: Verdict | "skipped";
  reason?: string;
  reasonCode?: ReasonCode;
  /** The line that `reason` is about. */
  line?: number;
  /** For a `not-checked` job that does not block: the value of `onNotChecked` that lets it through. */
  excusedBy?: "warn" | "regression";
  /** The job's own `failOn`, if it is not the report's. */
  failOn?: Config["failOn"];
  /** Set if the verdict would differ at another point of the projection's range. */
  borderline?: true;
  /** Set if the trial was stopped for its size. Production then writes at least the files of `outputs`. */
  lowerBound?: true;
  method?: TrialResult["method"];
  sampledShare?: number;
  /** The bytes in the files of production that the job reads. */
  inputBytes?: number;
  /** Set if an earlier check measured the head: when it did, as an ISO time. */
  measuredAt?: string;
  seconds: number;
  engine?: string;
  limits?: Limits;
  coverage?: SampleCoverage[];
  /** The samples of the base that the head does not share. */
  baseCoverage?: SampleCoverage[];
  parallelism?: Parallelism;
  notes?: string[];
  /** Remarks that do not change the verdict, such as that a waiver has expired. */
  warnings?: string[];
  outputs: Output[];
  baseOutputs?: Output[];
  findings: Finding[];
};

/** What a waiver needs: the path of the config that takes it, and an end date to propose if one is required. */
export type WaiverForm = { config: string; until?: string };

/** How to make the same check from the top of the repository. It holds no secret. */
export type Invocation = {
  flags: string[];
  /** The value of `WRITEGATE_HIVE_URL`, if that chose a sandbox. */
  sandboxUrl?: string;
  /** The environment variables that stand for the connection's other settings, whose values may be secret. */
  withheld: string[];
};

/** All that a check found. Every report is made from this alone. */
export type Result = {
  verdict: Verdict;
  /** Why the check as a whole could not be made. */
  reason?: string;
  reasonCode?: ReasonCode;
  exitCode: 0 | 1 | 2;
  base?: { name: string; commit: string };
  failOn?: Config["failOn"];
  /** Set if the jobs ran on an embedded engine, and so not on real data. */
  sandbox?: true;
  invocation?: Invocation;
  /** Absent if this change cannot add a waiver, as when it deletes the config. */
  waiverForm?: WaiverForm;
  jobs: JobResult[];
  /** Changed files that write in a way that cannot be tried, and are no jobs. They do not change the verdict. */
  notCovered?: NotCovered[];
  /** Changes to the config that could turn a check green. */
  configChanges: string[];
  warnings: string[];
};

import type { Config, Limits, RuleName, Waiver } from "../config/schema.js";
import type { ReasonCode } from "../errors.js";
import type { SampleCoverage } from "../model/measurement.js";

export type Verdict = "pass" | "fail" | "not-checked";
export type Layer = "partition-design" | "write-concurrency" | "file-layout";

/** One production run's figures for one table or directory. */
export type Output = {
  table: string;
  files: number;
  bytes: number;
  averageFileBytes: number;
  partitionCount: number;
  range?: { files: [number, number]; bytes: [number, number] };
  /** How many runs' files the rules saw in each partition. */
  runsPerPartition: number;
  /** The table's new partitions after those runs, if there are several. `range` is of `files`. */
  afterRuns?: {
    files: number;
    bytes: number;
    smallFiles: number;
    fullestPartition: number;
    range: [number, number];
    tidiedBy?: string;
  };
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

export type Fix = { summary: string; verified: boolean; patch?: string; files?: number };

export type Finding = {
  rule: RuleName;
  /** `fail` only if it fails this check. */
  severity: "fail" | "warn";
  status: "new" | "worse" | "old" | "waived";
  borderline?: true;
  table: string;
  line?: number;
  layer: Layer;
  /** Sentences, with names in backticks: what is wrong, why, and what to do if there is no `fix`. */
  harm: string;
  cause: string;
  advice?: string;
  count: number;
  baseCount?: number;
  /** With the files of all `runsPerPartition` runs. */
  worstPartitions: { spec: string; files: number; bytes: number; needed: number; baseFiles?: number }[];
  waiver?: Waiver;
  fix?: Fix;
};

export type JobResult = {
  path: string;
  /** The variables of one of its `cases`. */
  case?: string;
  verdict: Verdict | "skipped";
  reason?: string;
  reasonCode?: ReasonCode;
  /** The line that `reason` is about. */
  line?: number;
  /** The verdict changes inside the projection's range. */
  borderline?: true;
  /** Its trial was stopped at a budget, so production writes at least the files of `outputs`. */
  lowerBound?: true;
  method?: "whole" | "sample";
  sampledShare?: number;
  seconds: number;
  engine?: string;
  limits?: Limits;
  coverage?: SampleCoverage[];
  notes?: string[];
  /** Such as a waiver that has expired. */
  warnings?: string[];
  outputs: Output[];
  baseOutputs?: Output[];
  findings: Finding[];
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
  jobs: JobResult[];
  /** Changes to the config that could turn a check green. */
  configChanges: string[];
  warnings: string[];
};

import { posix } from "node:path";
import { maxOf, sum } from "../rules/partition.js";
import type { Finding, JobResult, Output, Result } from "../rules/result.js";
import { counted, number, size } from "../words.js";
import { type Line, type Tone, when } from "./blocks.js";
import { HAZARDS } from "./hazards.js";

const STATUS_ORDER: Finding["status"][] = ["worse", "new", "old", "waived"];

/** Sorts findings: failing ones first, and the rest by status. Ties keep the order of the rules. */
export function bySeverity(findings: Finding[]): Finding[] {
  const weight = ({ severity, status }: Finding) => (severity === "fail" ? 0 : STATUS_ORDER.indexOf(status) + 1);
  return findings.toSorted((a, b) => weight(a) - weight(b));
}

export function toneOf({ verdict, findings, warnings = [] }: JobResult): Tone {
  if (verdict === "fail") return "fail";
  return verdict === "not-checked" || findings.length + warnings.length > 0 ? "warn" : "pass";
}

export const caseOf = (job: Pick<JobResult, "case">): Line => (job.case ? [" with ", { code: job.case }] : []);

/** The job's file name without its extension, or its whole path if another job in the report has the same name. */
export function jobName(job: JobResult, { jobs }: Result): Line {
  const { name } = posix.parse(job.path);
  const isShared = jobs.some(({ path }) => path !== job.path && path.includes(name) && posix.parse(path).name === name);
  return [{ code: isShared ? job.path : name }, ...caseOf(job)];
}

/** The rest of a heading after the job's name: what the job would write, and how that differs from the base. */
export function outcome(job: JobResult, result: Result): Line {
  if (job.verdict === "not-checked") return ["was not checked"];
  if (job.verdict === "skipped") return ["was skipped"];
  const [finding] = bySeverity(job.findings);
  const labels = [...when(finding?.status === "waived", "waived"), ...when(job.borderline, "a close call")];
  const end = when(labels.length > 0, ` (${labels.join(", ")})`);
  const hazard = finding && HAZARDS[finding.rule];
  if (hazard) return [hazard, ...end];

  const { words, amount, shown = number } = finding ? harmOf(job, finding) : passingMeasure(job);
  const tables = (outputs: Output[]) => outputs.filter(({ table }) => !finding || table === finding.table);
  const before = tables(job.baseOutputs ?? []);
  if (before.length === 0 || !result.base) return [words, ...end];

  const [now, then] = [amount(tables(job.outputs)), amount(before)];
  const base = { code: result.base.name };
  if (now === then) return [words, ", the same as ", base, ...end];
  return [words, `, ${now > then ? "up" : "down"} from ${shown(then)}`, ...end];
}

type Measure = { words: string; amount: (outputs: Output[]) => number; shown?: (amount: number) => string };

const about = (job: JobResult): string => (job.lowerBound ? "at least " : job.method !== "whole" ? "about " : "");

export const fullestPartition = (output: Output): number =>
  output.afterRuns?.fullestPartition ?? maxOf(output.partitions, ({ files }) => files);

function harmOf(job: JobResult, { rule, table }: Finding): Measure {
  const outputs = job.outputs.filter((output) => output.table === table);
  const runs = maxOf(outputs, ({ runsPerPartition }) => runsPerPartition);
  const time = outputs.find(({ judgedOver }) => judgedOver)?.judgedOver;
  const allRuns = time ? `in ${time} (${number(runs)} runs)` : `over ${number(runs)} runs`;
  const period = runs > 1 ? allRuns : "per run";
  const measure = (amountOf: (output: Output) => number, words: (amount: number) => string): Measure => {
    const amount = (some: Output[]) => sum(some, amountOf);
    return { amount, words: words(amount(outputs)) };
  };
  switch (rule) {
    case "tiny-partitions": {
      const small = job.limits?.minAverageFileSize ?? 0;
      return measure(
        ({ partitions, runsPerPartition }) => partitions.filter(({ bytes }) => bytes * runsPerPartition < small).length,
        (amount) => `would write ${about(job)}${counted(amount, "tiny partition")} per run`,
      );
    }
    case "files-per-partition":
      return measure(
        fullestPartition,
        (amount) =>
          `would put ${about(job)}${counted(amount, "file")} in one partition${runs > 1 ? ` ${allRuns}` : ""}`,
      );
    case "oversized-file": {
      const words = (amount: number) => `would write a file of ${about(job)}${size(amount)}`;
      return { ...measure(({ largestFileBytes }) => largestFileBytes, words), shown: size };
    }
    default:
      return measure(
        (output) => (output.afterRuns ?? output).smallFiles,
        (amount) => `would write ${about(job)}${counted(amount, "small file")} ${period}`,
      );
  }
}

function passingMeasure(job: JobResult): Measure {
  const amount = (outputs: Output[]) => sum(outputs, ({ files }) => files);
  const small = job.outputs.some(({ smallFiles }) => smallFiles > 0) ? "within the limits" : "none small";
  return { amount, words: `would write ${about(job)}${counted(amount(job.outputs), "file")} per run, ${small}` };
}

// A check, from top to bottom: select the jobs, predict each one's head and base, judge them, try fixes, and report.

import { outcomeOf } from "../backends/outcome.js";
import type { Predictor } from "../backends/predictor.js";
import { withoutSecrets } from "../config/connection.js";
import { CheckError } from "../errors.js";
import { programOf } from "../jobs/program.js";
import type { SelectedJob } from "../jobs/selection/select.js";
import type { TrialOutcome } from "../model/measurement.js";
import { statementsOf } from "../model/script.js";
import { writesRows } from "../model/statement.js";
import type { JobToRun } from "../model/variant.js";
import { type Judgement, judge, skipped, unmeasured } from "../rules/judge.js";
import type { Result } from "../rules/result.js";
import { nothingChecked, verdictOf } from "../rules/verdict.js";
import type { CheckOptions } from "./options.js";
import { select, type Work } from "./select.js";

type Runnable = SelectedJob & { run: JobToRun };

const NOTHING_WRITTEN: TrialOutcome = {
  status: "measured",
  method: "whole",
  sampledShare: 1,
  engine: "Hive",
  outputs: [],
  coverage: [],
  notes: [],
};

/** Whatever a user can mend ends in a `not-checked` result. Only a bug is thrown. */
export async function check(options: CheckOptions): Promise<Result> {
  try {
    const work = select(options);
    const judgements = await judgeAll(work, options);
    options.signal?.throwIfAborted();
    return resultOf(work, judgements);
  } catch (error) {
    if (options.signal?.aborted)
      return nothingChecked({ code: "timeout", reason: "The check was cancelled. Run it again." });
    if (!(error instanceof CheckError)) throw error;
    return nothingChecked({ code: error.code, reason: withoutSecrets(error.message, options.connection) });
  }
}

async function judgeAll(work: Work, options: CheckOptions): Promise<Map<SelectedJob, Judgement>> {
  const judgements = new Map<SelectedJob, Judgement>();
  const open: Runnable[] = [];
  for (const job of work.jobs) {
    const judgement = judgeUnrun(job, options);
    if (judgement) judgements.set(job, judgement);
    else open.push(job as Runnable);
  }
  if (open.length === 0) return judgements;

  const access = work.access();
  const progress = (message: string): void => options.progress(withoutSecrets(message, options.connection));
  try {
    // Loaded only now, so that a change with no job to run does not pay for the clients.
    const { openLivePredictor } = await import("../backends/live-predictor.js");
    const runs = work.jobs.flatMap((job) => ("run" in job ? job.run : []));
    const { method, signal } = options;
    const predictor = await openLivePredictor(runs, access, { method, signal, progress, allow: work.config.allow });
    options.track?.({ runId: predictor.runId, hive: work.config.hive, isUntrusted: work.isUntrusted });
    try {
      for (const job of open) judgements.set(job, await checkJob(job, predictor, { ...options, progress }));
    } finally {
      if (await predictor.close()) options.track?.();
    }
  } catch (error) {
    const head = hideSecrets(outcomeOf(error), options);
    for (const job of open) if (!judgements.has(job)) judgements.set(job, judge({ head, seconds: 0 }, job.policy));
  }
  return judgements;
}

/** A job that is skipped, that is refused, or that writes no rows needs no cluster. */
function judgeUnrun(job: SelectedJob, options: CheckOptions): Judgement | undefined {
  if ("skip" in job) return skipped(job.skip);
  if ("problem" in job) return unmeasured(job.problem, job.policy);
  try {
    const writes = statementsOf([programOf(job.path, job.run.head, () => "0")]).some(writesRows);
    return writes ? undefined : judge({ head: NOTHING_WRITTEN, seconds: 0 }, job.policy);
  } catch (error) {
    return judge({ head: hideSecrets(outcomeOf(error), options), seconds: 0 }, job.policy);
  }
}

async function checkJob({ run, policy }: Runnable, predictor: Predictor, options: CheckOptions): Promise<Judgement> {
  const started = performance.now();
  const trials = predictor.start(run);
  try {
    options.progress(`Running ${run.path}`);
    const head = await trials.predictHead();
    const outputs = head.status === "measured" ? head.outputs : [];

    const comparable = outputs.length > 0 ? run.base : undefined;
    if (comparable) options.progress(`Running the base's version of ${run.path}`);
    const base = comparable && hideSecrets(await trials.predictBase(comparable), options);

    const judgement = judge({ head: hideSecrets(head, options), base, seconds: 0 }, policy);

    const failure = { job: run, outputs, findings: judgement.findings, policy };
    const fixes = options.fix
      ? await (await import("./try-fixes.js")).tryFixes(failure, trials, options.progress)
      : undefined;
    return {
      ...judgement,
      findings: judgement.findings.map((finding) => ({ ...finding, fix: fixes?.get(finding.table) })),
      seconds: Math.round((performance.now() - started) / 100) / 10,
    };
  } finally {
    await trials.close();
  }
}

/** All that a report is made from. */
function resultOf(
  { jobs, config, base, configChanges, warnings }: Work,
  judgements: Map<SelectedJob, Judgement>,
): Result {
  const results = jobs.map((job) => ({ path: job.path, case: job.case, ...(judgements.get(job) as Judgement) }));
  return {
    ...verdictOf(results, config.onNotChecked),
    base,
    failOn: config.failOn,
    jobs: results,
    configChanges,
    warnings,
  };
}

/** A server may echo what it was sent. */
function hideSecrets(outcome: TrialOutcome, { connection }: CheckOptions): TrialOutcome {
  const hide = (text: string): string => withoutSecrets(text, connection);
  return outcome.status === "measured"
    ? { ...outcome, notes: outcome.notes.map(hide) }
    : { ...outcome, problem: { ...outcome.problem, reason: hide(outcome.problem.reason) } };
}

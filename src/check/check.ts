// A check, from top to bottom: select the jobs, predict each one's head and base, judge them, try fixes, and report.

import { outcomeOf, type Predictor } from "../backends/predictor.js";
import { withoutSecrets } from "../config/connection.js";
import type { Server } from "../config/servers.js";
import { problemOf } from "../errors.js";
import type { SelectedJob } from "../jobs/selection/select.js";
import type { TrialOutcome } from "../model/measurement.js";
import type { JobToRun } from "../model/variant.js";
import { grouped } from "../numbers.js";
import { mayBeOldProblem, withExcuse } from "../rules/excuse.js";
import { type Judgement, judge } from "../rules/judge.js";
import type { Result } from "../rules/result.js";
import { nothingChecked, verdictOf } from "../rules/verdict.js";
import type { Progress } from "../words.js";
import type { CheckOptions, OpenRun } from "./options.js";
import { type CheckSetup, select } from "./select.js";
import { judgeWithoutRunning } from "./without-running.js";

type Runnable = SelectedJob & { run: JobToRun; server: Server };

/** Every failure that a user can act on ends in a `not-checked` result. Only a bug in writegate is thrown. */
export async function check(options: CheckOptions): Promise<Result> {
  try {
    const setup = select(options);
    const judgements = await checkJobs(setup, options);
    options.signal?.throwIfAborted();
    const { config, base, circumstances, configChanges, warnings } = setup;
    const jobs = setup.jobs.map((job) => ({
      path: job.path,
      case: job.case,
      connection: config.connections && "server" in job ? job.server.name : undefined,
      ...withWaiverWarnings(judgements.get(job) as Judgement, job),
      failOn: job.policy.failOn === config.failOn ? undefined : job.policy.failOn,
    }));
    const notCovered = setup.notCovered.length > 0 ? setup.notCovered : undefined;
    return {
      ...verdictOf(jobs),
      base,
      failOn: config.failOn,
      ...circumstances,
      jobs,
      notCovered,
      configChanges,
      warnings,
    };
  } catch (error) {
    if (options.signal?.aborted)
      return nothingChecked({ code: "timeout", reason: "The check was cancelled. Run it again." });
    const { code, reason } = problemOf(error);
    return nothingChecked({ code, reason: withoutSecrets(reason, options.connection) });
  }
}

function withWaiverWarnings(judgement: Judgement, job: SelectedJob): Judgement {
  const { waiverWarnings = [] } = job.policy;
  if ("skip" in job || waiverWarnings.length === 0) return judgement;
  return { ...judgement, warnings: [...waiverWarnings, ...(judgement.warnings ?? [])] };
}

/** Connects only if a job has to be run, and then checks the jobs one after another, server by server. */
async function checkJobs(setup: CheckSetup, options: CheckOptions): Promise<Map<SelectedJob, Judgement>> {
  const judgements = new Map<SelectedJob, Judgement>();
  const toRun: Runnable[] = [];
  for (const job of setup.jobs) {
    const judgement = judgeWithoutRunning(job, (text) => withoutSecrets(text, options.connection));
    if (judgement) judgements.set(job, judgement);
    else toRun.push(job as Runnable);
  }
  if (setup.profileFor(setup.defaultServer))
    await options.fetchEngine?.(toRun.some(({ server }) => setup.profileFor(server)));
  const open = new Set<OpenRun>();
  const progress: Progress = (message) => options.progress(withoutSecrets(message, options.connection));
  for (const jobs of grouped(toRun, ({ server }) => server.name)) {
    const { server } = jobs[0] as Runnable;
    try {
      const predictor = await openPredictor(server, setup, { ...options, progress });
      const run = {
        runId: predictor.runId,
        connection: server.name,
        hive: server.hive,
        isUntrusted: setup.isUntrusted,
      };
      if (!setup.profileFor(server)) options.track?.([...open.add(run)]);
      try {
        for (const job of jobs) judgements.set(job, await checkJob(job, predictor, { ...options, progress }));
      } finally {
        if ((await predictor.close()) && open.delete(run)) options.track?.([...open]);
      }
    } catch (error) {
      const head = hideSecrets(outcomeOf(error), options);
      for (const job of jobs)
        if (!judgements.has(job)) judgements.set(job, withExcuse(judge({ head }, job.policy), job.policy));
    }
    options.signal?.throwIfAborted();
  }
  return judgements;
}

/** The client libraries are slow to load, so they are imported only once a job needs them. */
async function openPredictor(server: Server, setup: CheckSetup, options: CheckOptions): Promise<Predictor> {
  const runs = setup.jobs.flatMap((job) => ("run" in job && job.server === server ? job.run : []));
  const { allow } = setup.config;
  const profile = setup.profileFor(server);
  if (profile) {
    if ("fault" in profile) throw profile.fault;
    const { openProfilePredictor } = await import("../backends/profile-predictor.js");
    return openProfilePredictor(runs, profile, { ...options, allow, jobTimeoutSeconds: server.hive.jobTimeout });
  }
  const { openLivePredictor } = await import("../backends/live-predictor.js");
  return openLivePredictor(runs, setup.accessTo(server), { ...options, allow });
}

/** Predicts the head, predicts the base if the head wrote anything, judges the two, and advises on any findings. */
async function checkJob({ run, policy }: Runnable, predictor: Predictor, options: CheckOptions): Promise<Judgement> {
  const started = performance.now();
  const trials = predictor.start(run);
  try {
    options.progress(`Running ${run.path}`);
    const head = await trials.predictHead();
    const outputs = head.status === "measured" ? head.outputs : [];

    const baseVariant = outputs.length > 0 ? run.base : undefined;
    if (baseVariant) options.progress(`Running the base's version of ${run.path}`);
    const base = baseVariant && hideSecrets(await trials.predictBase(baseVariant), options);

    const own = judge({ head: hideSecrets(head, options), base }, policy);
    const old =
      run.base && mayBeOldProblem(own, policy)
        ? (base ?? hideSecrets(await trials.predictBase(run.base), options))
        : undefined;
    const judgement = withExcuse(own, policy, old && judge({ head: old }, policy));

    const judged = { job: run, policy, trials, outputs, baseOutputs: base?.status === "measured" ? base.outputs : [] };
    const adviser = judgement.findings.length > 0 ? await import("./advise.js") : undefined;
    const advised = (await adviser?.advise(judgement, judged, options)) ?? judgement;
    return { ...advised, seconds: Math.round((performance.now() - started) / 100) / 10 };
  } finally {
    await trials.close();
  }
}

/** A server's messages can repeat a password or token that it was sent, so those are masked before any report. */
function hideSecrets(outcome: TrialOutcome, { connection }: CheckOptions): TrialOutcome {
  const hide = (text: string): string => withoutSecrets(text, connection);
  return outcome.status === "measured"
    ? { ...outcome, notes: outcome.notes.map(hide) }
    : { ...outcome, problem: { ...outcome.problem, reason: hide(outcome.problem.reason) } };
}

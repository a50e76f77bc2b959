import { type Comparison, compareWith } from "../changes/comparison.js";
import type { BaseCommit } from "../changes/git.js";
import { headsOf } from "../changes/heads.js";
import { findProject, namedPaths, noConfigAt, type Project, sandboxSetupFiles } from "../changes/project.js";
import { jobPaths, type SelectedJob, selectJobs } from "../changes/select.js";
import type { JobToRun } from "../changes/selection.js";
import type { ClusterSettings } from "../cluster/access.js";
import { sessionStart } from "../cluster/url.js";
import { type Connection, clusterSettings, keepCredentialsFrom, withoutSecrets } from "../config/connection.js";
import type { Config } from "../config/schema.js";
import { CheckError } from "../errors.js";
import { judge, skipped, unmeasured } from "../rules/judge.js";
import type { Fix, JobResult, Result } from "../rules/result.js";
import { nothingChecked, verdictOf } from "../rules/verdict.js";
import type { MeasureOptions } from "../trial/options.js";
import type { Measurement, TrialOutcome } from "../writes/measurement.js";

/** What a later process needs to clear away after a run. It holds no secret. */
export type OpenRun = { runId: string; hive: Config["hive"]; isUntrusted: boolean };

export type CheckOptions = MeasureOptions & {
  cwd: string;
  config?: string;
  files: string[];
  all?: boolean;
  /** A ref, or a function that finds the commit in the repository at `root`. */
  base?: string | ((root: string) => BaseCommit);
  vars: Record<string, string>;
  /** False for `--no-fix`. */
  fix: boolean;
  connection: Connection;
  /** Set by the Action: a config that only the pull request vouches for is not trusted with credentials. */
  guardCredentials?: boolean;
  /** Told of a run before it connects, and told nothing once it is sure to have left no table. */
  track?: (open?: OpenRun) => void;
};

/** Whatever a user can mend ends in a `not-checked` result. Only a bug is thrown. */
export async function check(options: CheckOptions): Promise<Result> {
  try {
    return await checkJobs(options);
  } catch (error) {
    if (options.signal?.aborted)
      return nothingChecked({ code: "timeout", reason: "The check was cancelled. Run it again." });
    if (!(error instanceof CheckError)) throw error;
    return nothingChecked({ code: error.code, reason: withoutSecrets(error.message, options.connection) });
  }
}

async function checkJobs(options: CheckOptions): Promise<Result> {
  const project = findProject(options.cwd, options.config);
  const { paths, comparison } = scopeOf(project, options);
  const { config } = comparison?.base ?? project.head;
  const isUntrusted = !!options.guardCredentials && !comparison?.baseHasConfig;
  const { hive, connection, warning } = isUntrusted
    ? keepCredentialsFrom(config.hive, options.connection)
    : { hive: config.hive, connection: options.connection, warning: undefined };

  const ground = { ...sessionStart(connection.url ?? hive.url), allow: config.allow };
  const today = new Date().toISOString().slice(0, 10);
  const selection = selectJobs({ project, comparison, paths, vars: options.vars, ground, today });
  const runs = selection.jobs.flatMap((job) => ("run" in job ? job.run : []));
  const cluster = () =>
    clusterSettings(hive, connection, () =>
      sandboxSetupFiles({ ...project, head: headsOf(project.head, comparison).main }),
    );
  const fixes = new Map<JobToRun, Map<string, Fix>>();
  const review: MeasureOptions["review"] = async (run, measurement, rerun) => {
    const policy = selection.jobs.find((job) => "run" in job && job.run === run)?.policy;
    if (!options.fix || !policy || measurement.head.status !== "measured") return;
    const { tryFixes } = await import("../fixes/try.js");
    fixes.set(
      run,
      await tryFixes(run.head, measurement.head.outputs, judge(measurement, policy).findings, policy, rerun),
    );
  };
  const inUse = (runId?: string): void =>
    options.track?.(runId ? { runId, hive: config.hive, isUntrusted } : undefined);
  const measurements = runs.length > 0 ? await measure(runs, cluster(), { ...options, review, inUse }) : new Map();
  const jobs = selection.jobs.map((job) => resultOf(job, measurements, fixes));

  options.signal?.throwIfAborted();
  return {
    ...verdictOf(jobs, config.onNotChecked),
    base: comparison && { name: comparison.name, commit: comparison.commit },
    failOn: config.failOn,
    jobs,
    configChanges: selection.configChanges,
    warnings: [...selection.warnings, ...(warning && runs.length > 0 ? [warning] : [])],
  };
}

/** Named files and `--all` are compared with a base only if one is given. */
function scopeOf(
  project: Project,
  { cwd, files, all, base, config }: CheckOptions,
): { paths?: string[]; comparison?: Comparison } {
  if (all && files.length > 0)
    throw new CheckError("config", "`--all` takes every job. Leave it out, or name no file.");
  const named = namedPaths(project, cwd, files);
  const isCompared = base !== undefined || (!all && named.length === 0);
  const isMissing = config !== undefined && !project.hasConfig;
  let comparison: Comparison | undefined;
  try {
    if (isCompared) comparison = compareWith(project, typeof base === "function" ? base(project.root) : base, named);
  } catch (error) {
    if (!isMissing) throw error;
  }
  if (isMissing && !comparison?.baseHasConfig) throw noConfigAt(config);
  const paths = all ? jobPaths(project.head, comparison) : named.length > 0 ? named : undefined;
  if (paths?.length === 0)
    throw new CheckError("config", "No file matches `jobs`. Correct it, or run `writegate init`.");
  return { paths, comparison };
}

async function measure(runs: JobToRun[], cluster: ClusterSettings | undefined, options: CheckOptions) {
  const { method, signal, review, inUse, connection } = options;
  const hide = (text: string) => withoutSecrets(text, connection);
  const hidden = (outcome: TrialOutcome): TrialOutcome =>
    outcome.status === "measured"
      ? { ...outcome, notes: outcome.notes.map(hide) }
      : { ...outcome, problem: { ...outcome.problem, reason: hide(outcome.problem.reason) } };

  const { measureJobs } = await import("../trial/measure.js");
  const measured = await measureJobs(runs, cluster, {
    method,
    signal,
    review,
    inUse,
    progress: (text) => options.progress(hide(text)),
  });
  return new Map(
    measured.map(({ head, base, seconds }, index) => [
      runs[index],
      { head: hidden(head), base: base && hidden(base), seconds },
    ]),
  );
}

function resultOf(
  job: SelectedJob,
  measurements: Map<JobToRun | undefined, Measurement>,
  fixes: Map<JobToRun, Map<string, Fix>>,
): JobResult {
  const name = { path: job.path, case: job.case };
  if ("skip" in job) return { ...name, ...skipped(job.skip) };
  if ("problem" in job) return { ...name, ...unmeasured(job.problem, job.policy) };
  const measurement = measurements.get(job.run);
  if (!measurement) throw new Error(`${job.path} was run, but has no measurement.`);
  const judgement = judge(measurement, job.policy);
  const findings = judgement.findings.map((finding) => ({ ...finding, fix: fixes.get(job.run)?.get(finding.table) }));
  return { ...name, ...judgement, findings };
}

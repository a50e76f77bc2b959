import { limitsFor, ownLimits, sampleFor, strictnessFor, waiversFor } from "../../config/jobs.js";
import { paceOf } from "../../config/schedule.js";
import type { Server, Servers } from "../../config/servers.js";
import { screenWaivers } from "../../config/waiver-policy.js";
import type { Problem } from "../../errors.js";
import type { NotCovered } from "../../model/script.js";
import type { JobToRun, SampleSettings } from "../../model/variant.js";
import type { Policy } from "../../rules/policy.js";
import { quoted } from "../../words.js";
import { attempt } from "../attempt.js";
import type { Repo, Side } from "../repository.js";
import type { SessionDefaults } from "../variant.js";
import { basePathOf, pairsOf, type VersionPair } from "../versions.js";
import { type ChangedJob, changedJobs } from "./candidates.js";
import type { Comparison } from "./comparison.js";
import { configChanges } from "./config-changes.js";
import { configsInForce } from "./configs-in-force.js";
import { packageWarnings } from "./dbt-gaps.js";
import { variantOf } from "./lazy-script.js";
import { nestedJobs } from "./nested.js";
import { type Route, routesOf } from "./routing.js";
import { writesAsBefore } from "./same-writes.js";
import { unlistedWarning, unmatchedGlobs } from "./unlisted.js";

export type SelectedJob = { path: string; case?: string; policy: Policy } & (
  | { run: JobToRun; server: Server }
  | { problem: Problem }
  | { skip: string }
);

export type Selection = { jobs: SelectedJob[]; configChanges: string[]; warnings: string[]; notCovered: NotCovered[] };

type Request = {
  repo: Repo;
  comparison?: Comparison;
  /** Jobs to run whether or not they changed. If this is absent, the changed jobs run. */
  paths?: string[];
  vars: Record<string, string>;
  servers: Servers;
  /** Those of a session on the first of `servers`. */
  defaults: SessionDefaults;
  today: string;
  /** Takes the place of the config's. */
  maxJobs?: number;
};

export function jobPaths(head: Side, comparison?: Comparison): string[] {
  const { sideOf } = configsInForce(head, comparison);
  return head.files.where((path) => sideOf(path) !== undefined);
}

export function selectJobs(request: Request): Selection {
  const { repo, comparison } = request;
  const { main } = configsInForce(repo.head, comparison);
  const { candidates, unlisted, rewritten, nestedChanges, notCovered } = candidatesOf(request);
  const { maxJobs = (comparison?.base ?? main).config.maxJobs } = request;
  const unknownFolders = comparison?.unknownFolders ?? [];
  let runs = 0;
  const jobs = candidates.flatMap((candidate): SelectedJob | SelectedJob[] => {
    const { path } = candidate;
    if (!("pair" in candidate)) return { ...candidate, policy: policyFor(main, path, request) };
    const { pair } = candidate;
    const job = { path, case: pair.case, policy: policyFor(pair.head.side, path, request, pair) };
    if (comparison?.configProblem) return { ...job, problem: comparison.configProblem };
    if (++runs > maxJobs) return { ...job, problem: tooMany(maxJobs) };
    const routed = () =>
      routesOf(pair, request.servers, request.defaults).map((route) => ({
        ...job,
        case: route.pair.case,
        ...prepare(route, comparison),
      }));
    return attempt(routed, ({ problem }) => ({ ...job, problem }));
  });
  return {
    jobs,
    notCovered,
    configChanges: comparison ? [...configChanges(repo.head, comparison, rewritten), ...nestedChanges] : [],
    warnings: [
      ...unmatchedGlobs(main),
      ...unlisted.filter((path) => !notCovered.some((one) => one.path === path)).map(unlistedWarning),
      ...(comparison ? packageWarnings(main, comparison.base) : []),
      ...unknownFolders.map(notCompared),
      ...candidates.flatMap(suspicionOf),
      ...new Set(jobs.flatMap((job) => ("run" in job && comparison ? replacedChanges(job.run, comparison) : []))),
    ],
  };
}

function candidatesOf({ repo, comparison, paths, vars, defaults }: Request) {
  if (paths || !comparison) {
    const { main, sideOf } = configsInForce(repo.head, comparison);
    const pairs = (paths ?? jobPaths(main)).flatMap((path) => pairsOf(path, sideOf(path) ?? main, vars, comparison));
    const candidates = pairs.map((pair): ChangedJob => ({ path: pair.head.path, pair }));
    return { candidates, unlisted: [], rewritten: [], nestedChanges: [], notCovered: [] };
  }
  const own = changedJobs(repo.head, comparison, vars, defaults);
  const nested = nestedJobs(repo, comparison, defaults);
  // A job that both this config and a nested one list is measured here, but only if this config exists on the base.
  const measured = new Set(own.jobs.flatMap((job) => ("pair" in job && comparison.baseHasConfig ? job.path : [])));
  const theirs = nested.jobs.filter(({ path }) => !measured.has(path));
  const taken = new Set(theirs.map(({ path }) => path));
  return {
    candidates: [...own.jobs.filter(({ path }) => !taken.has(path)), ...theirs],
    unlisted: own.unlisted.filter((path) => !taken.has(path)),
    rewritten: own.rewritten,
    notCovered: own.notCovered.filter(({ path }) => !taken.has(path)),
    nestedChanges: nested.configChanges,
  };
}

const notCompared = (submodule: string): string =>
  `The submodule ${quoted(submodule)} changed, but its commits are not both here, so its files were not compared. Check it out with its history.`;

const suspicionOf = (job: ChangedJob): string[] =>
  "pair" in job && job.suspectedOf
    ? [`${quoted(job.path)} is listed only because it cannot be read, and so might run ${quoted(job.suspectedOf)}.`]
    : [];

const replacedChanges = ({ path, head }: JobToRun, { changed }: Comparison): string[] =>
  [...(head.script.replacedFiles ?? [])]
    .filter(([file]) => changed.has(file))
    .map(
      ([file, name]) =>
        `${quoted(file)} changed, but that was not measured: ${quoted(path)} ran with ${quoted(name)} from \`vars\` in its place. Keep the two in step.`,
    );

function tooMany(maxJobs: number): Problem {
  const advice = "Split the change, or raise `maxJobs` in a change of its own.";
  return { code: "config", reason: `One check runs no more jobs than \`maxJobs\`, which is ${maxJobs}. ${advice}` };
}

function policyFor(side: Side, path: string, { comparison, today, defaults }: Request, pair?: VersionPair): Policy {
  const owner = comparison?.base ?? side;
  // Only a new file may bring its own limits. A new case of an existing job keeps the limits from the base.
  const basePath = comparison ? basePathOf(path, comparison) : path;
  const brought = basePath === undefined ? ownLimits(side, path) : {};
  const strictness = strictnessFor(owner, basePath ?? path);
  const schedule = pair?.head.settings.schedule;
  // A change that adds the key only writes down how often the job ran all along.
  const baseSchedule = pair?.base?.settings.schedule ?? schedule;
  return {
    limits: { ...limitsFor(owner, basePath ?? path), ...brought },
    ...strictness,
    writesAsBefore: strictness.onNotChecked === "regression" && !!pair && writesAsBefore(pair, defaults),
    ...screenWaivers(waiversFor(side, path), owner.config.waiverPolicy),
    today,
    runsPerPartition: pair?.head.settings.runsPerPartition,
    baseRunsPerPartition: pair?.base?.settings.runsPerPartition,
    pace: schedule ? paceOf(schedule) : undefined,
    basePace: baseSchedule ? paceOf(baseSchedule) : undefined,
  };
}

function prepare({ pair, server, defaults }: Route, comparison?: Comparison): { run: JobToRun; server: Server } {
  const { path, side } = pair.head;
  const sample = sampleSettings(comparison?.base ?? side, (comparison && basePathOf(path, comparison)) ?? path);
  // A base that cannot be read is treated as absent, so every finding in the head counts as new.
  const base = () => attempt(() => pair.base && variantOf(pair.base, defaults));
  return { run: { path, head: variantOf(pair.head, defaults), base: base(), sample }, server };
}

function sampleSettings(owner: Side, path: string): SampleSettings {
  const { wholeUpTo, keepFor, maxScan, maxSize, ...rest } = sampleFor(owner, path);
  return { wholeUpToBytes: wholeUpTo, keepForSeconds: keepFor, maxScanBytes: maxScan, maxSizeBytes: maxSize, ...rest };
}

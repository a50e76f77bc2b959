import { isDeepStrictEqual } from "node:util";
import diff from "microdiff";
import { asWritten, firstNames, limitSize, quoted } from "../words.js";
import {
  INPUT_KEYS,
  isJob,
  type JobSettings,
  limitsFor,
  ownLimits,
  type PlacedConfig,
  type Strictness,
  sampleFor,
  settingsFor,
  strictnessFor,
} from "./jobs.js";
import { paceOf } from "./schedule.js";
import type { Config, Limits, Waiver } from "./schema.js";
import { unmetDemands } from "./waiver-policy.js";

/** The path of a job in the head, and in the base. A new job has no `basePath`. */
type JobPaths = { path: string; basePath?: string };

const AFTER_MERGE = "It takes effect after the merge.";
const SIZES = new Set(["minAverageFileSize", "targetFileSize", "maxFileSize", "wholeUpTo", "maxScan", "maxSize"]);
/** Lowering these loosens the check. With a lower target size, a partition is allowed more files. */
const LOOSER_WHEN_LOWER = new Set(["minAverageFileSize", "targetFileSize"]);
const STRICTNESS = ["never", "warn", "regression", "any", "fail"];

/** One sentence for each config edit that could make a failing check pass, now or after the merge. */
export function loosenings(base: PlacedConfig, head: PlacedConfig, jobs: JobPaths[]): string[] {
  const [before, after] = [base.config, head.config];
  if (isDeepStrictEqual(before, after) && jobs.every(({ path, basePath = path }) => path === basePath)) return [];
  const shared = new Set([
    ...looserLimits(before.limits, after.limits),
    ...edits("sample", before.sample, after.sample),
    ...inputEdits(before, after),
  ]);
  const policy = looserPolicy(before, after);
  const jobsByChange = new Map<string, string[]>();
  for (const job of jobs) {
    for (const change of jobChanges(base, head, job).filter((own) => !shared.has(own) && !policy.includes(own))) {
      if (!jobsByChange.get(change)?.push(job.path)) jobsByChange.set(change, [job.path]);
    }
  }
  return [
    ...after.waivers
      .filter((waiver) => !before.waivers.some((old) => covers(old, waiver)))
      .map((waiver) => describeWaiver(waiver, before)),
    ...policy,
    ...shared,
    ...[...jobsByChange].map(([change, paths]) => `${firstNames(paths, 3)}: ${change}`),
    ...edits("schema", before.schema, after.schema, ""),
    ...edits("sandbox", before.sandbox, after.sandbox, ""),
  ];
}

function laxer(before: Strictness, after: Strictness): string[] {
  return (["failOn", "onNotChecked"] as const)
    .filter((key) => STRICTNESS.indexOf(after[key]) < STRICTNESS.indexOf(before[key]))
    .flatMap((key) => edits(key, before[key], after[key]));
}

function looserPolicy(before: Config, after: Config): string[] {
  return [
    ...laxer(before, after),
    ...(after.maxJobs > before.maxJobs ? edits("maxJobs", before.maxJobs, after.maxJobs) : []),
    ...(["requireUntil", "forbidGlobs"] as const)
      .filter((key) => before.waiverPolicy[key] && !after.waiverPolicy[key])
      .flatMap((key) => edits(`waiverPolicy.${key}`, true, false)),
    ...edits("allow", before.allow, after.allow),
    ...edits("hive", before.hive, after.hive),
    ...edits("profile", before.profile, after.profile),
    ...edits("connections", before.connections, after.connections),
    ...edits("dbt", before.dbt, after.dbt),
  ];
}

function jobChanges(base: PlacedConfig, head: PlacedConfig, { path, basePath }: JobPaths): string[] {
  if (basePath === undefined) {
    const limits = limitsFor(base, path);
    return [
      ...looserLimits(limits, { ...limits, ...ownLimits(head, path) }, "A new job may bring its own limits."),
      ...laxer(strictnessFor(base, path), strictnessFor(head, path)),
    ];
  }
  if (!isJob(head, path)) return ["no longer taken by `jobs`, so not checked."];
  const [before, after] = [settingsFor(base, basePath), settingsFor(head, path)];
  const [runsBefore, runsAfter] = [before.runsPerPartition ?? 1, after.runsPerPartition ?? 1];
  return [
    ...looserLimits(limitsFor(base, basePath), limitsFor(head, path)),
    ...laxer(strictnessFor(base, basePath), strictnessFor(head, path)),
    ...edits("sample", sampleFor(base, basePath), sampleFor(head, path)),
    ...inputEdits(before, after),
    ...edits("connection", before.connection, after.connection, ""),
    ...edits("cases", before.cases, after.cases, ""),
    ...(runsAfter < runsBefore ? edits("runsPerPartition", runsBefore, runsAfter, "") : []),
    ...(runsInAYear(after) < runsInAYear(before) ? edits("schedule", before.schedule, after.schedule, "") : []),
    ...before.watch
      .filter((glob) => !after.watch.includes(glob))
      .map((glob) => `\`watch\` no longer has ${quoted(glob)}.`),
  ];
}

const runsInAYear = ({ schedule }: JobSettings): number => (schedule && paceOf(schedule)?.year) || 0;

type Inputs = Pick<Config, (typeof INPUT_KEYS)[number]>;

/** Edits to a job's inputs count as loosening, since a quieter date or an added merge setting can hide small files. */
function inputEdits(before: Inputs, after: Inputs): string[] {
  return INPUT_KEYS.flatMap((key) => edits(key, listed(before, key), listed(after, key), ""));
}

const listed = (inputs: Inputs, key: keyof Inputs): unknown =>
  key === "sqlFunctions" ? (inputs[key] ?? []) : inputs[key];

function looserLimits(before: Limits, after: Limits, effect = AFTER_MERGE): string[] {
  return (Object.keys(before) as (keyof Limits)[])
    .filter((key) => (LOOSER_WHEN_LOWER.has(key) ? after[key] < before[key] : after[key] > before[key]))
    .flatMap((key) => edits(`limits.${key}`, before[key], after[key], effect));
}

function edits(name: string, before: unknown, after: unknown, effect = AFTER_MERGE): string[] {
  return diff({ [name]: before }, { [name]: after }).map((edit) => {
    const key = edit.path.join(".");
    const from = shown(key, "oldValue" in edit ? edit.oldValue : undefined);
    const to = shown(key, "value" in edit ? edit.value : undefined);
    return `${quoted(key)} goes from ${from} to ${to}. ${effect}`.trim();
  });
}

function shown(key: string, value: unknown): string {
  if (value === undefined) return "unset";
  if (typeof value !== "number") return quoted(typeof value === "object" ? JSON.stringify(value) : String(value));
  if (SIZES.has(key.replace(/.*\./, ""))) return limitSize(value);
  return /(Timeout|keepFor)$/.test(key) ? `${value}s` : String(value);
}

function covers(old: Waiver, waiver: Waiver): boolean {
  const lastsAsLong = !old.until || (waiver.until !== undefined && waiver.until <= old.until);
  return (
    old.job === waiver.job && old.rule === waiver.rule && (!old.table || old.table === waiver.table) && lastsAsLong
  );
}

function describeWaiver(waiver: Waiver, { waiverPolicy }: Config): string {
  const { job, rule, table, until, reason } = waiver;
  const scope = `${quoted(job)}${table ? ` and ${quoted(table)}` : ""}`;
  if (unmetDemands(waiver, waiverPolicy).length > 0)
    return `A waiver of \`${rule}\` is added for ${scope}. It does not apply while \`waiverPolicy\` forbids it.`;
  return `\`${rule}\` is now waived for ${scope}, ${until ? `until ${until}` : "with no end date"}: ${asWritten(reason)}`;
}

// One job, run in the two ways that the benchmarks compare.
import { configSchema } from "../../src/config/schema.js";
import { breachesOf } from "../../src/rules/breaches.js";
import { sql, total } from "../../test/support/warehouse.js";
import { type Case, LIMITS, targetOf } from "../accuracy/cases.js";
import { withPatch, writegate } from "./command.js";
import type { Platform } from "./platform.js";

export type Run = { verdict: string; files: number; bytes: number; seconds: number };
export type Check = Awaited<ReturnType<typeof runCheck>>;

const textOf = (job: Case): string => job.sql.replaceAll("@out", targetOf(job));

/**
 * The sandbox has two cores. These are the two settings that Spark derives from its number of cores. It derives the
 * second only while `parallelismFirst` is on.
 */
export const withCores = ({ cores, sql }: Case) =>
  cores && {
    "spark.sql.leafNodeDefaultParallelism": cores,
    ...(!/parallelismFirst=false/.test(sql) && { "spark.sql.adaptive.coalescePartitions.minPartitionNum": cores }),
  };

export async function runInFull(job: Case, platform: Platform): Promise<Run> {
  const { settings, adapt, partitionsOf, inProduction, idle } = platform;
  const target = targetOf(job);
  await sql(`CREATE DATABASE IF NOT EXISTS mart; DROP TABLE IF EXISTS ${target} PURGE`);
  if (job.layout) await sql(`CREATE TABLE ${target} ${job.layout}`);
  await idle?.();
  const started = performance.now();
  await sql(textOf(job), adapt({ ...settings, ...job.settings, ...inProduction, ...withCores(job) }));
  const seconds = (performance.now() - started) / 1000;
  const partitions = await partitionsOf(target);
  const { limits } = configSchema.parse({ limits: platform.limits ?? LIMITS });
  const breaches = breachesOf([{ table: target, line: 1, appends: false, partitions }], limits);
  const sizes = partitions.flatMap((partition) => partition.sizes);
  const verdict = breaches.some(({ rule }) => !rule.warns) ? "fail" : "pass";
  return { verdict, files: sizes.length, bytes: total(sizes), seconds };
}

/**
 * The job's entry in the JSON report of `check --sample`, with the command's time and log, and the fixed SQL. With
 * `base`, the job is checked as a change to that SQL, and fails for an old fault too.
 */
export async function runCheck(job: Case, platform: Platform, flags: string[] = [], base?: string) {
  const { hive, settings, sample, adapt, limits = LIMITS } = platform;
  const config = {
    hive,
    sample: job.cores ? { slots: job.cores } : sample,
    settings: adapt({ ...settings, ...job.settings }),
    limits,
    failOn: "any",
  };
  const files = { "writegate.yml": JSON.stringify(config), "job.hql": `${textOf(job)};\n` };
  const method = flags.includes("--whole") || flags.includes("--profile") ? [] : ["--sample"];
  const args = ["check", "job.hql", ...method, "--format=json", ...(base ? ["--base=main"] : []), ...flags];
  const before = base && { ...files, "job.hql": `${textOf({ ...job, sql: base })};\n` };
  const started = performance.now();
  const { stdout, stderr } = await (before ? writegate(before, args, files) : writegate(files, args));
  const seconds = (performance.now() - started) / 1000;
  const [entry] = stdout ? JSON.parse(stdout).jobs : [];
  if (!entry) throw new Error(`${job.name} was not checked: ${stdout}${stderr}`);
  const tableChange = entry.findings.find((finding) => finding.tableChange)?.tableChange;
  const patch = entry.findings.find(({ fix }) => fix?.verified)?.fix.patch ?? tableChange?.patch;
  const patched = patch && (await withPatch("job.hql", files["job.hql"], patch)).replaceAll(targetOf(job), "@out");
  return { ...entry, seconds, patched, tableChange, log: stderr };
}

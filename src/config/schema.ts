import { z } from "zod";
import { isEncoding } from "../sql/decode.js";
import { paceOf } from "./schedule.js";
import {
  aboveZero,
  count,
  day,
  duration,
  glob,
  listOf,
  mapOf,
  oneOf,
  oneOrMany,
  paths,
  scalar,
  section,
  size,
  text,
} from "./values.js";

export const DEFAULT_JOBS = "**/*.hql";

const RULE_NAMES = [
  "average-file-size",
  "files-per-partition",
  "tiny-partitions",
  "hidden-small-files",
  "oversized-file",
  "random-distribution",
  "union-subdirectories",
  "merge-undoes-order",
] as const;

const lowerCase = text.toLowerCase();
const url = text.refine(
  (value) => !/[;?&]password=|\/\/[^/@:]*:[^/@]*@/i.test(value),
  "holds a password, which is never read from this file. Set WRITEGATE_HIVE_PASSWORD instead.",
);

const hive = section({
  url: url
    .optional()
    .describe("The JDBC URL as Beeline takes it, or `sandbox` or `sandbox-spark` for an embedded engine."),
  engine: oneOf(["hive", "spark"])
    .optional()
    .describe("The engine behind the URL, for `plan` and for choosing among connections."),
  user: text.optional().describe("The account that runs the jobs."),
  webhdfs: oneOrMany(url).default([]).describe("The WebHDFS URL of each NameNode."),
  scratchDatabase: lowerCase
    .regex(/^\w+$/, "must be a database name: letters, digits and `_`.")
    .default("writegate")
    .describe("The only place where writegate writes."),
  queue: text.optional().describe("The YARN queue in which checks run. It wins over one that a job sets."),
  resourceManager: oneOrMany(url)
    .optional()
    .describe("The REST URL of each YARN ResourceManager, which tells the size of a job's queue."),
  callTimeout: aboveZero(duration).prefault("60s").describe("How long a server may take to answer one call."),
  statementTimeout: aboveZero(duration).prefault("30m").describe("How long one statement may run."),
  jobTimeout: aboveZero(duration)
    .prefault("2h")
    .describe("How long one job's check may take, with its base and fixes."),
});

/** Each name is also a part of the names of environment variables, which must not be another connection's. */
const connectionName = z.string().regex(/^(?!(?:\w+_)?webhdfs$)[a-z][a-z0-9_]*$/);
const connections = z.record(
  connectionName,
  hive.nullable().transform((given) => given ?? hive.parse({})),
  {
    error: ({ code }) =>
      code === "invalid_key"
        ? "is no name for a connection. Use small letters, digits and `_`, and do not end it in `webhdfs`."
        : "must be a map from names to connections, each with the keys of `hive`.",
  },
);

const dbt = section({
  manifest: text.optional().describe("The manifest.json that `dbt compile` wrote for the change."),
  baseManifest: text.optional().describe("The one that it wrote for the base."),
  exclude: paths.default([]).describe("Models that are not checked."),
});

const jobLimits = section({
  minAverageFileSize: size.optional().describe("A file under this size is small."),
  maxFilesPerPartition: count(1).optional().describe("The most files in a partition, unless its size needs them."),
  targetFileSize: aboveZero(size).optional().describe("A partition needs one file for each this many bytes."),
  maxFileSize: aboveZero(size).optional().describe("A larger file gets a warning."),
  toleratedFiles: count(0).optional().describe("Surplus files that an output may hold."),
  maxTinyPartitions: count(0).optional().describe("The most partitions of one day that may each be small in all."),
});

const limits = section({
  minAverageFileSize: withDefault(jobLimits.shape.minAverageFileSize, "16MB"),
  maxFilesPerPartition: withDefault(jobLimits.shape.maxFilesPerPartition, 100),
  targetFileSize: withDefault(jobLimits.shape.targetFileSize, "128MiB"),
  maxFileSize: withDefault(jobLimits.shape.maxFileSize, "1GiB"),
  toleratedFiles: withDefault(jobLimits.shape.toleratedFiles, 10),
  maxTinyPartitions: withDefault(jobLimits.shape.maxTinyPartitions, 300),
});

const jobSample = section({
  wholeUpTo: size.optional().describe("Input up to this size is run whole."),
  keepFor: duration
    .optional()
    .describe("How long miniatures, which hold real rows, and measurements are kept. 0s keeps none."),
  maxScan: aboveZero(size).optional().describe("The most input that one job's check may scan."),
  maxSize: aboveZero(size).optional().describe("The largest miniature."),
  slots: count(1).optional().describe("How many tasks production's queue runs at once."),
  table: lowerCase
    .regex(/^\w+\.\w+$/, "must be `database.table`.")
    .optional()
    .describe("The source to sample."),
  keys: oneOrMany(text).optional().describe("The columns that decide a row's output partition."),
  unit: text.optional().describe("The column whose rows are kept or left out together."),
});

const sample = section({
  ...jobSample.shape,
  wholeUpTo: withDefault(jobSample.shape.wholeUpTo, "1GiB"),
  keepFor: withDefault(jobSample.shape.keepFor, "7d"),
  maxScan: withDefault(jobSample.shape.maxScan, "2TiB"),
  maxSize: withDefault(jobSample.shape.maxSize, "10GiB"),
});

const partitionOf = section({
  partitionOf: lowerCase.regex(/^(?:\w+\.){2,3}\w+$/, "must be `database.table.column`."),
});
const vars = mapOf(
  z.union(
    [scalar, partitionOf],
    'must be one value or `{ partitionOf: database.table.column }`. Quote a value that has brackets, and write "" for an empty one.',
  ),
);

/** The keys that set a job's inputs. They are accepted both at the top level and in each `jobs` entry. */
const inputs = {
  settings: mapOf(scalar).default({}).describe("What the scheduler sets before the job."),
  vars: vars.default({}).describe("Values of the job's variables."),
  varsFile: paths.default([]).describe("Init or properties files that the job is started with."),
  replace: mapOf(scalar).default({}).describe("Plain text replacements, for home-made placeholders."),
  runDate: z
    .union(
      [day, z.iso.datetime({ local: true, offset: true }), z.literal("yesterday"), partitionOf],
      "must be a date or time, such as 2026-03-01 or 2026-03-01T06:00:00, `yesterday`, or `{ partitionOf: database.table.column }`.",
    )
    .optional()
    .describe("The date from which Airflow's names are worked out."),
  encoding: text
    .refine(isEncoding, "is not a known encoding. Write one such as gbk, shift_jis or windows-1252.")
    .optional()
    .describe("The encoding of the job's files, if it is not UTF-8."),
  sqlFunctions: oneOrMany(text)
    .optional()
    .describe("Shell or Python functions, or programs, outside the repository that run their argument as SQL."),
};

const failOn = oneOf(["regression", "any", "never"]);
const onNotChecked = oneOf(["fail", "regression", "warn"]);

const job = section({
  files: paths.describe("The job files, as globs."),
  exclude: paths.default([]).describe("Files that this entry does not take."),
  connection: text
    .optional()
    .describe("The connection on which these jobs are tried: `hive`, or one of `connections`."),
  ...inputs,
  cases: listOf(vars)
    .min(1, "is empty. List a set of variables, or remove it.")
    .optional()
    .describe("Sets of variables. The job is run once with each."),
  watch: paths.default([]).describe("Other files whose change makes the job run."),
  runsPerPartition: count(1).optional().describe("Appends that a partition gets before anything rewrites it."),
  schedule: text
    .refine(
      paceOf,
      'is not a schedule. Write `daily`, `hourly`, an interval such as `15m`, or a cron expression such as "0 6 * * 1-5".',
    )
    .optional()
    .describe("How often the job runs: a name such as `daily`, an interval such as `15m`, or a cron expression."),
  limits: jobLimits.optional().describe("Limits for these jobs."),
  sample: jobSample.optional().describe("How these jobs' input is sampled."),
  failOn: failOn.optional().describe("Which of these jobs' findings fail the check."),
  onNotChecked: onNotChecked.optional().describe("Whether one of these jobs fails the check if it is not checked."),
});

const names = oneOrMany(text).default([]);
const allow = section({
  settings: names.describe("More keys that a job may SET."),
  properties: names.describe("More table properties."),
  serdes: names.describe("More serde and file format classes."),
  resources: names.describe("Paths that ADD JAR, ADD FILE and ADD ARCHIVE may name."),
  functions: names.describe("Custom functions."),
  transform: z.boolean("must be true or false.").default(false).describe("Whether TRANSFORM may run scripts."),
});

const waiver = section({
  job: glob.describe("The job's path, or a glob."),
  rule: oneOf([...RULE_NAMES, "not-checked"]).describe("What is waived."),
  table: text.optional().describe("Waives it for this output alone."),
  reason: text.describe("Shown in the report."),
  until: day.optional().describe("The last day, in UTC, on which the waiver holds."),
});

const isOn = z.boolean("must be true or false.").default(false);
const waiverPolicy = section({
  requireUntil: isOn.describe("Whether a waiver applies only if it has an end date."),
  forbidGlobs: isOn.describe("Whether a waiver applies only if it names one job, and not a glob."),
});

export const configSchema = section({
  hive: hive.prefault({}).describe("Where jobs run."),
  connections: connections.optional().describe("More servers, by name. Each has the keys of `hive`."),
  profile: text.optional().describe("A file from `writegate profile`. Checks then use it in place of `hive`."),
  dbt: dbt.optional().describe("Makes the models of a dbt project jobs."),
  ...inputs,
  schema: paths.default([]).describe("CREATE TABLE files. A definition here wins over the cluster's."),
  jobs: listOf(job)
    .prefault([{ files: DEFAULT_JOBS }])
    .describe("Which files are jobs. Later entries add to earlier ones."),
  limits: limits.prefault({}).describe("What the rules allow."),
  sample: sample.prefault({}).describe("When and how input is sampled."),
  allow: allow.prefault({}).describe("What is permitted beyond the built-in allow-lists. Entries may hold `*`."),
  failOn: failOn.default("regression").describe("Which findings fail the check."),
  onNotChecked: onNotChecked.default("fail").describe("Whether an unchecked job fails the check."),
  maxJobs: count(1).default(50).describe("The most jobs that one check runs. Those beyond it are not checked."),
  waivers: listOf(waiver).default([]).describe("Findings that are accepted, each with its reason."),
  waiverPolicy: waiverPolicy.prefault({}).describe("What a waiver must meet to apply."),
  sandbox: section({
    setup: paths.default([]).describe("SQL files that create and fill its tables."),
    sparkSetup: paths.optional().describe("Takes the place of `setup` for the embedded Spark."),
  })
    .prefault({})
    .describe("The embedded engines."),
});

/** Sizes are in bytes, and durations in seconds. */
export type Config = z.output<typeof configSchema>;
export type Limits = Config["limits"];
export type Waiver = Config["waivers"][number];
export type RuleName = (typeof RULE_NAMES)[number];

/** The top-level form of a key, with its default. A default in a `jobs` entry would override the top level. */
function withDefault<Value extends z.ZodType>(key: z.ZodOptional<Value>, value: z.input<Value> & {}) {
  return z.prefault(key.unwrap(), value).describe(key.description ?? "");
}

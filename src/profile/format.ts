// The file that `writegate profile` writes. docs/profile.md says what may be in it.
import stringify from "json-stringify-pretty-compact";
import { z } from "zod";
import { CheckError } from "../errors.js";
import type { SourceFile } from "../model/script.js";
import { decodeText } from "../sql/decode.js";
import { quoted } from "../words.js";

export const PROFILE_VERSION = 1;

const amount = z.number().nonnegative();
const texts = z.record(z.string(), z.string());
const columns = z.array(z.object({ name: z.string(), type: z.string() }));

/**
 * Values of about equal frequency: how many there are, the rows of all of them, and the files that hold each. A band of
 * one value has a fourth item if that value is NULL, or is a literal of the repository's SQL.
 */
const Band = z.tuple([amount.positive(), amount, amount, z.string().nullable().optional()]);

/** What a value costs. A number, a date or a time counts as a whole number of its smallest unit. */
const Shape = z.object({
  /** The characters of a value as text. */
  length: amount,
  /** What a text holds, if it is not free text. */
  form: z.enum(["number", "date", "time"]).optional(),
  /** The bits that a number needs, or that a text needs when it is compressed. */
  bits: amount,
  decimals: amount.optional(),
  /** Set if the values rise through a file. `bits` is then for the step from one to the next. */
  rises: z.literal(true).optional(),
  /** The items of an array or a map. */
  items: amount.optional(),
});

/** How often the values of some expressions occur together, among the rows that `where` describes. */
const Key = z.object({ of: z.array(z.string()), where: z.string(), files: amount, bands: z.array(Band) });

const Contents = z.object({
  /** The values of the partition that was counted. */
  partition: z.array(z.string()),
  rows: amount,
  bytes: amount,
  files: amount.int(),
  /** The sizes of a few files, at even ranks from the smallest to the largest. */
  fileSizes: z.array(amount),
  /** The ending of the files' names, if it says that they are compressed. */
  extension: z.string().optional(),
  /** What the metastore tells the optimizer. `columns` are those that have statistics there. */
  statistics: z.object({ rows: amount.optional(), rawBytes: amount.optional(), columns: z.array(z.string()) }),
  columns: z.record(z.string(), z.object({ shape: Shape, bands: z.array(Band) })),
  keys: z.array(Key),
  /** The rows for each outcome of some conditions. `10` means that the first holds and the second does not. */
  filters: z.array(z.object({ conditions: z.array(z.string()), rows: z.record(z.string(), amount) })),
  /** The share of the rows that a join finds a match for, and the matches of each. */
  joins: z.array(z.object({ on: z.string(), where: z.string(), matched: amount, matches: amount })),
});

/** What today's runs have left in a table, by the values of `by`: its dates, and the keys that some job fixes. */
const Output = z.object({
  by: z.array(z.string()),
  runs: z.array(z.object({ values: z.array(z.string()), partitions: amount, files: amount, bytes: amount })),
  /** The tasks that wrote the newest of them, if the files' names show it. */
  tasks: amount.optional(),
});

const Definition = z.object({
  columns,
  partitionColumns: columns,
  isExternal: z.boolean().optional(),
  properties: texts,
  serde: z.string(),
  serdeProperties: texts,
  inputFormat: z.string(),
  outputFormat: z.string(),
  buckets: z
    .object({
      count: amount.int(),
      columns: z.array(z.string()),
      order: z.array(z.object({ name: z.string(), ascending: z.boolean() })),
    })
    .optional(),
  hasSkewDirectories: z.boolean(),
  viewQuery: z.string().optional(),
});

const Table = z.object({
  definition: Definition,
  /** The partition columns in which some values are made up. */
  disguised: z.array(z.string()),
  /** Each has its values, its files and its bytes. One with values alone marks where the recorded partitions end. */
  partitions: z.array(z.tuple([z.array(z.string()), amount.int().optional(), amount.optional()])),
  /** What one typical partition holds. Absent if no job reads the table. */
  contents: Contents.optional(),
  output: Output.optional(),
});

const Profile = z.object({
  version: z.literal(PROFILE_VERSION),
  takenOn: z.iso.date(),
  freshForDays: amount,
  engine: z.string(),
  settings: texts,
  /** The room in each queue that a job names, in megabytes. The empty name is for the largest. */
  queues: z.record(z.string(), amount),
  /** Why each of these tables could not be recorded. */
  leftOut: texts,
  tables: z.record(z.string().regex(/^\w+\.\w+$/), Table),
});

export type Band = z.infer<typeof Band>;
export type Shape = z.infer<typeof Shape>;
export type KeyProfile = z.infer<typeof Key>;
export type Contents = z.infer<typeof Contents>;
export type OutputProfile = z.infer<typeof Output>;
export type TableProfile = z.infer<typeof Table>;
export type Profile = z.infer<typeof Profile>;

export function parseProfile(file: SourceFile): Profile {
  const refused = (cause: string, advice = "Write it again with `writegate profile`."): CheckError =>
    new CheckError("config", `The profile ${quoted(file.path)} ${cause}. ${advice}`);
  let json: { version?: unknown } | null;
  try {
    json = JSON.parse(decodeText(file));
  } catch (error) {
    if (error instanceof CheckError) throw error;
    throw refused("is not JSON, or has been cut short");
  }
  if (typeof json?.version === "number" && json.version > PROFILE_VERSION)
    throw refused(`has version ${json.version}, and this writegate reads ${PROFILE_VERSION}`, "Upgrade writegate.");
  const { data, error } = Profile.safeParse(json);
  if (data) return data;
  const where = error.issues[0]?.path.join(".");
  throw refused(where ? `is not one that writegate wrote: ${quoted(where)} is missing or wrong` : "is no JSON object");
}

/** Keys come in the schema's order, and figures have three digits, so that two profiles differ only where the data does. */
export function printProfile(profile: Profile): string {
  const replacer = (_: string, value: unknown): unknown => (typeof value === "number" ? rounded(value) : value);
  return `${stringify(Profile.parse(profile), { maxLength: 160, replacer })}\n`;
}

/** Counts of files, buckets and tasks stay exact. */
export const rounded = (value: number): number =>
  Number.isInteger(value) && value < 100_000 ? value : Number(value.toPrecision(3));

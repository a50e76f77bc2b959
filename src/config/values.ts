import bytes from "bytes-iec";
import { closest } from "fastest-levenshtein";
import parseDuration from "parse-duration";
import { z } from "zod";
import { asWritten, quoted } from "../words.js";
import { whyGlobIsRefused } from "./glob-limits.js";

const MAX_UNKNOWN_KEYS = 10;

/** A schema for a YAML map that refuses unknown keys, and suggests the known key with the closest spelling. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== "unrecognized_keys") return `must be a map, with keys from: ${known.join(", ")}.`;
      return issue.keys
        .slice(0, MAX_UNKNOWN_KEYS)
        .map((key) => unknownKey(key, known))
        .join(" ");
    },
  });
}

function unknownKey(key: string, known: string[]): string {
  if (/^pass(word|wd)?$/i.test(key)) {
    return "a password is never read from this file. Set WRITEGATE_HIVE_PASSWORD, or the Action's `hive-password`.";
  }
  return `${quoted(key)} is not a known key. Did you mean \`${closest(key, known)}\`?`;
}

export const text = z.string("must be text.").trim().min(1, "is empty. Give it a value, or remove it.");

/** Numbers and booleans are listed so that editors accept them. `parseConfig` has already made them text. */
export const scalar = z
  .union([z.string(), z.number(), z.boolean()], 'must be one value. Quote it, or write "" for an empty one.')
  .transform(String);

export const mapOf = <Value extends z.ZodType>(value: Value) =>
  z.record(z.string(), value, "must be a map of `name: value` pairs.");

export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.array(item, "must be a list. Start each entry with `- `.");

export const oneOrMany = (item: z.ZodString) =>
  z.union([item, z.array(item)], "must be text, or a list of texts.").transform((value) => [value].flat());

export const glob = text.superRefine((value, context) => {
  const message = whyGlobIsRefused(value);
  if (message) context.addIssue({ code: "custom", message, input: value });
});

/** Globs relative to the config. A backslash that escapes no glob character is refused as a Windows path. */
export const paths = oneOrMany(
  glob.regex(
    /^(?![/!])(?:[^\\]|\\[[\](){}!|+@])*$/,
    "must be relative to the config, with `/` between folders and no leading `!`.",
  ),
);

export const oneOf = <const Names extends readonly [string, ...string[]]>(names: Names) =>
  z.enum(names, { error: ({ input }) => `${shown(input)} is not one of: ${names.join(", ")}.` });

export function count(least: number) {
  const error = ({ input }: { input?: unknown }) =>
    typeof input === "string" && /^\d+$/.test(input)
      ? `"${input}" is text. Write it without quotes.`
      : `${shown(input)} is not a whole number of ${least} or more.`;
  return z.int({ error }).min(least);
}

export const day = z.iso.date({ error: ({ input }) => `${shown(input)} is not a date. Write it as 2027-03-31.` });

/** A size such as `16MB`, parsed to bytes. */
export const size = quantity(
  /^\d+(\.\d+)? ?([KkMmGgTt][Ii]?)?[Bb]$/,
  "MiB",
  "B, KB, MB, GB, KiB, MiB or GiB",
).transform((value) => bytes.parse(value) ?? 0);

/** A duration such as `30m`, parsed to seconds. */
export const duration = quantity(/^(\d+(\.\d+)? ?(ms|s|m|h|d|w) ?)+$/, "s", "s, m, h or d").transform(
  (value) => (parseDuration(value) ?? 0) / 1000,
);

export const aboveZero = (amount: typeof size) => amount.refine((value) => value > 0, "must be more than zero.");

function quantity(shape: RegExp, likelyUnit: string, units: string) {
  const error = ({ input }: { input?: unknown }) =>
    /^\d+(\.\d+)?$/.test(String(input))
      ? `${shown(input)} has no unit. Write ${input}${likelyUnit}, or use ${units}.`
      : `${shown(input)} is not understood. Write a number and one of ${units}, such as 32${likelyUnit}.`;
  return z.string({ error }).regex(shape);
}

function shown(input: unknown): string {
  if (input === null || input === undefined) return "an empty value";
  return typeof input === "object" ? "a list or map" : asWritten(`"${input}"`);
}

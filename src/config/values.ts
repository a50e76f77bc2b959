import bytes from "bytes-iec";
import { closest } from "fastest-levenshtein";
import parseDuration from "parse-duration";
import { z } from "zod";
import { asWritten, quoted } from "../words.js";
import { whyGlobIsRefused } from "./glob-limits.js";

const MAX_UNKNOWN_KEYS = 10;

/** A map that refuses unknown keys, and names the nearest known one. */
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

/** Numbers and booleans are accepted for the sake of editors: the parser has already kept them as they were typed. */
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

/** A backslash may escape a bracket in a glob. Any other is a Windows path. */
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

/** Bytes. */
export const size = quantity(
  /^\d+(\.\d+)? ?([KkMmGgTt][Ii]?)?[Bb]$/,
  "MiB",
  "B, KB, MB, GB, KiB, MiB or GiB",
).transform((value) => bytes.parse(value) ?? 0);

/** Seconds. */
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

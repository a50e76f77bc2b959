// Numbers, dates and times as whole numbers of their smallest unit, so that one method measures and makes up them all.
import type { Shape } from "./format.js";
import { isNumeric } from "./types.js";

export type Form = NonNullable<Shape["form"]>;

/** `origin` is where made-up values start. `toCount` gives NaN for a text of another form. */
type Counting = { pattern: RegExp; origin?: number; toCount(text: string): number; toText(count: number): string };

const [SECOND, DAY] = [1000, 86_400_000];
const ORIGIN = Date.UTC(2001, 0, 1);
const DATE_OR_TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d))?/;

function millisecondsOf(text: string): number {
  const [, date, time = "00:00:00"] = DATE_OR_TIME.exec(text) ?? [];
  return Date.parse(`${date}T${time}Z`);
}

const LATEST = Date.UTC(9999, 0, 1);
const iso = (milliseconds: number): string => new Date(Math.max(0, Math.min(LATEST, milliseconds))).toISOString();

export function countingOf(form: Form, decimals = 0): Counting {
  const countings: Record<Form, Counting> = {
    number: {
      pattern: /^-?\d+(?:\.\d+)?$/,
      toCount: (text) => Math.round(Number.parseFloat(text) * 10 ** decimals),
      toText: (count) => (count / 10 ** decimals).toFixed(decimals),
    },
    date: {
      pattern: /^\d{4}-\d\d-\d\d$/,
      origin: ORIGIN / DAY,
      toCount: (text) => Math.floor(millisecondsOf(text) / DAY),
      toText: (count) => iso(count * DAY).slice(0, 10),
    },
    time: {
      pattern: /^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d/,
      origin: ORIGIN / SECOND,
      toCount: (text) => millisecondsOf(text) / SECOND,
      toText: (count) =>
        iso(count * SECOND)
          .slice(0, 19)
          .replace("T", " "),
    },
  };
  return countings[form];
}

export const formOfType = (type: string): Form | undefined =>
  isNumeric(type) ? "number" : type === "date" ? "date" : type.startsWith("timestamp") ? "time" : undefined;

// The stretch of time that each partition of an output stands for, as far as its key shows it.
import type { Period } from "../model/pace.js";
import { dayFinder, dayIn, keyOf } from "./partition-key.js";

type HasSpec = { spec: string };

/**
 * `ever` is for a key with no time in it, and `moment` for one that is finer than an hour. `unknown` is for a key that
 * may move from run to run in a way that cannot be read, as a batch's number or a week does.
 */
export type Span = Period | "ever" | "moment" | "unknown";

const FINEST_FIRST: Span[] = ["unknown", "moment", "hour", "day", "month", "year", "ever"];
const AFTER_DATE = /^\d{4}[-/_.]?\d\d[-/_.]?\d\d(.*)$/;
const MONTH = /^(?:19|20)\d\d([-/_.]?)(?:0[1-9]|1[0-2])$/;
/** A column's name may have a prefix that only says that it is a partition column, or which event it dates. */
const named = (names: string): RegExp =>
  new RegExp(`^(?:(?:p|pt|part|dt|event|log|load|stat|data|etl)_)?(?:${names})$`);
const NAMES: [Span, RegExp][] = [
  ["moment", named("mi|min|minute")],
  ["hour", named("h|hh|hr|hour")],
  ["day", named("d|dd|day")],
  ["month", named("m|mo|mon|month|mm|ym")],
  ["year", named("y|yr|year|yyyy")],
];
export const SOUNDS_LIKE_TIME = /(?:^|_)(?:dt|ds|pt|date|day|week|time|ts|hm|batch|run|period|version|snapshot)(?:_|$)/;

export function spanOf(partitions: HasSpec[]): Span {
  const spans = [...spansOfColumns(partitions).values()];
  return FINEST_FIRST.find((span) => spans.includes(span)) ?? "ever";
}

function spansOfColumns(partitions: HasSpec[]): Map<string, Span> {
  const keys = partitions.map(({ spec }) => keyOf(spec));
  const valuesOf = (column: string): string[] =>
    [...new Set(keys.map((key) => key.get(column) ?? ""))].filter((value) => /\d/.test(value));
  return new Map([...(keys[0]?.keys() ?? [])].map((column) => [column, spanOfColumn(column, valuesOf(column))]));
}

/** `values` are the column's distinct values that hold a digit. */
function spanOfColumn(column: string, values: string[]): Span {
  if (values.length === 0) return "ever";
  const byName = NAMES.find(([, name]) => name.test(column))?.[0];
  const soundsLikeTime = SOUNDS_LIKE_TIME.test(column);
  if (values.some(dayIn)) {
    const times = values.map((value) => AFTER_DATE.exec(value)?.[1]?.replace(/\D/g, "") ?? "");
    if (byName === "month" || byName === "year") return byName;
    if (/week/.test(column)) return "unknown";
    if (times.every((time) => time === "")) return "day";
    // Midnight may be the first hour of a day, or a time that was cut to its day.
    if (times.every((time) => Number(time) === 0)) return "unknown";
    return times.some((time) => Number(time.slice(2)) > 0) ? "moment" : "hour";
  }
  if (values.every((value) => MONTH.exec(value)?.[1] || (MONTH.test(value) && soundsLikeTime))) return "month";
  // One number for a whole run may well be a variable's.
  return byName ?? (soundsLikeTime || (values.length === 1 && /^[\d\W_]+$/.test(values[0] ?? "")) ? "unknown" : "ever");
}

/** Gives the values of each partition's time columns as one text, which the partitions of one period share. */
export function periodFinder(partitions: HasSpec[]): (partition: HasSpec) => string {
  const dayOf = dayFinder(partitions);
  const others = [...spansOfColumns(partitions)].filter(([, span]) => span !== "ever" && span !== "day");
  return (partition) => [dayOf(partition), ...others.map(([column]) => keyOf(partition.spec).get(column))].join();
}

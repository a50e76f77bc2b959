import { utcFormat, utcParse } from "d3-time-format";

const DAY = 86_400_000;
const UNITS: Record<string, number> = { weeks: 7 * DAY, days: DAY, hours: 3_600_000, minutes: 60_000, seconds: 1000 };
const DS = "%Y-%m-%d";
const TS = "%Y-%m-%dT%H:%M:%S+00:00";

/** Airflow's date variables: the offset in days from `runDate`, and the format. Schedule-dependent ones are omitted. */
const DATE_NAMES = new Map<string, [days: number, format: string]>([
  ["ds", [0, DS]],
  ["ds_nodash", [0, "%Y%m%d"]],
  ["ts", [0, TS]],
  ["ts_nodash", [0, "%Y%m%dT%H%M%S"]],
  ["ts_nodash_with_tz", [0, "%Y%m%dT%H%M%S+0000"]],
  ["yesterday_ds", [-1, DS]],
  ["yesterday_ds_nodash", [-1, "%Y%m%d"]],
  ["tomorrow_ds", [1, DS]],
  ["tomorrow_ds_nodash", [1, "%Y%m%d"]],
  ["execution_date", [0, TS]],
  ["logical_date", [0, TS]],
  ["data_interval_start", [0, TS]],
]);

/** The keyword arguments of a call, in the form in which the Jinja library passes them. */
export type Keywords = Map<string, { value: unknown }>;

export const isAirflowDate = (name: string): boolean => DATE_NAMES.has(name);

export function dateName(name: string, runDate: string | undefined): string | undefined {
  const entry = DATE_NAMES.get(name);
  return entry && runDate ? format(toTime(runDate) + entry[0] * DAY, entry[1]) : undefined;
}

/** Airflow's filters such as `| ds` and `| ts_nodash`. Each formats a date like the variable of the same name. */
export function dateFilter(name: string): ((dateTime: string) => string) | undefined {
  const pattern = /^[dt]s/.test(name) ? DATE_NAMES.get(name)?.[1] : undefined;
  return pattern === undefined ? undefined : (dateTime) => format(toTime(dateTime), pattern);
}

export const MACROS = new Map<string, (...args: never[]) => unknown>([
  ["macros.ds_add", (ds: string, days: number) => format(parse(ds, DS) + Number(days) * DAY, DS)],
  ["macros.ds_format", (ds: string, from: string, to: string) => format(parse(ds, from), to)],
  ["macros.timedelta", duration],
]);

/** Templates hold a date-time as its ISO text. This gives that text the methods and fields of a Python date-time. */
export function dateMember(text: string, member: string): unknown {
  const time = /^\d{4}-\d\d-\d\d(?:T|$)/.test(text) ? toTime(text) : undefined;
  if (time === undefined) return undefined;
  const field = (pattern: string): number => Number(format(time, pattern));
  return new Map<string, unknown>([
    ["strftime", (pattern: string) => format(time, pattern)],
    ["isoformat", () => format(time, TS)],
    ["date", () => format(time, DS)],
    ["to_date_string", () => format(time, DS)],
    ["add", (amount: Keywords) => shift(text, duration(amount))],
    ["subtract", (amount: Keywords) => shift(text, -duration(amount))],
    ["year", field("%Y")],
    ["month", field("%m")],
    ["day", field("%d")],
    ["hour", field("%H")],
    ["minute", field("%M")],
  ]).get(member);
}

export function shift(dateTime: string, milliseconds: number): string {
  return format(toTime(dateTime) + milliseconds, dateTime.includes("T") ? TS : DS);
}

function duration(amount: number | Keywords): number {
  if (typeof amount === "number") return amount * DAY;
  let total = 0;
  for (const [unit, { value }] of amount) {
    if (!Object.hasOwn(UNITS, unit)) throw new Error(`a span of ${unit} is not supported`);
    total += Number(value) * (UNITS[unit] as number);
  }
  return total;
}

/** A time without a zone is in UTC, as in Airflow. */
function toTime(iso: string): number {
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}

function parse(text: string, pattern: string): number {
  const date = utcParse(pattern)(String(text));
  if (!date) throw new Error(`"${text}" is not a date of the form ${pattern}`);
  return date.getTime();
}

function format(time: number, pattern: string): string {
  if (Number.isNaN(time)) throw new Error("a date is not valid");
  return utcFormat(pattern.replaceAll("%F", DS).replaceAll("%T", "%H:%M:%S"))(new Date(time));
}

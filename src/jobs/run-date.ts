// The date from which Airflow's names are worked out.
import type { JobSettings } from "../config/jobs.js";
import { digestOf } from "../digest.js";
import type { VariableValue } from "../model/variant.js";

const DAY = 86_400_000;
/** Worked out once, so that a check which runs past midnight gives its base and its head the same day. */
const TODAY = new Date().toISOString().slice(0, 10);

/** The config's `runDate` or, failing that, `ds`, so that the other names agree with it. */
export function runDateOf(
  { runDate, vars }: Pick<JobSettings, "runDate" | "vars">,
  today = TODAY,
): VariableValue | undefined {
  if (runDate === "yesterday") return new Date(Date.parse(today) - DAY).toISOString().slice(0, 10);
  return runDate ?? (typeof vars.ds === "string" ? asIsoDate(vars.ds) : vars.ds);
}

/** A partition's value as an ISO date or time. Undefined if it is not `2026-03-01`, `20260301` or such with an hour. */
export function asIsoDate(value: string): string | undefined {
  const [, year, month, day, hour] = /^(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[-T ]?(\d\d))?$/.exec(value) ?? [];
  const iso = `${year}-${month}-${day}${hour ? `T${hour}:00:00` : ""}`;
  return year && !Number.isNaN(Date.parse(iso)) ? iso : undefined;
}

/** A dummy date for a `partitionOf` column. Each column gets another, so that naming a new one counts as a change. */
export const standInDate = (path: string): string =>
  new Date(Number.parseInt(digestOf(path, 4), 16) * DAY).toISOString().slice(0, 10);

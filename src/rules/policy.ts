import type { Config, Limits, Waiver } from "../config/schema.js";
import { asWritten } from "../words.js";

/** All that one job's measurement is judged by. */
export type Policy = {
  limits: Limits;
  failOn: Config["failOn"];
  /** Those that name this job, expired ones included. */
  waivers: Waiver[];
  /** In UTC, as `2026-03-01`. */
  today: string;
  runsPerPartition?: number;
  baseRunsPerPartition?: number;
};

const hasExpired = ({ until }: Waiver, today: string): boolean => until !== undefined && until < today;

/** A waiver that names a table holds for that table alone, never for the whole job. */
export function waiverFor(
  { waivers, today }: Pick<Policy, "waivers" | "today">,
  rule: Waiver["rule"],
  table?: string,
): Waiver | undefined {
  return waivers.find(
    (waiver) =>
      waiver.rule === rule &&
      !hasExpired(waiver, today) &&
      (!waiver.table || waiver.table.toLowerCase() === table?.toLowerCase()),
  );
}

export function expiredWaivers({ waivers, today }: Policy): string[] {
  return waivers
    .filter((waiver) => hasExpired(waiver, today))
    .map(
      ({ rule, until, reason }) =>
        `The waiver of \`${rule}\` expired on ${until}. Its reason was: ${asWritten(reason)}`,
    );
}

export const waivedBecause = ({ until, reason }: Waiver): string =>
  `Waived${until ? ` until ${until}` : ""}: ${asWritten(reason)}`;

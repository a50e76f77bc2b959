import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { CheckError } from "../errors.js";
import type { Progress } from "../words.js";

/** Gives the count that the last audit reported for a table and rule, or undefined if it had no such finding. */
export type Baseline = (table: string, rule: string) => number | undefined;

const Finding = z.object({ rule: z.string(), status: z.string(), count: z.number(), baseCount: z.number().optional() });
const Report = z.object({
  schemaVersion: z.literal(1),
  tables: z.array(z.object({ table: z.string(), findings: z.array(Finding) })),
});

/** Reads the last audit's JSON report. A scheduled audit's first run has none, and then every finding is new. */
export function readBaseline(file: string | undefined, warn: Progress): Baseline {
  if (file === undefined) return () => undefined;
  if (!existsSync(file)) {
    warn(`There is no last report at ${file}, so every finding is new.`);
    return () => undefined;
  }
  const tables = new Map(parse(file).tables.map(({ table, findings }) => [table, findings]));
  return (table, rule) => {
    const last = tables.get(table)?.find((finding) => finding.rule === rule);
    if (last?.status === "waived") return undefined;
    // Keep the count from when the finding last failed. Otherwise a table could worsen a little each day and never
    // fail.
    return last?.status === "old" ? Math.min(last.count, last.baseCount ?? last.count) : last?.count;
  };
}

function parse(file: string): z.infer<typeof Report> {
  try {
    return Report.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch {
    const advice = "Give the file that --report wrote.";
    throw new CheckError("config", `${file} is not a report of \`writegate audit\`. ${advice}`);
  }
}

import { type ListOptions, listJobs } from "../jobs/list-jobs.js";
import { readScript } from "../jobs/sources/read-script.js";
import { type TableName, tablesFilledBy } from "../model/statement.js";

/** The paths of the repository's jobs that fill each table, directly or by renaming another to it. */
export function jobsByTable(options: Pick<ListOptions, "cwd" | "config">): Map<TableName, string[]> {
  const jobs = new Map<TableName, string[]>();
  for (const job of listJobs({ ...options, files: [], vars: {} })) {
    const statements = "source" in job ? readScript(job.source).sessions.flat() : [];
    for (const table of statements.flatMap(tablesFilledBy))
      jobs.set(table, [...new Set([...(jobs.get(table) ?? []), job.path])]);
  }
  return jobs;
}

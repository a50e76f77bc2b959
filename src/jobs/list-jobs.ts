import { sessionStart } from "../cluster/url.js";
import { connectionFrom } from "../config/connection.js";
import type { Problem } from "../errors.js";
import type { ScriptSource } from "../model/script.js";
import { asProblem, attempt } from "./attempt.js";
import { namedPaths, openRepo } from "./repository.js";
import { jobPaths } from "./selection/select.js";
import { sourceOf } from "./variant.js";
import { pairsOf } from "./versions.js";

export type ListedJob = { path: string; case?: string } & ({ source: ScriptSource } | { problem: Problem });

export type ListOptions = { cwd: string; files: string[]; config?: string; vars: Record<string, string> };

/**
 * The named files, or every job of the work tree if none is named. A job is listed once for each of its `cases`. This
 * needs no git and no cluster, and throws CheckError if the config is wrong.
 */
export function* listJobs({ cwd, files, config, vars }: ListOptions): Generator<ListedJob> {
  const repo = openRepo(cwd, config);
  const { head } = repo;
  const start = sessionStart(connectionFrom(process.env).url ?? head.config.hive.url);
  const defaults = { ...start, allow: head.config.allow };
  for (const path of files.length > 0 ? namedPaths(repo, cwd, files) : jobPaths(head)) {
    for (const pair of pairsOf(path, head, vars)) {
      yield { path, case: pair.case, ...attempt(() => ({ source: sourceOf(pair.head, defaults) }), asProblem) };
    }
  }
}

import type { ClusterSettings } from "../cluster/access.js";
import { sessionStart } from "../cluster/url.js";
import { clusterSettings, keepCredentialsFrom } from "../config/connection.js";
import type { Config } from "../config/schema.js";
import { CheckError } from "../errors.js";
import { findRepo, namedPaths, noConfigAt, type Repo, sandboxSetupFiles } from "../jobs/repository.js";
import { type Comparison, compareWith } from "../jobs/selection/comparison.js";
import { headsOf } from "../jobs/selection/heads.js";
import { jobPaths, type Selection, selectJobs } from "../jobs/selection/select.js";
import type { Result } from "../rules/result.js";
import type { CheckOptions } from "./options.js";
/** What a check has to do, and the config that governs it: the base's, if there is one. */
export type Work = Selection & {
  config: Config;
  base: Result["base"];
  /** Where jobs run. Asked for only if one does, since it may not be set up. */
  access: () => ClusterSettings | undefined;
  /** Whether only the pull request vouches for the config, so that its URLs get no credentials. */
  isUntrusted: boolean;
};

export function select(options: CheckOptions): Work {
  const repo = findRepo(options.cwd, options.config);
  const { paths, comparison } = scopeOf(repo, options);
  const { config } = comparison?.base ?? repo.head;
  const isUntrusted = !!options.guardCredentials && !comparison?.baseHasConfig;
  const { hive, connection, warning } = isUntrusted
    ? keepCredentialsFrom(config.hive, options.connection)
    : { hive: config.hive, connection: options.connection, warning: undefined };

  const defaults = { ...sessionStart(connection.url ?? hive.url), allow: config.allow };
  const today = new Date().toISOString().slice(0, 10);
  const selection = selectJobs({ repo, comparison, paths, vars: options.vars, defaults, today });
  return {
    ...selection,
    warnings: [...selection.warnings, ...(warning && selection.jobs.some((job) => "run" in job) ? [warning] : [])],
    config,
    isUntrusted,
    base: comparison && { name: comparison.name, commit: comparison.commit },
    access: () =>
      clusterSettings(hive, connection, () =>
        sandboxSetupFiles({ ...repo, head: headsOf(repo.head, comparison).main }),
      ),
  };
}

/** Named files and `--all` are compared with a base only if one is given. */
function scopeOf(
  repo: Repo,
  { cwd, files, all, base, config }: CheckOptions,
): { paths?: string[]; comparison?: Comparison } {
  if (all && files.length > 0)
    throw new CheckError("config", "`--all` takes every job. Leave it out, or name no file.");
  const named = namedPaths(repo, cwd, files);
  const isCompared = base !== undefined || (!all && named.length === 0);
  const isMissing = config !== undefined && !repo.hasConfig;
  let comparison: Comparison | undefined;
  try {
    if (isCompared) comparison = compareWith(repo, typeof base === "function" ? base(repo.root) : base, named);
  } catch (error) {
    if (!isMissing) throw error;
  }
  if (isMissing && !comparison?.baseHasConfig) throw noConfigAt(config);
  const paths = all ? jobPaths(repo.head, comparison) : named.length > 0 ? named : undefined;
  if (paths?.length === 0)
    throw new CheckError("config", "No file matches `jobs`. Correct it, or run `writegate init`.");
  return { paths, comparison };
}

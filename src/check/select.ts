import dayjs from "dayjs";
import type { ClusterSettings } from "../cluster/access.js";
import { sandboxEngineOf, sessionStart } from "../cluster/url.js";
import type { Config } from "../config/schema.js";
import { accessTo, type Server, serversOf } from "../config/servers.js";
import { CheckError } from "../errors.js";
import { withManifests } from "../jobs/dbt-project/sides.js";
import { findRepo, namedPaths, noConfigAt, type Repo, sandboxSetupFiles } from "../jobs/repository.js";
import { type Comparison, compareWith } from "../jobs/selection/comparison.js";
import { configsInForce } from "../jobs/selection/configs-in-force.js";
import { jobPaths, type Selection, selectJobs } from "../jobs/selection/select.js";
import type { Result, WaiverForm } from "../rules/result.js";
import { type ChosenProfile, chosenProfile } from "./chosen-profile.js";
import { invocationOf } from "./invocation.js";
import type { CheckOptions } from "./options.js";

const PROPOSED_WAIVER_DAYS = 90;

/** The jobs that a check selected, and the config that governs them, which is the base's if there is a base. */
export type CheckSetup = Selection & {
  config: Config;
  base: Result["base"];
  /** What the report says of the check as a whole. */
  circumstances: Pick<Result, "sandbox" | "invocation" | "waiverForm">;
  /** A function, so that missing connection settings are an error only when a job really has to run. */
  accessTo: (server: Server) => ClusterSettings | undefined;
  defaultServer: Server;
  /** The profile that stands in for a server. Only the default one can have one. */
  profileFor: (server: Server) => ChosenProfile | undefined;
  /** True if the config exists only in the pull request. The URLs in such a config are sent no credentials. */
  isUntrusted: boolean;
};

export function select(options: CheckOptions): CheckSetup {
  const { repo, paths, comparison } = scopeOf(findRepo(options.cwd, options.config), options);
  const { config } = comparison?.base ?? repo.head;
  const isUntrusted = !!options.guardCredentials && !comparison?.baseHasConfig;
  const servers = serversOf(config, options.connection, isUntrusted);

  const profile = chosenProfile(repo, comparison, options);
  const defaults = { ...sessionStart(servers[0].url), allow: config.allow, seenOn: profile?.profile?.takenOn };
  const today = new Date().toISOString().slice(0, 10);
  const { vars, maxJobs } = options;
  const selection = selectJobs({ repo, comparison, paths, vars, servers, defaults, today, maxJobs });
  const withSetup = { ...repo, head: configsInForce(repo.head, comparison).main };
  const isUsed = (server: Server): boolean => selection.jobs.some((job) => "server" in job && job.server === server);
  const profileFor = (server: Server): ChosenProfile | undefined => (server === servers[0] ? profile : undefined);
  const used = servers.filter((server) => isUsed(server) && !profileFor(server));
  return {
    ...selection,
    warnings: [...selection.warnings, ...[...used, profile].flatMap((one) => one?.warning ?? [])],
    defaultServer: servers[0],
    profileFor,
    config,
    isUntrusted,
    base: comparison && { name: comparison.name, commit: comparison.commit },
    circumstances: {
      sandbox: used.some(({ url }) => sandboxEngineOf(url)) || undefined,
      invocation: invocationOf(
        options,
        repo.configPath,
        servers.filter((server) => !profileFor(server)),
      ),
      waiverForm: takesWaivers(comparison) ? waiverFormOf(repo, config, today) : undefined,
    },
    accessTo: (server) => accessTo(server, (engine) => sandboxSetupFiles(withSetup, engine)),
  };
}

/** A change that deletes, empties or moves the config is checked under the base's waivers, and cannot add any. */
const takesWaivers = (comparison?: Comparison): boolean =>
  !comparison || comparison.configFate === "kept" || comparison.configFate === "added";

function waiverFormOf({ configPath }: Repo, { waiverPolicy }: Config, today: string): WaiverForm {
  const until = dayjs(today).add(PROPOSED_WAIVER_DAYS, "day").format("YYYY-MM-DD");
  return { config: configPath, until: waiverPolicy.requireUntil ? until : undefined };
}

/** Decides which jobs to look at. Named files and `--all` are compared with a base only if `--base` is given. */
function scopeOf(repo: Repo, options: CheckOptions): { repo: Repo; paths?: string[]; comparison?: Comparison } {
  const { cwd, files, all, base, config } = options;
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
  const sides = withManifests(repo, comparison, options);
  const paths = all ? jobPaths(sides.repo.head, sides.comparison) : named.length > 0 ? named : undefined;
  if (paths?.length === 0)
    throw new CheckError("config", "No file matches `jobs`. Correct it, or run `writegate init`.");
  return { ...sides, paths };
}

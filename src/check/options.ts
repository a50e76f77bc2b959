import type { PredictorOptions } from "../backends/predictor.js";
import type { Connection } from "../config/connection.js";
import type { Config } from "../config/schema.js";
import type { ManifestPaths } from "../jobs/dbt-project/sides.js";
import type { BaseCommit } from "../jobs/git/git.js";

/** What the Action's post step needs to drop the tables of a run that was killed. It holds no secret. */
export type OpenRun = { runId: string; connection: string; hive: Config["hive"]; isUntrusted: boolean };

export type CheckOptions = PredictorOptions &
  ManifestPaths & {
    cwd: string;
    config?: string;
    files: string[];
    all?: boolean;
    /** What to compare with: a git ref, or a function that finds the commit in the repository at `root`. */
    base?: string | ((root: string) => BaseCommit);
    vars: Record<string, string>;
    /** Whether to try fixes for failing outputs. `--no-fix` turns it off. */
    fix: boolean;
    connection: Connection;
    /** The path of a profile to use in place of a cluster. `false` uses the cluster even if the config names a profile. */
    profile?: string | false;
    maxJobs?: number;
    /** Called if a profile is in force, before any job runs. `isNeeded` says whether one will. */
    fetchEngine?: (isNeeded: boolean) => Promise<void>;
    /** Set by the Action: URLs from a config that only the pull request has, and not its base, get no credentials. */
    guardCredentials?: boolean;
    /** Called with the runs that may have tables: before any is created, and again once a run's are known to be gone. */
    track?: (open: OpenRun[]) => void;
  };

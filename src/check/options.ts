import type { PredictorOptions } from "../backends/predictor.js";
import type { Connection } from "../config/connection.js";
import type { Config } from "../config/schema.js";
import type { BaseCommit } from "../jobs/git/git.js";
/** What a later process needs to clear away after a run. It holds no secret. */
export type OpenRun = { runId: string; hive: Config["hive"]; isUntrusted: boolean };

export type CheckOptions = PredictorOptions & {
  cwd: string;
  config?: string;
  files: string[];
  all?: boolean;
  /** A ref, or a function that finds the commit in the repository at `root`. */
  base?: string | ((root: string) => BaseCommit);
  vars: Record<string, string>;
  /** False for `--no-fix`. */
  fix: boolean;
  connection: Connection;
  /** Set by the Action: a config that only the pull request vouches for is not trusted with credentials. */
  guardCredentials?: boolean;
  /** Told of a run before it connects, and told nothing once it is sure to have left no table. */
  track?: (open?: OpenRun) => void;
};

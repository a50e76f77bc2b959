import { getInput, saveState } from "@actions/core";
import { check } from "./check/check.js";
import type { OpenRun } from "./check/options.js";
import { abortOnSignals, failUntilDecided, printError, reportBug, terminal } from "./commands/process.js";
import { CheckError } from "./errors.js";
import { actionConnection, OPEN_RUN } from "./github/inputs.js";
import { publish } from "./github/publish.js";
import { scopeOfEvent } from "./github/scope.js";
import { CONFIG_NAME } from "./jobs/repository.js";
import type { Result } from "./rules/result.js";
import { nothingChecked } from "./rules/verdict.js";

const connection = actionConnection();
failUntilDecided(connection);

const cwd = process.env.GITHUB_WORKSPACE || process.cwd();
const config = getInput("config") || undefined;
const token = getInput("github-token");
const signal = abortOnSignals();

async function checkEvent(): Promise<Result> {
  try {
    const track = (open: OpenRun[]): void => saveState(OPEN_RUN, open.length > 0 ? open : "");
    const manifests = { dbtManifest: getInput("dbt-manifest"), dbtBaseManifest: getInput("dbt-base-manifest") };
    const run = { connection, guardCredentials: true, track, progress: terminal.progress, signal };
    const fetchEngine = async (isNeeded: boolean): Promise<void> =>
      (await import("./github/engine-cache.js")).fetchEngine(isNeeded, terminal.progress);
    // A step that is given a cluster is meant to use it, also where the config names a profile.
    const offline = { profile: getInput("hive-url") ? (false as const) : undefined, fetchEngine };
    return await check({
      ...scopeOfEvent(),
      ...run,
      ...offline,
      ...manifests,
      cwd,
      config,
      files: [],
      vars: {},
      fix: true,
    });
  } catch (error) {
    return error instanceof CheckError ? nothingChecked(error.problem) : reportBug(error, connection);
  }
}

async function runCheck(): Promise<number> {
  const result = await checkEvent();
  // A cancelled run has no result, so it leaves the previous comment as it is.
  const comment =
    token && !signal.aborted ? { token, key: getInput("comment-key") || config || CONFIG_NAME } : undefined;
  await publish(result, comment);
  return result.exitCode;
}

async function takeProfile(out: string): Promise<number> {
  const { runProfile } = await import("./commands/profile.js");
  const dbtManifest = getInput("dbt-manifest");
  return runProfile({ out, cwd, config, connection, signal, dbtManifest, vars: {} }, terminal).catch(
    (error: unknown) => {
      if (error instanceof CheckError) printError(error.message, connection);
      else reportBug(error, connection);
      return 2;
    },
  );
}

const tables = getInput("audit")
  .split(/[\s,]+/)
  .filter(Boolean);
if (tables.length > 0) {
  const { runAudit } = await import("./github/audit.js");
  process.exitCode = await runAudit(tables, {
    cwd,
    config,
    connection,
    server: getInput("connection") || undefined,
    signal,
    progress: terminal.progress,
  });
} else process.exitCode = await (getInput("take-profile") ? takeProfile(getInput("take-profile")) : runCheck());

import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { onCluster } from "../backends/connect.js";
import { takeProfile } from "../backends/profile-predictor.js";
import { select } from "../check/select.js";
import { withoutSecrets } from "../config/connection.js";
import { CheckError } from "../errors.js";
import type { ManifestPaths } from "../jobs/dbt-project/sides.js";
import { printProfile } from "../profile/format.js";
import { logLine } from "../report/safe-text.js";
import { counted, quoted, size } from "../words.js";
import type { CommandOptions, Terminal } from "./process.js";

export type ProfileOptions = CommandOptions &
  ManifestPaths & {
    out: string;
    /** A git ref whose jobs are recorded too. */
    base?: string;
    vars: Record<string, string>;
    /** The value of `--fresh-for`: a number of days, such as `14` or `14d`. */
    freshFor?: string;
    signal: AbortSignal;
  };

const FRESH_FOR_DAYS = 14;

/** The file is replaced only by a whole new one, so a run that fails loses nothing. */
export async function runProfile(options: ProfileOptions, terminal: Terminal): Promise<number> {
  const { cwd, out, connection, signal, freshFor } = options;
  const freshForDays = freshFor === undefined ? FRESH_FOR_DAYS : Number(/^([1-9]\d*)d?$/.exec(freshFor)?.[1]);
  if (Number.isNaN(freshForDays)) throw new CheckError("config", "`--fresh-for` needs a number of days, such as 14.");
  const progress = (message: string): void => terminal.progress(withoutSecrets(message, connection));
  const setup = select({ ...options, files: [], all: true, fix: false, progress, profile: false, maxJobs: Infinity });
  const runnable = setup.jobs.flatMap((job) => ("run" in job ? job : []));
  const server = runnable.find((job) => job.server === setup.defaultServer)?.server;
  if (!server)
    throw new CheckError(
      "config",
      "No job can be run on the default connection. Run `writegate plan`, to see what the jobs need.",
    );
  const path = resolve(cwd, out);
  write(out, () => mkdirSync(dirname(path), { recursive: true }));

  const { allow } = setup.config;
  const jobs = runnable.filter((job) => job.server === server).map(({ run }) => run);
  // A profile sends no SQL but its own, so the guard may let it set whatever it asks for.
  const { profile, gaps } = await onCluster(
    setup.accessTo(server),
    { allow: { ...allow, settings: ["*"] }, progress, signal },
    (cluster) => takeProfile(jobs, cluster, { allow, progress, signal, freshForDays }),
  );
  const unread = setup.jobs.flatMap((job) =>
    "problem" in job ? `${job.path} is not recorded. ${job.problem.reason}` : [],
  );
  const lines = [...new Set([...unread, ...gaps])].map((gap) => logLine(withoutSecrets(gap, connection)));
  const tables = Object.keys(profile.tables).length;
  if (tables === 0)
    throw new CheckError(
      "config",
      [...lines, `No table could be recorded, so ${quoted(out)} was not written.`].join("\n"),
    );

  const text = printProfile(profile);
  write(out, () => {
    writeFileSync(`${path}.draft`, text);
    renameSync(`${path}.draft`, path);
  });
  const summary = `Wrote ${out} (${size(Buffer.byteLength(text))}): ${counted(tables, "table")}, for ${counted(jobs.length, "job")}.`;
  terminal.print([...lines, summary].join("\n"));
  return 0;
}

function write(out: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CheckError("config", `${quoted(out)} cannot be written (${code}). Check the folder and its permissions.`);
  }
}

import { posix } from "node:path";
import picomatch from "picomatch";
import { escapePath } from "tinyglobby";
import { grouped } from "../numbers.js";
import { noAllowances } from "../sql/allow/allowances.js";
import type { Side } from "./repository.js";
import { writesToHive } from "./selection/unlisted.js";
import { readScript } from "./sources/read-script.js";
import { hasJobExtension } from "./sources/registry.js";
import { sourceOf } from "./variant.js";
import { pairsOf } from "./versions.js";

type Discovery = {
  jobs: string[];
  /** Globs that match the jobs, relative to the config's folder. */
  globs: string[];
  /** Files with a Hive write in a language that writegate does not read. */
  others: string[];
  /** Each variable that has no value, with the jobs that use it. */
  vars: Map<string, string[]>;
  needsRunDate: boolean;
};

/** For `writegate init`: finds the jobs in and below the config's folder, by searching the files for Hive writes. */
export function discoverJobs(side: Side): Discovery {
  const fromConfig = (path: string) => posix.relative(side.folder, path);
  const paths = side.files.paths().filter((path) => !fromConfig(path).startsWith("../"));
  const writers = paths.filter((path) => writesToHive(side, path));
  const jobs = writers.filter(hasJobExtension);
  // With an arbitrary `runDate`, Airflow's date names such as `ds` get values, and only real variables stay missing.
  const vars = missingVars({ ...side, config: { ...side.config, runDate: "2026-03-01" } }, jobs);
  return {
    jobs,
    globs: globsFor(jobs.map(fromConfig), paths.map(fromConfig)),
    others: writers.filter((path) => !hasJobExtension(path)),
    vars,
    needsRunDate: [...missingVars(side, jobs)].some(([name, users]) => users.length > (vars.get(name)?.length ?? 0)),
  };
}

function missingVars(side: Side, jobs: string[]): Discovery["vars"] {
  const vars: Discovery["vars"] = new Map();
  for (const { head } of jobs.flatMap((path) => pairsOf(path, side, {}))) {
    for (const name of readScript(sourceOf(head, { database: "default", allow: noAllowances })).missingVars) {
      if (!vars.get(name)?.push(head.path)) vars.set(name, [head.path]);
    }
  }
  return vars;
}

/** Globs for the jobs. To match future jobs, each covers the widest folder where most such files are jobs. */
function globsFor(jobs: string[], paths: string[], depth = 1): string[] {
  const globOf = (path: string) => {
    const folders = path.split("/").slice(0, -1);
    if (folders.length < depth) return escapePath(path);
    return `${escapePath(folders.slice(0, depth).join("/"))}/**/*${posix.extname(path)}`;
  };
  return grouped(jobs, globOf).flatMap((group) => {
    const glob = globOf(group[0] ?? "");
    const isTaken = picomatch(glob, { dot: true });
    const taken = paths.filter((path) => isTaken(path));
    return group.length * 2 > taken.length ? glob : globsFor(group, taken, depth + 1);
  });
}

import { posix } from "node:path";
import { isJob } from "../../config/jobs.js";
import type { Side } from "../repository.js";
import type { Comparison } from "./comparison.js";

/** Which of the head's files are jobs, and under which config each one runs. */
type ConfigsInForce = {
  /** The config in force. */
  main: Side;
  /** Undefined for a file that is no job. */
  sideOf: (path: string) => Side | undefined;
};

/** A change that deletes, empties or moves the config is still checked under the base's, `jobs` included. */
export function headsOf(head: Side, comparison?: Comparison): ConfigsInForce {
  if (!comparison || comparison.configFate === "kept" || comparison.configFate === "added") {
    const main = comparison?.configProblem ? { ...head, config: { ...head.config, waivers: [] } } : head;
    return { main, sideOf: (path) => (isJob(main, path) ? main : undefined) };
  }
  const { base, basePaths, movedTo } = comparison;
  const inPlace: Side = { ...base, files: head.files };
  const moved = movedTo === undefined ? inPlace : { ...inPlace, folder: posix.dirname(movedTo) };
  // What only the head's config takes would be a job after the merge.
  const own = { ...head, config: { ...head.config, waivers: [] } };
  const sideOf = (path: string) => {
    const basePath = basePaths.has(path) ? basePaths.get(path) : path;
    // A job that moved with its config finds its other files from the new folder.
    const sides = basePath === path ? [inPlace, moved] : [moved, inPlace];
    const matching = [...sides, ...(basePaths.has(path) || movedTo ? [own] : [])].find((side) => isJob(side, path));
    return matching ?? (basePath !== undefined && isJob(base, basePath) ? inPlace : undefined);
  };
  const count = (side: Side) => head.files.paths().filter((path) => isJob(side, path)).length;
  return { main: count(moved) > count(inPlace) ? moved : inPlace, sideOf };
}

// Keeps the embedded Hive's jars in GitHub's cache, so that a hosted runner need not fetch them for every check.
import { basename } from "node:path";
import { context } from "@actions/github";
import { fetchedPaths, folderOf, hive4, install, isFetched } from "../sandbox/install.js";
import type { Progress } from "../words.js";

/**
 * A pull request can read the default branch's cache but cannot write it, so a push fills it even if no job changed.
 * The jars are saved before any job's SQL runs. A fault of the cache only costs time.
 */
export async function fetchEngine(isNeeded: boolean, progress: Progress): Promise<void> {
  if ((!isNeeded && context.eventName !== "push") || isFetched(hive4())) return;
  const { isFeatureAvailable, restoreCache, saveCache } = await import("@actions/cache");
  if (!isFeatureAvailable()) return;
  const [paths, key] = [fetchedPaths(hive4()), `writegate-${basename(folderOf(hive4()))}`];
  const doWithout = (error: Error): undefined => void progress(`GitHub's cache was not used: ${error.message}`);
  if (await restoreCache(paths, key, [], { lookupOnly: !isNeeded }).catch(doWithout)) return;
  const fetched = install(hive4(), progress);
  if (await (isNeeded ? fetched : fetched.catch(doWithout))) await saveCache(paths, key).catch(doWithout);
}

import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import envPaths from "env-paths";
import { lock } from "proper-lockfile";
import type { SandboxEngine } from "../cluster/url.js";

/** `profile` is a second Hive, which holds nothing but the empty tables of a profile. */
export type SandboxKind = SandboxEngine | "profile";

/** Where the downloaded jars are kept. */
export function cacheFolder(): string {
  return resolve(process.env.WRITEGATE_CACHE_DIR || envPaths("writegate", { suffix: "" }).cache);
}

/** The folder for the sandbox's tables, log and state. Each such folder is a separate sandbox. */
export function dataFolder(engine: SandboxKind = "hive"): string {
  return resolve(process.env.WRITEGATE_SANDBOX_DIR || join(cacheFolder(), "sandbox"), engine === "hive" ? "" : engine);
}

/** The path of a file in the package's `sandbox/` folder, whether this code runs from `dist/` or from `src/`. */
export function shippedFile(name: string): string {
  const here = dirname(fileURLToPath(import.meta.url));
  const besideBundle = resolve(here, "../sandbox", name);
  return existsSync(besideBundle) ? besideBundle : resolve(here, "../../sandbox", name);
}

/** Locks a folder for this process, and gives the function that frees it. Others wait, for up to half an hour. */
export function lockFolder(folder: string): Promise<() => Promise<void>> {
  mkdirSync(folder, { recursive: true });
  return lock(folder, {
    lockfilePath: join(folder, "lock"),
    stale: 30_000,
    retries: { retries: 3600, factor: 1, minTimeout: 500 },
  });
}

/** Lets one process at a time do `work` on a folder. */
export async function exclusively<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  const release = await lockFolder(folder);
  return work().finally(release);
}

// Finds the profile that a check uses in place of a cluster, if there is one.
import { readFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import dayjs from "dayjs";
import { join } from "shlex";
import { CheckError } from "../errors.js";
import { attempt } from "../jobs/attempt.js";
import type { Repo } from "../jobs/repository.js";
import type { Comparison } from "../jobs/selection/comparison.js";
import type { SourceFile } from "../model/script.js";
import { type Profile, parseProfile } from "../profile/format.js";
import { counted, quoted } from "../words.js";
import type { CheckOptions } from "./options.js";

/**
 * `command` would add what a change needs to the profile. A fault in the config's profile stops only the jobs, so that
 * the change which mends the file can still be merged.
 */
export type ChosenProfile = { warning?: string } & (
  | { profile: Profile; command: string }
  | { profile?: never; fault: CheckError }
);

export function chosenProfile(
  repo: Repo,
  comparison: Comparison | undefined,
  options: CheckOptions,
): ChosenProfile | undefined {
  // Both the key and the file are the base's, so that a change cannot choose the facts by which it is judged.
  const side = comparison?.baseHasConfig ? comparison.base : repo.head;
  const { profile: given = side.config.profile, method, cwd } = options;
  if (!given) return undefined;
  if (method)
    throw new CheckError(
      "config",
      `A profile has no rows for \`--${method}\`. Leave that out, or add \`--no-profile\`.`,
    );
  if (options.profile) return opened(named(given, cwd), comparison);

  const path = posix.join(side.folder, given);
  const read = (): ChosenProfile => {
    const file = side.files.read(path);
    if (file) return opened(file, comparison);
    const where = side === repo.head ? "" : ` on ${quoted(comparison?.name ?? "")}`;
    throw new CheckError(
      "config",
      `There is no profile at ${quoted(path)}${where}. Write it with ${quoted(commandFor(path))}, and merge it.`,
    );
  };
  return attempt(read, (fault) => ({ fault, warning: fault.message }));
}

const commandFor = (path: string, base?: string): string =>
  join(["writegate", "profile", "--out", path, ...(base ? ["--base", base] : [])]);

function opened(file: SourceFile, comparison?: Comparison): ChosenProfile {
  const profile = parseProfile(file);
  const days = dayjs().diff(profile.takenOn, "day");
  const age = `The profile ${quoted(file.path)} is ${counted(days, "day")} old, and was meant to last ${profile.freshForDays}.`;
  const warning =
    days > profile.freshForDays ? `${age} Take it again with ${quoted(commandFor(file.path))}.` : undefined;
  return { profile, command: commandFor(file.path, comparison?.name), warning };
}

function named(path: string, cwd: string): SourceFile {
  try {
    return { path, bytes: readFileSync(resolve(cwd, path)) };
  } catch (error) {
    const advice = "Correct the path, or run `writegate profile`.";
    throw new CheckError(
      "config",
      `The profile ${quoted(path)} cannot be read (${(error as NodeJS.ErrnoException).code}). ${advice}`,
    );
  }
}

// Finds the profile that a check uses in place of a cluster, if there is one.
import { readFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import dayjs from "dayjs";
import { join } from "shlex";
import { CheckError } from "../errors.js";
import type { Repo } from "../jobs/repository.js";
import type { Comparison } from "../jobs/selection/comparison.js";
import type { SourceFile } from "../model/script.js";
import { type Profile, parseProfile } from "../profile/format.js";
import { counted, quoted } from "../words.js";
import type { CheckOptions } from "./options.js";

/** `command` would add what a change needs to the profile. `warning` is set for one that is past its stated age. */
export type ChosenProfile = { profile: Profile; command: string; warning?: string };

export function chosenProfile(
  repo: Repo,
  comparison: Comparison | undefined,
  options: CheckOptions,
): ChosenProfile | undefined {
  const file =
    options.profile === false
      ? undefined
      : options.profile
        ? named(options.profile, options)
        : configured(repo, comparison);
  if (!file) return undefined;
  if (options.method)
    throw new CheckError(
      "config",
      `A profile has no rows for \`--${options.method}\`. Leave that out, or add \`--no-profile\`.`,
    );
  const profile = parseProfile(file);
  const again = join(["writegate", "profile", "--out", file.path]);
  const days = dayjs().diff(profile.takenOn, "day");
  const warning = `The profile ${quoted(file.path)} is ${counted(days, "day")} old, and was meant to last ${profile.freshForDays}. Take it again with ${quoted(again)}.`;
  return {
    profile,
    command: comparison ? `${again} ${join(["--base", comparison.name])}` : again,
    warning: days > profile.freshForDays ? warning : undefined,
  };
}

function named(path: string, { cwd }: CheckOptions): SourceFile {
  try {
    return { path, bytes: readFileSync(resolve(cwd, path)) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CheckError(
      "config",
      `The profile ${quoted(path)} cannot be read (${code}). Correct the path, or run \`writegate profile\`.`,
    );
  }
}

/** Both the key and the file are the base's, so that a change cannot choose the facts by which it is judged. */
function configured({ head }: Repo, comparison?: Comparison): SourceFile | undefined {
  const side = comparison?.baseHasConfig ? comparison.base : head;
  if (!side.config.profile) return undefined;
  const path = posix.join(side.folder, side.config.profile);
  const file = side.files.read(path);
  if (file) return file;
  const where = side === head ? "" : ` on ${quoted(comparison?.name ?? "")}`;
  const command = quoted(join(["writegate", "profile", "--out", path]));
  throw new CheckError(
    "config",
    `There is no profile at ${quoted(path)}${where}. Write it with ${command}, and merge it.`,
  );
}

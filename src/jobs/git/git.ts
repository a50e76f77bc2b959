import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CheckError } from "../../errors.js";
import { quoted } from "../../words.js";

/** The commit that the head is compared with, and its name for messages. */
export type BaseCommit = {
  name: string;
  commit: string;
  /** Tries to fetch a missing commit into a submodule's clone. */
  fetchInto?: (submodule: string, commit: string) => void;
};

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export const isCheckedOut = (submodule: string): boolean => existsSync(join(submodule, ".git"));

const DEFAULT_BASES = ["origin/HEAD", "main", "origin/main"];
const TIMEOUT_MS = 10 * 60_000;

function run(folder: string, args: string[], env: NodeJS.ProcessEnv = {}, input?: string) {
  return spawnSync("git", args, {
    cwd: folder,
    input,
    env: { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", ...env },
    maxBuffer: Number.POSITIVE_INFINITY,
    timeout: TIMEOUT_MS,
  });
}

export function git(folder: string, args: string[], env?: NodeJS.ProcessEnv, input?: string): Buffer {
  const { status, stdout, stderr, error } = run(folder, args, env, input);
  if (status === 0) return stdout;
  const cause = error?.message ?? stderr.toString().trim().replace(/\s+/g, " ");
  throw new CheckError("config", `\`git ${args[0]}\` failed in ${quoted(folder)}: ${cause}`);
}

/** Runs git and returns its output, or undefined if git fails, for commands whose failure simply means "no". */
export function askGit(folder: string, args: string[], env?: NodeJS.ProcessEnv): string | undefined {
  const { status, stdout } = run(folder, args, env);
  return status === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
}

/** Splits the output of a git command that was run with `-z`, which ends each field with NUL and quotes no path. */
export const fieldsOf = (listing: Buffer): string[] => listing.toString().split("\0").slice(0, -1);

export function commitOf(folder: string, ref: string): string | undefined {
  return ref.startsWith("-") ? undefined : askGit(folder, ["rev-parse", "--verify", "--quiet", `${ref}^{commit}`]);
}

export const isShallow = (folder: string): boolean =>
  askGit(folder, ["rev-parse", "--is-shallow-repository"]) === "true";

/** The merge base of HEAD and `ref`. Without a `ref`, the default branch is used. */
export function mergeBase(root: string, ref?: string): BaseCommit {
  const name = (ref === undefined ? DEFAULT_BASES : [ref]).find((candidate) => commitOf(root, candidate));
  if (!name) {
    const missing = ref === undefined ? "Neither `origin/HEAD` nor `main` is" : `The base ${quoted(ref)} is not`;
    throw new CheckError("config", `${missing} in this clone. Fetch it, or name another with \`--base\`.`);
  }
  const commit = askGit(root, ["merge-base", name, "HEAD"]);
  if (!commit) {
    const advice = isShallow(root)
      ? "This clone is shallow: run `git fetch --unshallow`."
      : "Name another with `--base`.";
    throw new CheckError("config", `HEAD has no commit in common with ${quoted(name)}. ${advice}`);
  }
  const branch = name === "origin/HEAD" ? askGit(root, ["rev-parse", "--abbrev-ref", name]) : undefined;
  return { name: branch ?? name, commit };
}

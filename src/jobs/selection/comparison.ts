import { CheckError } from "../../errors.js";
import { changesSince, pathsOf } from "../git/diff.js";
import { type BaseCommit, git, mergeBase } from "../git/git.js";
import type { Repo } from "../repository.js";
import { type BaseConfig, baseConfigOf, type Changes } from "./base-config.js";

/** The base, and how the head differs from it. */
export type Comparison = Changes & BaseConfig;

/** Diffs the work tree against the base. A ref name is compared at its merge base, and a `BaseCommit` directly. */
export function compareWith(repo: Repo, wanted: string | BaseCommit | undefined, named: string[] = []): Comparison {
  const { root, head } = repo;
  if (!repo.inGit) requireRepository(root);
  const base = typeof wanted === "object" ? wanted : mergeBase(root, wanted);
  const { files, unknownFolders } = changesSince(root, base);
  const basePaths = new Map(files.flatMap(({ path, basePath }) => (path ? [[path, basePath] as const] : [])));
  // A named file that git ignores is absent from the diff. It is marked as new, or it would be its own base.
  const listed = new Set(named.length > 0 ? head.files.paths() : []);
  for (const path of named)
    if (!listed.has(path) && !listed.has(head.files.route(path).real ?? path)) basePaths.set(path, undefined);

  const baseFiles = head.files.before(files);
  const changed = new Set([...pathsOf(files), ...unknownFolders]);
  const linked = (changed.size > 0 ? [head.files, baseFiles] : []).flatMap((side) =>
    [...side.listing().links, ...side.aliases().map(({ path }) => path)].filter((path) =>
      side.route(path).visited.some((step) => changed.has(step)),
    ),
  );
  for (const path of linked) changed.add(path);
  const deleted = files.flatMap(({ path, basePath }) =>
    basePath && !path && !basePaths.has(basePath) ? basePath : [],
  );
  const changes = { ...base, baseFiles, basePaths, deleted, changed, unknownFolders };
  return { ...changes, ...baseConfigOf(repo, changes) };
}

/** Throws with git's own message, which says whether the repository is missing, git is missing, or access is denied. */
function requireRepository(folder: string): void {
  try {
    git(folder, ["rev-parse", "--show-toplevel"]);
  } catch (error) {
    const advice = "Finding changed jobs needs a git repository. Run in one, name the files to check, or use `--all`.";
    throw new CheckError("config", `${advice} ${(error as Error).message}`);
  }
}

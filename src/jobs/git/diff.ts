import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Blob } from "./blobs.js";
import { askGit, type BaseCommit, commitOf, fieldsOf, git, isCheckedOut, LINK_MODE, SUBMODULE_MODE } from "./git.js";

/** An added file has only a `path`, and a deleted one only a `basePath`, whose content is `blob`. */
export type FileChange = { path?: string; basePath?: string; blob?: Blob };

/** `unknownFolders` are the changed submodules that are not checked out, or that lack the base's commit. */
type Difference = { files: FileChange[]; unknownFolders: string[] };

export const pathsOf = (changes: FileChange[]): string[] =>
  changes.flatMap(({ path, basePath }) => [path ?? [], basePath ?? []].flat());

/** A submodule that changed, and the commit that it had in the base. */
type Submodule = { path: string; commit?: string };

type Diff = { files: FileChange[]; submodules: Submodule[] };

/** The files that differ between a commit and the work tree, including untracked files and files in submodules. */
export function changesSince(root: string, base: Omit<BaseCommit, "name">): Difference {
  const untracked = fieldsOf(git(root, ["ls-files", "-z", "--others", "--exclude-standard"]));
  let tracked = diff(root, base.commit);
  if (untracked.length > 0 && tracked.files.some(({ path }) => !path)) tracked = diffWithUntracked(root, base.commit);
  const seen = new Set(tracked.files.map(({ path }) => path));
  const inner = tracked.submodules.map((submodule) => changesIn(root, submodule, base.fetchInto));
  return {
    files: [
      ...tracked.files,
      ...untracked.filter((path) => !seen.has(path)).map((path) => ({ path })),
      ...inner.flatMap(({ files }) => files),
    ],
    unknownFolders: inner.flatMap(({ unknownFolders }) => unknownFolders),
  };
}

function changesIn(root: string, { path, commit }: Submodule, fetchInto: BaseCommit["fetchInto"]): Difference {
  const folder = join(root, path);
  if (!isCheckedOut(folder)) return { files: [], unknownFolders: [path] };
  if (commit && !commitOf(folder, commit)) fetchInto?.(folder, commit);
  const known = commit && commitOf(folder, commit);
  const emptyTree = () => git(folder, ["hash-object", "-t", "tree", "--stdin"], {}, "").toString().trim();
  const { files, unknownFolders } = changesSince(folder, { commit: known ?? emptyTree(), fetchInto });
  const inside = (file?: string) => file && `${path}/${file}`;
  return {
    files: files.map((file) => ({ ...file, path: inside(file.path), basePath: inside(file.basePath) })),
    unknownFolders: [...(commit && !known ? [path] : []), ...unknownFolders.map((inner) => `${path}/${inner}`)],
  };
}

function diff(repository: string, commit: string, env?: NodeJS.ProcessEnv): Diff {
  const options = ["--raw", "--no-abbrev", "-z", "--find-renames", "-l10000", "--ignore-submodules=none"];
  const fields = fieldsOf(git(repository, ["diff", ...options, commit, "--"], env)).reverse();
  const { files, submodules }: Diff = { files: [], submodules: [] };
  const isFile = (mode = "") => mode !== SUBMODULE_MODE && Number(mode) !== 0;
  for (let header = fields.pop(); header; header = fields.pop()) {
    const [before, after, id = "", , status] = header.slice(1).split(" ");
    const basePath = fields.pop() as string;
    const path = status?.startsWith("R") ? (fields.pop() as string) : basePath;
    const wasSubmodule = before === SUBMODULE_MODE;
    if (wasSubmodule) submodules.push({ path: basePath, commit: id });
    if (after === SUBMODULE_MODE && (!wasSubmodule || path !== basePath)) submodules.push({ path });
    const old = isFile(before) && { basePath, blob: { repository, id, isLink: before === LINK_MODE } };
    if (old || isFile(after)) files.push({ ...old, ...(isFile(after) && { path }) });
  }
  return { files, submodules };
}

/** Git detects a plain `mv` as a rename only if the new name is in the index, so this diffs with a temporary index. */
function diffWithUntracked(root: string, commit: string): Diff {
  const folder = mkdtempSync(join(tmpdir(), "writegate-index-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    const index = git(root, ["rev-parse", "--git-path", "index"]).toString().trim();
    // The copy keeps its timestamp, because git compares that with each file's to detect very recent edits.
    cpSync(resolve(root, index), env.GIT_INDEX_FILE, { preserveTimestamps: true });
    askGit(root, ["add", "--intent-to-add", "--ignore-errors", "."], env);
    return diff(root, commit, env);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

import { lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { CheckError } from "../../errors.js";
import type { SourceFile } from "../../model/script.js";
import { quoted } from "../../words.js";
import { blobReader } from "./blobs.js";
import { type FileChange, pathsOf } from "./diff.js";
import { fieldsOf, git, isCheckedOut, LINK_MODE, SUBMODULE_MODE } from "./git.js";
import { type Alias, aliasesOf, follow, pathsBelow, type Route } from "./links.js";

/** `paths` is sorted, and includes the files of submodules. `links` are the paths that are symlinks. */
type Listing = { paths: string[]; links: string[]; submodules: string[] };

type TreeEntry = { target: string } | { bytes: () => Uint8Array } | undefined;

/** The files of the head or of the base. Paths are relative to the root, with `/` between folders. */
export class Revision {
  private readonly entries = new Map<string, TreeEntry>();
  private listed?: Listing;
  private aliased?: Alias[];

  constructor(
    private readonly root: string,
    private readonly list: () => Listing,
    private readonly lookAt: (path: string) => TreeEntry,
    private readonly searched?: string,
  ) {}

  listing(): Listing {
    this.listed ??= this.list();
    return this.listed;
  }

  paths(): string[] {
    return this.listing().paths;
  }

  aliases(): Alias[] {
    this.aliased ??= aliasesOf(this.listing().links, this.paths(), (path) => this.route(path));
    return this.aliased;
  }

  /** The paths that pass `isWanted`. A path through a folder's symlink is included only if its real path is not. */
  where(isWanted: (path: string) => boolean): string[] {
    const behindLinks = this.aliases().flatMap(({ path, real }) => (isWanted(path) && !isWanted(real) ? path : []));
    const links = new Set(this.listing().links);
    const own = (this.searched ? pathsBelow(this.paths(), this.searched) : this.paths()).filter(isWanted);
    return [
      ...own.filter((path) => !links.has(path) || !this.isFolder(path)),
      ...behindLinks.filter((path) => !this.isFolder(path)),
    ].sort();
  }

  /** A view of the same files whose `where` searches only `folder`, which is faster for a config in a subfolder. */
  narrowedTo(folder: string): Revision {
    const narrowed = new Revision(this.root, this.listing.bind(this), this.entry.bind(this), folder);
    narrowed.aliased = this.aliases();
    return narrowed;
  }

  route(path: string): Route {
    return follow(this.root, path, (step) => {
      const entry = this.entry(step);
      return entry && "target" in entry ? entry.target : undefined;
    });
  }

  readonly read = (path: string): SourceFile | undefined => {
    const { real } = this.route(path);
    const entry = real === undefined ? undefined : this.entry(real);
    if (!entry || "target" in entry) return undefined;
    // Error messages quote file contents, so a symlink out of the repository could leak the runner's own files.
    if (real?.startsWith("../") && !path.startsWith("../")) {
      const reason = `${quoted(path)} is a link to a file outside the repository. Commit the file itself.`;
      throw new CheckError("config", reason);
    }
    return { path, bytes: entry.bytes() };
  };

  /** The revision as it was before `changes`. Changed files are read from git, and all others from this revision. */
  before(changes: FileChange[]): Revision {
    const blobs = new Map(changes.flatMap(({ basePath, blob }) => (basePath && blob ? [[basePath, blob]] : [])));
    const changed = new Set(pathsOf(changes));
    const readBlob = blobReader([...blobs.values()]);
    const kept = (paths: string[]) => paths.filter((path) => !changed.has(path));
    const list = (): Listing => ({
      paths: [...kept(this.paths()), ...blobs.keys()].sort(),
      links: [...kept(this.listing().links), ...[...blobs].flatMap(([path, { isLink }]) => (isLink ? path : []))],
      submodules: this.listing().submodules,
    });
    // A path's parents must be unchanged too: if a folder became a symlink, the disk shows files that the base lacked.
    const isKept = (path: string): boolean => path === "." || (!changed.has(path) && isKept(posix.dirname(path)));
    return new Revision(this.root, list, (path) => {
      const blob = blobs.get(path);
      if (!blob) return isKept(path) ? this.entry(path) : undefined;
      return blob.isLink ? { target: readBlob(blob).toString() } : { bytes: () => readBlob(blob) };
    });
  }

  isFolder(path: string): boolean {
    const { real } = this.route(path);
    return real === "." || (real !== undefined && pathsBelow(this.paths(), real).length > 0);
  }

  private entry(path: string): TreeEntry {
    if (!this.entries.has(path)) this.entries.set(path, this.lookAt(path));
    return this.entries.get(path);
  }
}

export function workTree(root: string, inGit: boolean): Revision {
  const list = (): Listing => {
    const listing: Listing = { paths: [], links: [], submodules: [] };
    if (inGit) listRepository(root, "", listing);
    else listing.paths = globSync("**", { cwd: root, dot: true, ignore: ["**/.git", "**/node_modules"] });
    listing.paths.sort();
    return listing;
  };
  return new Revision(root, list, (path) => {
    const file = join(root, path);
    const stats = statsOf(file);
    if (stats?.isSymbolicLink()) return { target: readlinkSync(file) };
    return stats?.isFile() ? { bytes: () => readFromDisk(file, path) } : undefined;
  });
}

function listRepository(root: string, prefix: string, listing: Listing): void {
  const options = ["-z", "-t", "--stage", "--cached", "--modified", "--others", "--exclude-standard"];
  const modes = new Map<string, string>();
  for (const line of fieldsOf(git(join(root, prefix), ["ls-files", ...options]))) {
    const isUntracked = line.startsWith("?");
    const path = prefix + line.slice(isUntracked ? 2 : line.indexOf("\t") + 1);
    const mode = isUntracked ? "" : line.slice(2, 8);
    // Files that a sparse checkout omits stay listed, so that a job among them is reported as missing, not skipped.
    if (mode === SUBMODULE_MODE || !(isUntracked || line.startsWith("C"))) modes.set(path, mode);
    else {
      const stats = statsOf(join(root, path));
      if (!stats || stats.isDirectory()) modes.delete(path);
      else modes.set(path, stats.isSymbolicLink() ? LINK_MODE : "");
    }
  }
  for (const [path, mode] of modes) {
    if (mode === LINK_MODE) listing.links.push(path);
    listing[mode === SUBMODULE_MODE ? "submodules" : "paths"].push(path);
    if (mode === SUBMODULE_MODE && isCheckedOut(join(root, path))) listRepository(root, `${path}/`, listing);
  }
}

function statsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function readFromDisk(file: string, path: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new CheckError("config", `${quoted(path)} cannot be read (${code}). Check its permissions.`);
  }
}

import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { CheckError } from "../../errors.js";
import { countBelow } from "../../sql/lines.js";
import { quoted } from "../../words.js";

/** A path resolved through symlinks: the `real` path (absent if the links loop), and each path visited on the way. */
export type Route = { real?: string; visited: string[] };

/** A file's `path` through a symlink to a folder, and its `real` path. */
export type Alias = { path: string; real: string };

/** The most symlinks that Linux follows in one path. */
const MAX_HOPS = 40;
const MAX_ALIASES = 200_000;

export const pathFrom = (root: string, file: string): string => relative(root, file).split(sep).join("/") || ".";

/** Resolves the symlinks in a path. `targetOf` reads a link, so this works on a git commit as well as on the disk. */
export function follow(root: string, path: string, targetOf: (path: string) => string | undefined): Route {
  const visited: string[] = [];
  const ahead = path.split("/").reverse();
  let [here, hops] = [".", 0];
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    const goesUp = name === ".." || here.startsWith("..");
    const next = goesUp ? pathFrom(root, resolve(root, here, name)) : here === "." ? name : `${here}/${name}`;
    visited.push(next);
    const target = targetOf(next);
    if (target === undefined) here = next;
    else if (++hops > MAX_HOPS) return { visited };
    else {
      if (isAbsolute(target)) here = ".";
      ahead.push(...(isAbsolute(target) ? pathFrom(root, target) : target.replaceAll(sep, "/")).split("/").reverse());
    }
  }
  return { real: here, visited };
}

/** The files that are reachable through symlinks to folders, which git does not list. `paths` must be sorted. */
export function aliasesOf(links: string[], paths: string[], route: (path: string) => Route): Alias[] {
  const aliases: Alias[] = [];
  const isLink = new Set(links);
  const expand = (seenAs: string, link: string, passed: string[]): void => {
    const folder = route(link).real;
    const around = [...passed, posix.dirname(link)];
    // A link to one of its own parent folders is skipped, since expanding it would never end.
    if (folder === undefined || around.some((inner) => `${inner}/`.startsWith(`${folder}/`))) return;
    for (const real of pathsBelow(paths, folder)) {
      const path = seenAs + real.slice(folder.length);
      if (aliases.push({ path, real }) > MAX_ALIASES) {
        const limit = `Links to folders, such as ${quoted(link)}, are over the limit of 200,000 files. Remove some.`;
        throw new CheckError("config", limit);
      }
      if (isLink.has(real)) expand(path, real, around);
    }
  };
  for (const link of links) expand(link, link, []);
  return aliases;
}

/** The paths inside `folder`. `0` follows `/` in ASCII, so all paths in `a/` sort between `a/` and `a0`. */
export const pathsBelow = (sorted: string[], folder: string): string[] =>
  sorted.slice(countBelow(sorted, `${folder}/`), countBelow(sorted, `${folder}0`));

import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { CheckError } from "../../errors.js";
import { countBelow } from "../../sql/lines.js";
import { quoted } from "../../words.js";

/** Where a path leads, and every file, folder and link that was looked at on the way. A loop leads nowhere. */
export type Route = { real?: string; visited: string[] };

/** A file as it is seen through a link to a folder. */
export type Alias = { path: string; real: string };

/** The kernel's own limit. */
const MAX_HOPS = 40;
const MAX_ALIASES = 200_000;

export const pathFrom = (root: string, file: string): string => relative(root, file).split(sep).join("/") || ".";

/** Follows links as the kernel does, but with `targetOf`, so that it serves for a commit as for the disk. */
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

/** Git lists a link to a folder as one file. This gives the files behind it. `paths` is sorted. */
export function aliasesOf(links: string[], paths: string[], route: (path: string) => Route): Alias[] {
  const aliases: Alias[] = [];
  const isLink = new Set(links);
  const expand = (seenAs: string, link: string, passed: string[]): void => {
    const folder = route(link).real;
    const around = [...passed, posix.dirname(link)];
    // A link to a folder that it is in would go round for ever.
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

/** `0` is the character after `/`, so `a0` comes just after the files of `a/`. */
export const pathsBelow = (sorted: string[], folder: string): string[] =>
  sorted.slice(countBelow(sorted, `${folder}/`), countBelow(sorted, `${folder}0`));

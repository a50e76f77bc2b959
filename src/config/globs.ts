import { posix } from "node:path";
import picomatch from "picomatch";
import { globPattern } from "./glob-limits.js";

const WILD = /[^\w./ \u0080-\uffff-]/;

/**
 * Finds the owners of the globs that match a path. Each glob is filed under its literal start and end, so that a
 * config with an entry for each job does not try every glob on every path.
 */
export class GlobIndex<Owner> {
  private readonly byEnds = new Map<string, { glob: string; owner: Owner; matcher?: RegExp }[]>();
  private readonly lengths = new Map<string, [start: number, end: number]>();
  private reachesUp = false;

  constructor(owners: Owner[], globsOf: (owner: Owner) => string[]) {
    for (const owner of owners) for (const glob of globsOf(owner)) this.add(posix.normalize(glob), owner);
  }

  /** `folder` is where the globs start. An owner comes once for each of its globs that matches. */
  ownersOf(folder: string, path: string): Owner[] {
    const isBelow = folder === "." || path.startsWith(`${folder}/`);
    if (!isBelow && !this.reachesUp) return [];
    const name = folder === "." ? path : isBelow ? path.slice(folder.length + 1) : posix.relative(folder, path);
    const owners: Owner[] = [];
    for (const [start, end] of this.lengths.values()) {
      if (Math.max(start, end) > name.length) continue;
      for (const filed of this.byEnds.get(`${name.slice(0, start)}\0${name.slice(name.length - end)}`) ?? []) {
        if (filed.glob !== name) filed.matcher ??= globPattern(filed.glob);
        if (filed.glob === name || filed.matcher?.test(name)) owners.push(filed.owner);
      }
    }
    return owners;
  }

  private add(glob: string, owner: Owner): void {
    const literals = /^!|\|/.test(glob) ? [] : glob.split(WILD);
    // `**` can match no folder at all, and then the slash beside it goes too.
    const [start, end] = [literals[0]?.replace(/\/$/, "") ?? "", literals.at(-1)?.replace(/^\//, "") ?? ""];
    const key = `${start}\0${end}`;
    if (!this.byEnds.get(key)?.push({ glob, owner })) this.byEnds.set(key, [{ glob, owner }]);
    this.lengths.set(`${start.length} ${end.length}`, [start.length, end.length]);
    this.reachesUp ||= glob.includes("..");
  }
}

/** Under `watch` and `schema`, a folder means its files. `ddl/*` still means those of `ddl` alone. */
export function withFilesBelow(glob: string): string[] {
  const name = glob.replace(/\/$/, "");
  return name === glob && name.endsWith("*") ? [glob] : [name, `${name}/**`];
}

/** Whether the glob is aimed at files in `target`. One that starts with a wildcard is aimed at no folder. */
export function aimsAt(folder: string, glob: string, target: string): boolean {
  const { base, glob: rest } = picomatch.scan(posix.normalize(glob), { unescape: true });
  const start = posix.join(folder, base).replace(/\/$/, "");
  return `${start}/`.startsWith(`${target}/`) || (target.startsWith(`${start}/`) && /\*\*|\//.test(rest));
}

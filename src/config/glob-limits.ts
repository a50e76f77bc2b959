// A glob compiles to a backtracking regular expression, so without limits a short glob could take hours on one path.
import picomatch from "picomatch";

/** The longest glob that picomatch accepts. */
const LONGEST = 65_536;
const MAX_WAYS = 5_000_000;
/** Rough counts of the positions at which a `*` (in a file name) or a `**` (in a path) can stop matching. */
const WAYS_OF_STAR = 10;
const WAYS_OF_GLOBSTAR = 4;
const PARTS = /\\.|[*+]?\(|\*+|\)\+?|[{},|]|(?<=\])\+/g;

/** A `{...}` or `(...)` in a glob. `done` counts the ways to match its past alternatives, `ways` the current one. */
type Group = { done: number; ways: number; repeats: boolean; hasWildcard: boolean };

/** In the expression that picomatch generates, matches one `*` and the plain text or `?` up to the next `*`. */
const STAR_AND_TEXT = /\[\^\/\]\*\?(?:[\w \u0080-\uffff-]|\\[.-]|\[\^\/\](?!\*))+(?=\[\^\/\]\*\?)/g;

/** Compiles a glob. Text between two stars goes into a lookahead, which never backtracks, so matching stays fast. */
export function globPattern(glob: string): RegExp {
  const { source } = picomatch.makeRe(glob, { dot: true });
  return new RegExp(source.replace(STAR_AND_TEXT, (part, at) => `(?=(?<at${at}>${part}))\\k<at${at}>`));
}

export function whyGlobIsRefused(glob: string): string | undefined {
  if (glob.length > LONGEST) return "is over the limit of 65,536 characters for a glob. List several shorter ones.";
  if (waysToMatch(glob) <= MAX_WAYS) return undefined;
  return "is over the limit of 5 million ways to match a path. Use fewer wildcards and braces, or list several globs.";
}

function waysToMatch(glob: string): number {
  const outer: Group[] = [];
  const open = (repeats: boolean): Group => ({ done: 0, ways: 1, repeats, hasWildcard: false });
  let group = open(false);
  const close = (repeats: boolean): void => {
    const inner = group;
    group = outer.pop() as Group;
    const repetition = inner.hasWildcard ? Infinity : WAYS_OF_STAR;
    group.ways *= (inner.done + inner.ways) * (repeats ? repetition : 1);
    group.hasWildcard ||= inner.hasWildcard || repeats;
  };
  for (const { 0: part, index } of glob.matchAll(PARTS)) {
    const isWholeName = part === "*" && (glob[index - 1] ?? "/") === "/" && (glob[index + 1] ?? "/") === "/";
    if (part.startsWith("\\") || isWholeName) continue;
    if (/[({]$/.test(part)) {
      outer.push(group);
      group = open(part.length > 1);
    } else if (part === "," || part === "|") {
      if (outer.length > 0) Object.assign(group, { done: group.done + group.ways, ways: 1 });
    } else if (part[0] === ")" || part === "}") {
      if (outer.length > 0) close(group.repeats || part === ")+");
    } else {
      group.ways *= part === "**" && glob[index + 2] === "/" ? WAYS_OF_GLOBSTAR : WAYS_OF_STAR;
      group.hasWildcard = true;
    }
  }
  while (outer.length > 0) close(false);
  return group.ways;
}

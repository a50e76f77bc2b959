import type { Allowances } from "../../model/statement.js";

export const noAllowances: Allowances = {
  settings: [],
  properties: [],
  serdes: [],
  resources: [],
  functions: [],
  transform: false,
};

const patterns = { "": new WeakMap<string[], RegExp>(), i: new WeakMap<string[], RegExp>() };

/** Matches any of the names, in which `*` stands for any text. */
export function namePattern(names: string[], flags: keyof typeof patterns = ""): RegExp {
  const pattern = patterns[flags].get(names) ?? new RegExp(`^(?:${choicesOf(names).join("|") || "(?!)"})$`, flags);
  patterns[flags].set(names, pattern);
  return pattern;
}

/** Text between two stars is taken where it is first found. A lookahead is never tried again, so nothing backtracks. */
function choicesOf(names: string[]): string[] {
  let groups = 0;
  return names.map((name) =>
    name
      .replace(/[^\w*]/g, "\\$&")
      .replace(/\*([^*]*)(?=(\*)?)/g, (_, text, more) => (more ? `(?=(.*?${text}))(?:\\${++groups})` : `.*${text}`)),
  );
}

/** A built-in list, written as names with white space between them. */
export function nameList(names: string): RegExp {
  return namePattern(names.trim().split(/\s+/));
}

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

/** Turns each name into a regular expression. Text between two stars goes into a lookahead, which never backtracks. */
function choicesOf(names: string[]): string[] {
  let groups = 0;
  return names.map((name) =>
    name
      .replace(/[^\w*]/g, "\\$&")
      .replace(/\*([^*]*)(?=(\*)?)/g, (_, text, more) => (more ? `(?=(.*?${text}))(?:\\${++groups})` : `.*${text}`)),
  );
}

/** A pattern that matches any name in a list that is separated by white space. */
export function nameList(names: string): RegExp {
  return namePattern(names.trim().split(/\s+/));
}

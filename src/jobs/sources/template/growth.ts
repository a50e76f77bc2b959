import { checkNesting } from "../../../sql/limits.js";
import type { Value } from "./library.js";

/** The cost of one evaluation step, or of one list item, counted in characters. */
export const STEP = 20;
/** The cost of a slow operation: a thrown error, a `continue`, date formatting, or looking up a string's methods. */
export const SLOW_STEP = 25 * STEP;
/** The cost of each part that a split or a slice produces. */
const PART = 4;

export function itemsOf({ value }: Value): Value[] {
  if (value instanceof Map) return [...value.values()];
  return Array.isArray(value) ? value : [];
}

/** Visits a value and everything nested in it. An item that occurs twice is visited twice, as it would be printed. */
export function walk(value: Value, visit: (value: Value, depth: number) => void, depth = 1): void {
  checkNesting(depth, "A value in the template");
  visit(value, depth);
  for (const item of itemsOf(value)) walk(item, visit, depth + 1);
}

/**
 * Estimates how many characters a filter or method will produce, for those such as `join` and `replace` that can
 * multiply their input. The estimate is charged before the call, since a single call could fill the memory.
 */
export function growthOf(name: string, subject: Value, args: Value[]): number {
  const text = typeof subject.value === "string" ? subject.value : "";
  const parts = (separator: unknown): number =>
    separator === "" ? text.length + 1 : text.split(typeof separator === "string" ? separator : /\s+/).length;
  switch (name) {
    case "join":
    case "map":
    case "sort":
      return (text.length + itemsOf(subject).length) * widest(name === "join" ? args : args.filter(isPath));
    case "replace":
      return (parts(args[0]?.value) - 1) * widest(args.slice(1, 2));
    case "split":
      return parts(args[0]?.value) * PART;
    case "slice":
      return text.length * PART;
    case "indent":
      return parts("\n") * widest(args);
    case "tojson": {
      let indents = 0;
      walk(subject, (_, depth) => (indents += depth));
      return indents * widest(args.flatMap((arg) => [arg, ...itemsOf(arg)]));
    }
    default:
      return 0;
  }
}

const isPath = ({ value }: Value): boolean => typeof value === "string";

/** The length of the longest argument. A number counts as that many spaces, as in `indent(4)`. */
function widest(args: Value[]): number {
  const width = ({ value }: Value): number =>
    typeof value === "string" ? value.length : typeof value === "number" ? value || 0 : 0;
  return args.reduce((most, arg) => Math.max(most, width(arg)), 0);
}

import { checkNesting } from "../../../sql/limits.js";
import type { Value } from "./library.js";

/** The work of one step, or of one item of a list, in characters. */
export const STEP = 20;
/** The work of a failure, a `continue`, a date, or making the methods of a text. */
export const SLOW_STEP = 25 * STEP;
/** The work of cutting one more part from a text. */
const PART = 4;

export function itemsOf({ value }: Value): Value[] {
  if (value instanceof Map) return [...value.values()];
  return Array.isArray(value) ? value : [];
}

/** Visits a value and all that it holds, as printing it would: an item that is held twice is visited twice. */
export function walk(value: Value, visit: (value: Value, depth: number) => void, depth = 1): void {
  checkNesting(depth, "A value in the template");
  visit(value, depth);
  for (const item of itemsOf(value)) walk(item, visit, depth + 1);
}

/**
 * The characters that a filter or a method will handle, for those that repeat an argument for each part of their
 * subject. It has to be known beforehand, since one call could fill the memory.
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

/** A number is a count of spaces. */
function widest(args: Value[]): number {
  const width = ({ value }: Value): number =>
    typeof value === "string" ? value.length : typeof value === "number" ? value || 0 : 0;
  return args.reduce((most, arg) => Math.max(most, width(arg)), 0);
}

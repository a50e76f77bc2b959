// Evaluates the tests of `if`, `while` and `case` when their operands are known.
import type { TestExpression, Word } from "unbash";
import { unknownNames } from "../placeholders.js";
import type { Status } from "./flow.js";
import type { ShellVariables } from "./variables.js";
import type { Words } from "./words.js";

/** Caps the cost of matching a `case` pattern, which can take (text length) ^ (number of stars) steps. */
const MAX_MATCHING_STEPS = 100_000;

const COMPARISONS: Record<string, (a: number, b: number) => boolean> = {
  "-eq": (a, b) => a === b,
  "-ne": (a, b) => a !== b,
  "-lt": (a, b) => a < b,
  "-le": (a, b) => a <= b,
  "-gt": (a, b) => a > b,
  "-ge": (a, b) => a >= b,
};

export const negated = (status: Status): Status => status && { ...status, ok: !status.ok };

/** The status of `[ TERMS ]`, if known. `expected` has the value of `$?` and its copies when clients succeed. */
export function testStatus(terms: string[], variables: ShellVariables): Status {
  const { expected, usedOverridable } = variables;
  if (usedOverridable) return undefined;
  if (terms.length > 1 && terms.length < 5 && terms[0] === "!") return negated(testStatus(terms.slice(1), variables));
  const assumed = terms.map((term) => term.replace(/^\$\{\?(\S+)\}$/, (mark, name) => expected.get(name) ?? mark));
  if (assumed.some((term) => unknownNames(term).length > 0 || /[*?[]/.test(term))) return undefined;
  const ok = isTrue(assumed);
  return ok === undefined ? undefined : { ok, certain: assumed.every((term, index) => term === terms[index]) };
}

function isTrue(terms: string[]): boolean | undefined {
  const [first = "", operator = "", last = ""] = terms;
  if (terms.length === 2 && /^-[zn]$/.test(first)) return (operator === "") === (first === "-z");
  if (terms.length !== 3) return undefined;
  if (/^(?:==?|!=)$/.test(operator)) return (first === last) === (operator !== "!=");
  // Numbers with a leading zero are not compared, because `[[ ]]` reads them as octal and `[ ]` as decimal.
  const areNumbers = [first, last].every((term) => /^(?:0|-?[1-9]\d{0,14})$/.test(term));
  return areNumbers && operator.startsWith("-") ? COMPARISONS[operator]?.(Number(first), Number(last)) : undefined;
}

/** The operands and operator of a `[[ ]]` with a single test. Undefined if it combines several tests. */
export function termsOf(test: TestExpression, words: Words): string[] | undefined {
  if (test.type === "TestUnary") return [test.operator, words.word(test.operand).text];
  if (test.type !== "TestBinary") return undefined;
  const terms = [words.word(test.left).text, test.operator, words.word(test.right).text];
  return terms[2]?.includes("(") ? [] : terms;
}

/** Whether a `case` pattern matches the text. Undefined if the pattern is unknown or too complex to evaluate. */
export function matchesPattern(text: string, pattern: Word, words: Words): boolean | undefined {
  const glob = words.word(pattern).text;
  if (unknownNames(glob).length > 0) return undefined;
  if (!/[*?[(]/.test(glob)) return glob === text;
  const isPlain = glob === pattern.text && /^(?:[^[\]()\\]|\[[\w-]+\])*$/.test(glob.slice(0, 1000));
  if (!isPlain || (text.length + 1) ** (glob.split("*").length - 1) > MAX_MATCHING_STEPS) return undefined;
  try {
    const source = glob.replace(/[.+^${}|]/g, "\\$&").replace(/[*?]/g, (sign) => (sign === "*" ? ".*" : "."));
    return new RegExp(`^${source}$`, "s").test(text);
  } catch {
    // The pattern is no valid regular expression, as with the range `[z-a]`.
    return undefined;
  }
}

import { CheckError } from "../errors.js";
import { LimitError } from "../sql/limits.js";

const TOO_LONG = "A word, string or line is too long to be read, or is nested too deeply. Shorten it.";

/**
 * The result of `run`, or of `recover` if the user's files make `run` fail. Any other error is a bug, and is rethrown.
 * A stack overflow counts as a refusal of the file: almost any regular expression, ours or a parser library's, can
 * overflow on a run of millions of characters once V8 stops optimising expressions, as it does in a long process.
 */
export function attempt<Value, Fallback = undefined>(run: () => Value, recover?: (error: CheckError) => Fallback) {
  try {
    return run();
  } catch (error) {
    if (error instanceof CheckError) return recover?.(error) as Fallback;
    if (String(error).startsWith("RangeError: Maximum call stack"))
      return recover?.(new LimitError(TOO_LONG)) as Fallback;
    throw error;
  }
}

/** A `recover` function for `attempt` that returns the error as `{ problem }`. */
export const asProblem = ({ problem }: CheckError) => ({ problem });

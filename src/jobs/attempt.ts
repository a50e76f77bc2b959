import { CheckError } from "../errors.js";

/** The result of `run`, or of `recover` if `run` throws a CheckError. Any other error is a bug, and is thrown on. */
export function attempt<Value, Fallback = undefined>(run: () => Value, recover?: (error: CheckError) => Fallback) {
  try {
    return run();
  } catch (error) {
    if (error instanceof CheckError) return recover?.(error) as Fallback;
    throw error;
  }
}

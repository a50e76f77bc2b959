export type ReasonCode =
  "config" | "variable" | "refused" | "engine" | "connection" | "empty" | "timeout" | "unprojectable";

/** Why something could not be checked. `reason` names the cause and a next step, and the line if there is one. */
export type Problem = { code: ReasonCode; reason: string; line?: number };

/** A failure that users can act on, shown without a stack. Any other error is a bug in writegate. */
export class CheckError extends Error {
  constructor(
    readonly code: ReasonCode,
    reason: string,
    readonly line?: number,
  ) {
    super(reason);
  }

  get problem(): Problem {
    return { code: this.code, reason: this.message, line: this.line };
  }
}

type ErrorClass = new (...args: never[]) => CheckError;

/** The problem that a caught error describes. Any error but a CheckError is a bug, and is thrown again. */
export function problemOf(error: unknown): Problem {
  if (error instanceof CheckError) return error.problem;
  throw error;
}

/** Waits for `work`, and gives undefined if it fails with an error of the class `expected`. */
export function ignoring<Result>(expected: ErrorClass, work: Promise<Result>): Promise<Result | undefined> {
  return work.catch((error: unknown) => (error instanceof expected ? undefined : Promise.reject(error)));
}

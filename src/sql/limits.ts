import { CheckError } from "../errors.js";

export const MAX_SIZE = 5 * 1024 * 1024;
const MAX_STATEMENTS = 2000;
const MAX_NESTING = 200;

/** A size or nesting limit was exceeded. This stops the reading of a job, while other problems are collected. */
export class LimitError extends CheckError {
  constructor(reason: string) {
    super("refused", reason);
  }
}

export function checkSize(size: number, what: string): void {
  if (size > MAX_SIZE) throw new LimitError(`${what} is over the limit of 5 MiB. Split it into smaller jobs.`);
}

export function checkStatementCount(count: number): void {
  if (count > MAX_STATEMENTS) {
    throw new LimitError("The job is over the limit of 2,000 statements. Split it into smaller jobs.");
  }
}

export function checkNesting(depth: number, what: string): void {
  if (depth > MAX_NESTING) throw new LimitError(`${what} is over the limit of 200 levels of nesting. Flatten it.`);
}

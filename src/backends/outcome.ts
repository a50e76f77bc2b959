import { StatementError } from "../cluster/session.js";
import { CheckError } from "../errors.js";
import type { TrialOutcome } from "../model/measurement.js";
/** `invalid` if the fault lies with the job, and `failed` if it lies with the run. */
export function outcomeOf(error: unknown): TrialOutcome {
  if (!(error instanceof CheckError)) throw error;
  const isInvalid =
    error instanceof StatementError ? error.phase === "compile" : ["refused", "variable", "empty"].includes(error.code);
  return { status: isInvalid ? "invalid" : "failed", problem: error.problem };
}

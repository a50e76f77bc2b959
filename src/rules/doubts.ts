// Why figures that break no rule may still not be a pass.
import type { Problem } from "../errors.js";
import type { MeasuredOutput, TrialOutcome } from "../model/measurement.js";
import { settled } from "./appends.js";
import { findingsFor } from "./findings.js";
import type { Policy } from "./policy.js";

/** An output of the head, and the base's of the same name. */
export type Pair = readonly [head: MeasuredOutput, base: MeasuredOutput | undefined];

/** A base's lower bound can show that the head is no worse, but never that it is worse. */
export function whyIncomparable(base: TrialOutcome | undefined, seemsWorse: boolean): Problem | undefined {
  const stopped = base?.status === "measured" && seemsWorse ? base.pastBudget : undefined;
  const problem = base?.status === "failed" ? base.problem : stopped;
  if (!problem) return undefined;
  const advice = "If this change repairs it, waive `not-checked` for this job.";
  const reason = `The base's version could not be run, so there is nothing to compare with. ${problem.reason} ${advice}`;
  return { code: problem.code, reason };
}

/** A thin sample passes only if the most that its writers could leave would pass too. */
export function thinProblem(pairs: Pair[], policy: Policy): Problem | undefined {
  const couldFail = ([head, base]: Pair): boolean => {
    if (!head.thin?.ceiling) return !!head.thin;
    const worst = settled({ ...head, partitions: head.thin.ceiling, extremes: undefined }, policy.runsPerPartition);
    return findingsFor(worst, base, policy).some(({ severity }) => severity === "fail");
  };
  const [{ table, line } = { table: undefined, line: 0 }] = pairs.find(couldFail) ?? [];
  if (table === undefined) return undefined;
  const advice = "Raise sample.wholeUpTo for this job, so that it is run whole.";
  return {
    code: "unprojectable",
    reason: `Too few rows of its sample reached \`${table}\` to tell how many files it writes. ${advice}`,
    line: line || undefined,
  };
}

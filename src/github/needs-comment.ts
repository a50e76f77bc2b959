import { isNotable } from "../report/document.js";
import type { JobResult, Result } from "../rules/result.js";

/** Other warnings, such as that of a glob that matches nothing, would put a comment on every pull request. */
const ADMITS_A_GAP = /\bnot (?:checked|compared|measured)\b/;

/** A job that could not be checked keeps its reason's code when a waiver skips it. */
const isWaivedUnchecked = ({ verdict, reasonCode }: JobResult): boolean =>
  verdict === "skipped" && reasonCode !== undefined;

/** Whether a reviewer has something to look at: a problem, or a green that rests on something other than measurement. */
export function needsComment({ reason, jobs, configChanges, warnings }: Result): boolean {
  return (
    reason !== undefined ||
    configChanges.length > 0 ||
    jobs.some((job) => isNotable(job) || isWaivedUnchecked(job)) ||
    [...warnings, ...jobs.flatMap((job) => job.warnings ?? [])].some((warning) => ADMITS_A_GAP.test(warning))
  );
}

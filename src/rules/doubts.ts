// Reasons why a job that breaks no rule may still be `not-checked`: no base, a thin sample, or unapplied settings.
import type { Problem } from "../errors.js";
import type { MeasuredOutput, TrialOutcome, TrialResult, UnappliedSetting } from "../model/measurement.js";
import { mayBeSecret, quoted } from "../words.js";
import { withCompaction } from "./appends.js";
import { failsAtExtremes, findingsFor } from "./findings.js";
import type { Policy } from "./policy.js";

/** An output of the head, and the base's of the same name. */
export type Pair = readonly [head: MeasuredOutput, base: MeasuredOutput | undefined];

/** A problem if the base failed to run, or if the head seems worse than a base that has only a lower bound. */
export function whyIncomparable(base: TrialOutcome | undefined, seemsWorse: boolean): Problem | undefined {
  const stopped = base?.status === "measured" && seemsWorse ? base.pastBudget : undefined;
  const problem = base?.status === "failed" ? base.problem : stopped;
  if (!problem) return undefined;
  const advice = "If this change repairs it, waive `not-checked` for this job.";
  const reason = `The base's version could not be run, so there is nothing to compare with. ${problem.reason} ${advice}`;
  return { code: problem.code, reason };
}

/** A problem if too few sampled rows reached an output, unless even the upper bound on its files passes. */
export function thinProblem(pairs: Pair[], policy: Policy): Problem | undefined {
  const couldFail = ([head, base]: Pair): boolean => {
    if (!head.thin?.ceiling) return !!head.thin;
    const worst = withCompaction(
      { ...head, partitions: head.thin.ceiling, extremes: undefined },
      policy.runsPerPartition,
    );
    return findingsFor(worst, base, policy).some(({ severity }) => severity === "fail");
  };
  const [output] = pairs.find(couldFail) ?? [];
  if (!output) return undefined;
  const advice = "Raise sample.wholeUpTo for this job, so that it is run whole.";
  const cause = `Too few rows of its sample reached ${quoted(output.table)} to tell how many files it writes.`;
  return { code: "unprojectable", reason: `${cause} ${advice}`, line: output.line || undefined };
}

/** A problem if the verdict on a head that is `unsure` depends on what is not known. */
export function unsureProblem({ unsure }: TrialResult, pairs: Pair[], policy: Policy): Problem | undefined {
  if (!unsure) return undefined;
  const fails = pairs.some(([head, base]) =>
    findingsFor(head, base, policy).some(({ severity }) => severity === "fail"),
  );
  const mayFail = pairs.some(([head, base]) =>
    failsAtExtremes(head, unsure.baseMayBeBetter ? undefined : base, policy).includes(true),
  );
  return (fails ? unsure.mayBeBetter : mayFail) ? unsure.problem : undefined;
}

/** Setting values that are safe to print: a number, a size, or a short word. Anything else may be a secret. */
const PLAIN_VALUE = /^(?:-?\d{1,12}(?:\.\d+)?[a-z]{0,3}|[a-z]{1,12})$/i;

function shown({ key, values: [value = "", ...others] }: UnappliedSetting): string {
  const showsValue = others.length === 0 && PLAIN_VALUE.test(value) && !mayBeSecret(key);
  return `\`${key.replace(/[^\w.-]/g, "?")}${showsValue ? `=${value}` : ""}\``;
}

const deciding = ({ unapplied = [] }: TrialResult): UnappliedSetting[] => unapplied.filter((one) => one.decidesFiles);

const lackingIn = (others: UnappliedSetting[], settings: UnappliedSetting[]): UnappliedSetting[] =>
  settings.filter(({ key, values }) => !others.some((other) => other.key === key && `${other.values}` === `${values}`));

/**
 * A problem if the change touches a setting that affects files but that the trial could not apply. Without a `base`,
 * only the settings that the server refused to this account count.
 */
export function settingsProblem(head: TrialResult, base: TrialResult | undefined): Problem | undefined {
  const [now, before] = [deciding(head), base ? deciding(base) : []];
  const added = base ? lackingIn(before, now) : now.filter(({ refusal }) => refusal);
  const removed = lackingIn(now, before);
  const changed = [...added, ...removed];
  if (changed.length === 0) return undefined;
  const sides = [
    ...(added.length > 0 ? [`${base ? "This change" : "It"} sets ${added.map(shown).join(", ")}`] : []),
    ...(removed.length > 0 ? [`${added.length > 0 ? "the" : "The"} base sets ${removed.map(shown).join(", ")}`] : []),
  ];
  const refusals = [...new Set(changed.flatMap(({ refusal }) => refusal ?? []))];
  const advice = refusals.join(" ") || "If you know that it does no harm, waive `not-checked` for this job.";
  return {
    code: refusals.length > 0 ? "engine" : "unprojectable",
    reason: `${sides.join(", and ")}, which can decide how many files are written, and which a check cannot apply. ${advice}`,
  };
}

export function settingsNotes({ unapplied = [] }: TrialResult): string[] {
  const sentence = (decidesFiles: boolean, end: string): string[] => {
    const settings = unapplied.filter((one) => one.decidesFiles === decidesFiles);
    return settings.length > 0 ? [`It ran without ${settings.map(shown).join(", ")}, which ${end}.`] : [];
  };
  return [
    ...sentence(true, "a session cannot be given, and which may change a real run's files"),
    ...sentence(false, "cannot change its files"),
  ];
}

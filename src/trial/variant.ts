import type { SampleSettings, Variant } from "../changes/selection.js";
import type { TableInfo } from "../cluster/describe.js";
import { StatementError } from "../cluster/session.js";
import { CheckError, type Problem } from "../errors.js";
import { Rehearsal } from "../sample/rehearsal.js";
import { Resample } from "../sample/sampler.js";
import type { MiniatureStore } from "../sample/store.js";
import type { Site } from "../scratch/site.js";
import { type Statement, writesRows } from "../script/statement.js";
import { PastBudget, TooManyFiles, TooManyKeys } from "../writes/budget.js";
import type { MeasuredOutput, Summary, TrialOutcome, TrialResult } from "../writes/measurement.js";
import { isCopyable, Method, type MethodOptions, OtherMappers, requireScannable, wantsSample } from "./method.js";
import type { MeasureOptions } from "./options.js";
import { requireDialect } from "./prepare.js";
import { SparkMethod } from "./spark-method.js";
import { type Program, runTrial } from "./trial.js";
import { Workspace } from "./workspace.js";

/** What all trials of one run share. */
export type Bench = MeasureOptions & { site: Site; store: MiniatureStore };

type Approach = Pick<MethodOptions, "attempt" | "forced">;

/** A trial's outcome, with the twins of its outputs and the approach that worked. */
export type Tried = { outcome: TrialOutcome; twins?: Map<string, TableInfo>; approach?: Approach };

const FIRST_ATTEMPT = { boost: 1, isPlain: false };

/** Measures the last of `programs`. Unless `fixed` is given, it changes its approach until one works. */
export async function measureVariant(
  programs: Program[],
  variant: Variant,
  sample: SampleSettings,
  bench: Bench,
  fixed?: Approach,
): Promise<Tried> {
  let approach = fixed ?? { attempt: FIRST_ATTEMPT, forced: bench.method };
  /** What an earlier approach found. It stands if a later one finds nothing better. */
  let fallback: Tried | undefined;
  let tooManyKeys: Problem | undefined;
  for (;;) {
    try {
      const options = {
        ...bench,
        ...approach,
        sample,
        allow: variant.allow,
        mayResample: !fixed,
        counts: !fixed && !fallback,
      };
      const { twins, inputBytes, ...result } = await runOnce(programs, variant, options);
      if (tooManyKeys) return { outcome: { status: "failed", problem: tooManyKeys } };
      if (fallback && approach.forced === "whole")
        result.notes.push("Too few rows of a sample reached its output, so it was run whole.");
      const tried: Tried = { outcome: { status: "measured", ...result }, twins, approach };
      if (fixed || !result.outputs.some(isInDoubt)) return tried;
      // A whole run that was past the budget would be so again.
      if (fallback || !isCopyable(inputBytes, sample)) return fallback ?? tried;
      fallback = tried;
      approach = { attempt: FIRST_ATTEMPT, forced: "whole" };
    } catch (error) {
      if (error instanceof Resample) {
        approach = { ...approach, attempt: error.attempt };
        continue;
      }
      const outcome = outcomeOf(error);
      if (error instanceof PastBudget && !fixed) fallback ??= lowerBound(error, tooManyKeys ?? error.problem);
      if (error instanceof TooManyKeys && !fixed && !tooManyKeys && !fallback) {
        tooManyKeys = error.problem;
        approach = { ...approach, attempt: { ...FIRST_ATTEMPT, isPlain: true, onlyCounts: true } };
      } else if (!approach.forced && !tooManyKeys && mayGoBetterOnSample(error, bench)) {
        approach = { ...approach, forced: "sample" };
      } else return fallback ?? { outcome: tooManyKeys ? { status: "failed", problem: tooManyKeys } : outcome };
    }
  }
}

/** On Hive a sample can leave keys out, and so stay within the budget. It can also allow for mappers that it lacked. */
const mayGoBetterOnSample = (error: unknown, { site }: Bench): boolean =>
  error instanceof OtherMappers ||
  (error instanceof TooManyFiles && site.dialect === "hive" && !error.summary?.coverage.length);

/** Its sample was too thin to count files by, and it may write more than one. */
const isInDoubt = ({ thin }: MeasuredOutput): boolean =>
  !!thin && (!thin.ceiling || thin.ceiling.flatMap(({ sizes }) => sizes).length > 1);

function lowerBound({ outputs, summary }: PastBudget, pastBudget: Problem): Tried | undefined {
  if (!summary || outputs.length === 0) return undefined;
  return { outcome: { status: "measured", ...summary, method: methodOf(summary), outputs, pastBudget } };
}

const methodOf = ({ coverage }: Summary): TrialResult["method"] => (coverage.length > 0 ? "sample" : "whole");

export function outcomeOf(error: unknown): TrialOutcome {
  if (!(error instanceof CheckError)) throw error;
  const isInvalid =
    error instanceof StatementError ? error.phase === "compile" : ["refused", "variable", "empty"].includes(error.code);
  return { status: isInvalid ? "invalid" : "failed", problem: error.problem };
}

async function runOnce(
  programs: Program[],
  variant: Variant,
  options: MethodOptions,
): Promise<TrialResult & Pick<Tried, "twins"> & { inputBytes: number }> {
  const { site, sample } = options;
  const dialect = site.dialect ?? (await site.inSession(async (hive) => hive.dialect));
  requireDialect(programs, dialect);
  const changesRows = statementsOf(programs).some(({ form }) => form === "change");
  const method =
    dialect === "spark"
      ? new SparkMethod({ ...options, changesRows })
      : new Method({
          ...options,
          changesRows,
          blueprints: changesRows ? undefined : await rehearse(programs, variant, options),
        });
  const workspace = new Workspace(site, variant.schema, variant.allow, sample.maxSizeBytes);
  const { leftOut, ...trial } = await runTrial(programs, workspace, method).catch((error: unknown) => {
    if (error instanceof PastBudget) error.summary = method.summary();
    throw error;
  });
  const summary = method.summary();
  const upstream = programs.slice(0, -1).map(({ path }) => path);
  return {
    ...summary,
    ...trial,
    method: methodOf(summary),
    inputBytes: method.scanned,
    notes: [
      ...(upstream.length > 0 ? [`${upstream.join(", ")} ran first, to fill tables that this job reads.`] : []),
      ...(leftOut.length > 0 ? [`Left out, since they change no output: ${leftOut.map(nameOf).join(", ")}.`] : []),
      ...summary.notes,
    ],
  };
}

const statementsOf = (programs: Program[]): Statement[] => programs.flatMap(({ sessions }) => sessions.flat());

/** Hive's miniatures for a script of several writes are settled before it starts. */
async function rehearse(
  programs: Program[],
  { schema, allow }: Variant,
  options: MethodOptions,
): Promise<MethodOptions["blueprints"]> {
  const { site, sample, attempt } = options;
  if (options.forced === "whole" || statementsOf(programs).filter(writesRows).length <= 1) return undefined;
  const rehearsal = new Rehearsal(site);
  await runTrial(programs, new Workspace(site, schema, allow), rehearsal);
  requireScannable(rehearsal.inputBytes, options);
  return wantsSample(rehearsal.inputBytes, options) ? rehearsal.blueprints(sample, !attempt.isPlain) : new Map();
}

const nameOf = ({ text, line }: Statement): string => `${/\w+/.exec(text)?.[0].toUpperCase()} on line ${line}`;

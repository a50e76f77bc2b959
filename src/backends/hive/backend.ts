import { type Program, statementsOf } from "../../model/script.js";
import { type Statement, writesRows } from "../../model/statement.js";
import type { Variant } from "../../model/variant.js";
import type { Cluster } from "../live/connection/cluster.js";
import type { Backend } from "../live/method/backend.js";
import { TooManyFiles } from "../live/method/budget.js";
import { requireScannable, wantsSample } from "../live/method/input-limits.js";
import type { MethodOptions } from "../live/method/method.js";
import { runTrial } from "../live/statements/run-trial.js";
import { Workspace } from "../live/workspace/workspace.js";
import { type SamplingPlan, ScriptAnalysis } from "./design/script-analysis.js";
import { hiveFixes } from "./fixes.js";
import { HiveMethod, OtherMappers } from "./method.js";
import { MiniatureStore } from "./miniature/store.js";
export function hiveBackend(cluster: Cluster): Backend {
  const store = new MiniatureStore(cluster);
  return {
    async methodFor(programs, variant, options) {
      const samplingPlans = options.changesRows ? undefined : await planSampling(programs, variant, options);
      return new HiveMethod({ ...options, store, samplingPlans });
    },
    // A miniature can leave keys out, and so stay within the budget. It can also allow for mappers that a queue lacks.
    sampleMayHelp: (error) =>
      error instanceof OtherMappers || (error instanceof TooManyFiles && !error.summary?.coverage.length),
    proposeFixes: hiveFixes,
    sharedTables: () => [...store.unkept],
  };
}

/** The miniatures for a script of several writes are settled before it starts. */
async function planSampling(
  programs: Program[],
  { schema, allow }: Variant,
  options: MethodOptions,
): Promise<Map<Statement, SamplingPlan> | undefined> {
  const { cluster, sample, attempt } = options;
  if (options.forced === "whole" || statementsOf(programs).filter(writesRows).length <= 1) return undefined;
  const analysis = new ScriptAnalysis(cluster);
  await runTrial(programs, new Workspace(cluster, schema, allow), analysis);
  requireScannable(analysis.inputBytes, options);
  return wantsSample(analysis.inputBytes, options) ? analysis.samplingPlans(sample, !attempt.isPlain) : new Map();
}

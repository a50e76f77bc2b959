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
import { hiveFixes } from "./fixes.js";
import { AccountMasks, MaskTracker } from "./masks/masks.js";
import { UnmaskedStore } from "./masks/store.js";
import { HiveMethod } from "./method.js";
import { copiedMiniatures } from "./miniature/miniature.js";
import { hiveParallelism } from "./parallelism/find.js";
import { rehearseOnHive } from "./rehearsal.js";
import { ScriptAnalysis, type WriteSampling } from "./sampler/script-analysis.js";
import { MapperMismatch } from "./whole-run.js";

export function hiveBackend(cluster: Cluster): Backend {
  const masks = new AccountMasks(cluster);
  const store = new UnmaskedStore(cluster, masks);
  return {
    parallelismOf: (job) => hiveParallelism(job, cluster),
    async methodFor(programs, variant, options) {
      const samplings = options.changesRows ? undefined : await designSamples(programs, variant, options);
      return new HiveMethod({
        ...options,
        miniatures: copiedMiniatures(store),
        samplings,
        masks: new MaskTracker(cluster, masks),
      });
    },
    // A miniature may leave partition keys out to fit the file budget, and may correct for a queue's mapper count.
    sampleMayHelp: (error) =>
      error instanceof MapperMismatch || (error instanceof TooManyFiles && !error.summary?.coverage.length),
    rehearse: (programs, variant) => rehearseOnHive(programs, variant, cluster),
    proposeFixes: hiveFixes,
    sharedTables: () => [...store.unkept],
  };
}

/** For a script with several writes, designs all samples up front, since one write may read another's output. */
async function designSamples(
  programs: Program[],
  { schema, allow }: Variant,
  options: MethodOptions,
): Promise<Map<Statement, WriteSampling> | undefined> {
  const { cluster, sample, attempt } = options;
  if (options.forced === "whole" || statementsOf(programs).filter(writesRows).length <= 1) return undefined;
  const analysis = new ScriptAnalysis(cluster);
  await runTrial(programs, new Workspace(cluster, schema, allow), analysis);
  requireScannable(analysis.inputBytes, options);
  return wantsSample(analysis.inputBytes, options) ? analysis.samplings(sample, !attempt.isUniform) : new Map();
}

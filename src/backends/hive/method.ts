import type { MethodSummary, Writing } from "../../model/measurement.js";
import type { Settings } from "../../model/settings.js";
import type { Statement, TableName } from "../../model/statement.js";
import type { TargetWrite } from "../../model/writes.js";
import { total } from "../../numbers.js";
import { requireCopyable, requireScannable, wantsSample } from "../live/method/input-limits.js";
import type { Method, MethodOptions, Target, WriteStep } from "../live/method/method.js";
import { readSettings, withSettings } from "../live/settings.js";
import { withoutIdleStatistics } from "./column-statistics.js";
import { HiveFileBudget } from "./file-budget.js";
import type { MaskTracker } from "./masks/masks.js";
import { mergeEvidence } from "./merge.js";
import { type Miniatures, sampledShare } from "./miniature/miniature.js";
import { explain, type HivePlan, optimizerEstimate, tableOf } from "./plan/plan.js";
import { type WriterStage, writerStages } from "./plan/writers.js";
import { HiveSampler } from "./sampler/sampler.js";
import { ScriptAnalysis, type WriteSampling } from "./sampler/script-analysis.js";
import { scansOf } from "./scans.js";
import { executionEngine } from "./tasks/index.js";
import { tez } from "./tasks/tez.js";
import { permitted } from "./whitelist.js";
import { runWhole } from "./whole-run.js";

type HiveMethodOptions = MethodOptions & {
  miniatures: Miniatures;
  masks: MaskTracker;
  /** If production has more reducers, a trial gets this many, and its files are scaled up. */
  mostReducers?: number;
  /** Set if the samples were designed before the script started. A statement with no entry is run whole. */
  samplings?: Map<Statement, WriteSampling>;
};

/** Runs each statement whole or on miniatures, by the size of its input. */
export class HiveMethod implements Method {
  private readonly sampler: HiveSampler;
  private readonly engines = new Set<string>();
  /** The optimizer's row count for each production table that was read. */
  private readonly rowsRead = new Map<TableName, number>();
  private readonly budget = new HiveFileBudget();
  private dependsOnSlots = false;
  /** The bytes of production's tables that the job reads. */
  scanned = 0;

  constructor(private readonly options: HiveMethodOptions) {
    this.sampler = new HiveSampler({ ...options, budget: this.budget });
  }

  async write(step: WriteStep): Promise<Map<Target, TargetWrite>> {
    const { cluster } = this.options;
    const jobSettings = await readSettings(step.session);
    const engine = executionEngine(jobSettings);
    this.engines.add(engine.name);
    const sql = await step.sql();
    const plan = await explain(step.session, sql);
    await this.options.masks.check(step, sql, jobSettings);
    const scans = await scansOf(plan, step.session, cluster);
    const bytes = total([...scans].flatMap(([table, { sizes }]) => (cluster.scratch.isOwnName(table) ? [] : sizes)));
    this.recordInput(plan, bytes);
    const sampling = await this.samplingFor(step, bytes, jobSettings);
    const saving = await withoutIdleStatistics(step, sql, plan, jobSettings);
    const run: WriteStep["run"] = (text) =>
      withSettings(step.session, jobSettings, permitted(jobSettings, saving.statement ?? {}), () => step.run(text));
    const overrides = permitted(jobSettings, saving.wholeWrite ?? {});
    const results = await withSettings(step.session, jobSettings, overrides, (settings) =>
      sampling
        ? this.sampler.write({ ...step, run }, sampling, { plan, scans }, settings)
        : runWhole({ ...step, run }, { sql, plan, scans, settings }, this.budget, this.options),
    );
    const writers = step.targets.flatMap((target) => writerStages(plan, target));
    this.dependsOnSlots ||= engine === tez && writers.some(({ task }) => task.kind === "map");
    const sources = plan.operators.flatMap((operator) => tableOf(operator) ?? []);
    const hadInput =
      !sampling && sources.length > 0 && sources.every((table) => total(scans.get(table)?.sizes ?? []) > 0);
    for (const [target, result] of results)
      Object.assign(result, { hadInput, writing: writingOf(step, writerStages(plan, target), jobSettings) });
    return results;
  }

  get samples(): TableName[] {
    return [...this.sampler.used.values()].map(({ name }) => name);
  }

  summary(): MethodSummary {
    const coverage = [...this.sampler.used].map((used) => this.options.miniatures.coverage(...used));
    const engine = `Hive on ${[...this.engines].join(" and ")}`;
    const parallelism = this.dependsOnSlots ? this.options.parallelism : undefined;
    const notes = [...this.options.masks.notes, ...this.sampler.notes];
    return { coverage, sampledShare: sampledShare(coverage, this.rowsRead), engine, parallelism, notes };
  }

  mayAnalyze(twin: TableName): boolean {
    return !this.sampler.projectedSizes.has(twin);
  }

  private recordInput({ operators }: HivePlan, bytes: number): void {
    this.scanned += bytes;
    requireScannable(this.scanned, this.options);
    for (const operator of operators) {
      const table = tableOf(operator);
      if (table && !this.options.cluster.scratch.isOwnName(table))
        this.rowsRead.set(table, optimizerEstimate(operator).rows);
    }
  }

  private async samplingFor(step: WriteStep, bytes: number, settings: Settings): Promise<WriteSampling | undefined> {
    const { samplings, cluster, sample, attempt } = this.options;
    if (this.options.changesRows) return void requireCopyable(bytes, this.options, "It changes rows");
    if (samplings) return samplings.get(step.statement);
    if (!wantsSample(bytes, this.options)) return undefined;
    const analysis = new ScriptAnalysis(cluster);
    await analysis.analyseWrite(step, settings);
    return analysis.samplings(sample, !attempt.isUniform).get(step.statement);
  }
}

function writingOf(step: WriteStep, stages: WriterStage[], settings: Settings): Writing {
  const hasShuffle = stages.some(({ task }) => task.kind === "reduce");
  return {
    statement: step.statement,
    settings,
    engine: executionEngine(settings).name,
    skipsEmptyBuckets: executionEngine(settings) === tez ? undefined : tez.name,
    hasShuffle,
    branches: stages.length,
    ...mergeEvidence(stages, hasShuffle, settings, step.setByJob),
    isTransactional: stages.some(({ isTransactional }) => isTransactional),
    isLastWrite: !step.isReadLater,
  };
}

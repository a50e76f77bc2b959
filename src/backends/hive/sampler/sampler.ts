import { DeniedError, StatementError } from "../../../cluster/session.js";
import { whitelistAdvice } from "../../../cluster/thrift/refusals.js";
import { CheckError } from "../../../errors.js";
import { SAMPLE_SIZE } from "../../../estimate/constants.js";
import type { Weights } from "../../../estimate/partition-rows.js";
import { extrapolateStratified, type Projection } from "../../../estimate/stratified.js";
import { totalBytes } from "../../../model/files.js";
import { type Settings, withOverrides } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import type { TableInfo } from "../../../model/table.js";
import type { NewFiles, TargetWrite } from "../../../model/writes.js";
import { type CountFiles, TooManyFiles } from "../../live/method/budget.js";
import { type MethodOptions, Resample, type Target, type WriteStep } from "../../live/method/method.js";
import { withSettings } from "../../live/settings.js";
import { countHiveFiles, type HiveFileBudget } from "../file-budget.js";
import { mergeModel, mergeSettings } from "../merge.js";
import type { SampleDesign } from "../miniature/design.js";
import type { MiniatureContext, Miniatures } from "../miniature/miniature.js";
import type { Miniature } from "../miniature/store.js";
import type { HivePlan } from "../plan/plan.js";
import { orcScan, type Scan } from "../plan/scan.js";
import { type WriterStage, writerShape, writerStages } from "../plan/writers.js";
import { NO_MERGE } from "../tasks/index.js";
import { maySet } from "../whitelist.js";
import { calibrate } from "./calibrate.js";
import { matchPlan, requireMappers, requireProjectable, unprojectable } from "./match-plan.js";
import type { WriteSampling } from "./script-analysis.js";
import { scaleStatistics } from "./statistics.js";
import {
  compareWriters,
  fewerReducers,
  mappersAsInProduction,
  reducersAsInProduction,
  type TableInput,
  type TaskComparison,
} from "./task-counts.js";
import { weightsOf } from "./weights.js";

type SamplerOptions = MethodOptions & { miniatures: Miniatures; budget: HiveFileBudget; mostReducers?: number };

const UNCOUNTED_MAPPERS = "The sample had other mappers than a full run would, so their number is worked out.";
const GROUPING = "tez.grouping.*";

const hasDynamicKeys = ({ flows }: WriteSampling): boolean =>
  [...flows.values()].flat().some(({ partitionKeys }) => partitionKeys.some((key) => key?.literal === undefined));

/** Runs statements on miniatures, and projects what they wrote to production's size. */
export class HiveSampler {
  readonly used = new Map<SampleDesign, Miniature>();
  readonly notes: string[] = [];
  /** The projected file sizes of each twin, which give the mapper count of a later statement that reads it. */
  readonly projectedSizes = new Map<TableName, number[]>();

  constructor(private readonly options: SamplerOptions) {}

  /** Runs one statement on miniatures. `plan` and `scans` are what production would run and read. */
  async write(
    step: WriteStep,
    sampling: WriteSampling,
    { plan, scans }: { plan: HivePlan; scans: ReadonlyMap<TableName, Scan> },
    settings: Settings,
  ): Promise<Map<Target, TargetWrite>> {
    const { session, targets } = step;
    for (const design of sampling.own)
      this.used.set(design, await this.miniature(design, { session, settings, designs: sampling.designs }));
    const substitutes = new Map(
      sampling.own.map((design) => [design.source.table.name, this.used.get(design)?.name ?? ""]),
    );
    const sql = await step.sql(substitutes);
    const weights = new Map(targets.map((target) => [target, this.weightsFor(target, sampling)]));
    const [weight] = weights.values();
    const overall = weight?.overall ?? { rows: 1, kept: 1 };
    const writing = targets.flatMap((target) => writerStages(plan, target));
    const fewer = fewerReducers(writing, settings, this.options.mostReducers);
    const shared = {
      inputs: this.inputsOf(scans, sampling),
      rowShare: overall.kept / overall.rows || 1,
      settings: withOverrides(settings, fewer.overrides),
      slots: this.options.parallelism,
    };
    const splitting = await mappersAsInProduction(session, writing, shared);
    const matched = await matchPlan(step, sql, plan, substitutes, settings, splitting.overrides);
    const inOrder = (stages: WriterStage[]): WriterStage[] =>
      stages.sort((a, b) => writerShape([a], substitutes).localeCompare(writerShape([b], substitutes)));
    const comparisonOf = (written: Target[]): TaskComparison => ({
      ...shared,
      production: inOrder(written.flatMap((target) => writerStages(plan, target))),
      trial: inOrder(written.flatMap((target) => writerStages(matched.plan, target))),
    });
    for (const target of targets) requireProjectable(target, comparisonOf([target]));

    const overrides = {
      ...matched.overrides,
      ...fewer.overrides,
      ...reducersAsInProduction(comparisonOf(targets)),
      ...NO_MERGE,
      "hive.exec.mode.local.auto": false,
    };
    const trialSettings = withOverrides(settings, { ...overrides, ...splitting.asIf });
    const { writers } = compareWriters(comparisonOf(targets), trialSettings, {});
    requireMappers(comparisonOf(targets), splitting);
    const execution = await withSettings(session, settings, overrides, async (current) => {
      const { production, trial } = comparisonOf(targets);
      const stages = trial.map((stage, index) => ({ ...stage, merges: !!production[index]?.merges }));
      const scaleOf = (values: string[]): number => {
        const { rows, kept } = weight?.of(values) ?? overall;
        return kept > 0 ? rows / kept : 1;
      };
      const count: CountFiles = () =>
        countHiveFiles(step, sql, { ...this.options, settings: current, stages, writers, scaleOf });
      if (this.options.attempt.onlyCounts && hasDynamicKeys(sampling)) throw new TooManyFiles(await count());
      return this.options.budget.spend(step, sql, writers, current, count);
    });

    const mapped = writing.flatMap(({ task, table = "" }) => (task.kind === "map" && shared.inputs.get(table)) || []);
    if (mapped.some(({ mapperShare }) => mapperShare !== 1)) {
      const isRefused = !maySet(settings, GROUPING);
      this.notes.push(isRefused ? `${UNCOUNTED_MAPPERS} ${whitelistAdvice([GROUPING])}` : UNCOUNTED_MAPPERS);
    }
    const results = new Map<Target, TargetWrite>();
    for (const [target, written] of execution.written) {
      const comparison = comparisonOf([target]);
      const seen = written.partitions.reduce((most, { files }) => Math.max(most, files.length), 1);
      const counts = compareWriters(comparison, trialSettings, execution.tasks, written.twin.buckets ? 1 : seen);
      // A stage with one reducer, as for ORDER BY, has just that one in production too.
      const isScaled = counts.writers > 1 && comparison.production.every(({ task }) => task.kind === "reduce");
      const reducerShare = isScaled ? fewer.share : 1;
      const projection = await this.extrapolate(step, written, weights.get(target) as Weights, comparison, {
        ...counts,
        reducerShare,
      });
      const sizes = projection.partitions.flatMap((partition) => partition.sizes);
      const earlier = (!target.replacesAll && this.projectedSizes.get(target.twin)) || [];
      this.projectedSizes.set(target.twin, [...earlier, ...sizes]);
      if (step.isReadLater) await scaleStatistics(session, written.twin, projection);
      const files = written.partitions.flatMap((partition) => partition.files);
      this.notes.push(
        `On the sample, line ${step.statement.line} wrote ${files.length} files to ${target.name}, before any merge.`,
      );
      const writers = Math.round((counts.writers * counts.writerRatio[0]) / reducerShare);
      results.set(target, { partitions: projection.partitions, thin: projection.thin, writers });
    }
    return results;
  }

  private async miniature(
    design: SampleDesign,
    context: Pick<MiniatureContext, "session" | "settings" | "designs">,
  ): Promise<Miniature> {
    const { attempt } = this.options;
    try {
      return await this.options.miniatures.of(design, { ...this.options, ...context });
    } catch (error) {
      if (!(error instanceof StatementError) || error instanceof DeniedError) throw error;
      // Hive cannot compile every expression that its plans print, so try a sample that uses no keys or filters.
      if (error.phase === "compile" && !attempt.isUniform) throw new Resample({ ...attempt, isUniform: true });
      throw unprojectable(`${design.source.table.name} could not be sampled: ${error.message.replace(/\.$/, "")}`);
    }
  }

  private weightsFor({ name }: Target, { flows, designs }: WriteSampling): Weights {
    const sampled = (flows.get(name) ?? []).map((flow) => {
      const design = designs.get(flow.source);
      return { flow, design, miniature: design && this.used.get(design) };
    });
    return weightsOf(sampled);
  }

  private inputsOf(scans: ReadonlyMap<TableName, Scan>, { own }: WriteSampling): Map<TableName, TableInput> {
    const inputs = new Map<TableName, TableInput>();
    for (const [table, scan] of scans) {
      const design = own.find(({ source }) => source.table.name === table);
      const miniature = design && this.used.get(design);
      inputs.set(table, {
        name: miniature?.name ?? table,
        mapperShare: miniature?.mapperShare ?? 1,
        production: { ...scan, sizes: this.projectedSizes.get(table) ?? scan.sizes },
        trial: miniature ? orcScan(miniature.sizes) : scan,
        isMiniature: !!miniature,
        keepsMappers: miniature?.keepsMappers ?? true,
      });
    }
    return inputs;
  }

  private async extrapolate(
    { session }: WriteStep,
    { twin, partitions }: { twin: TableInfo; partitions: NewFiles[] },
    weights: Weights,
    { production, settings }: TaskComparison,
    counts: ReturnType<typeof compareWriters> & { reducerShare: number },
  ): Promise<Projection> {
    const { attempt } = this.options;
    const importance = ({ values, files }: NewFiles): number =>
      (weights.of(values) ?? weights.overall).rows + totalBytes(files);
    const ranked = partitions.toSorted((a, b) => importance(b) - importance(a));
    const calibration =
      partitions.length > 0 ? await calibrate(twin, ranked, { ...this.options, session, settings }) : undefined;
    const observed = partitions.map((partition) => ({
      values: partition.values,
      paths: partition.files.map(({ path }) => path),
      sizes: partition.files.map(({ bytes }) => bytes),
      rows: calibration?.rowsByFile.get(partition) ?? [],
    }));
    if (observed.some(({ rows }) => rows.length === 0) && twin.partitionColumns.length > 0 && partitions.length > 1)
      throw unprojectable("The rows in the sample's files could not be counted");
    const merging = production.find(({ merges }) => merges);
    const projection = extrapolateStratified({
      columns: twin.partitionColumns,
      observed,
      weights,
      curve: calibration?.curve ?? [],
      writers: twin.buckets?.count ?? counts.writers,
      writerRatio: twin.buckets ? [1, 1, 1] : counts.writerRatio,
      reducerShare: twin.buckets ? 1 : counts.reducerShare,
      merge: merging && mergeModel(mergeSettings(settings, merging.outputFormat)),
      isPlainText: production.every(({ outputFormat }) => /Text/.test(outputFormat)),
    });

    const doubt = this.options.mayResample ? projection.doubt : undefined;
    if (doubt === "keys" && !attempt.isUniform) throw new Resample({ ...attempt, isUniform: true });
    if (doubt && attempt.boost === 1) throw new Resample({ ...attempt, boost: SAMPLE_SIZE.boost });
    if (doubt === "unseen") {
      const cause = "Its partition key cannot be traced to a source, and has values that a sample would miss";
      throw new CheckError("unprojectable", `${cause}. Name its column in sample.keys, or run it with --whole.`);
    }
    return projection;
  }
}

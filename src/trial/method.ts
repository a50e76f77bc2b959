import { totalBytes } from "../cluster/files.js";
import { readSettings, type Settings, withOverrides, withSettings } from "../cluster/settings.js";
import { permitted, refusedAmong, whitelistAdvice } from "../cluster/whitelist.js";
import { reducersFor, type Stored } from "../engines/engine.js";
import { engineOf } from "../engines/index.js";
import { CheckError } from "../errors.js";
import { isInFiles } from "../formats/index.js";
import { total } from "../numbers.js";
import { estimateOf, explain, type Plan, tableOf } from "../plan/plan.js";
import { inputsOf } from "../plan/source.js";
import { type WriterStage, writersOf } from "../plan/writers.js";
import { coverageOf, sampledShare } from "../sample/coverage.js";
import { countOnHive } from "../sample/hive-census.js";
import { type Blueprint, Rehearsal } from "../sample/rehearsal.js";
import { Sampler, type SamplerOptions } from "../sample/sampler.js";
import { areFarApart } from "../sample/tasks.js";
import type { Statement, TableName } from "../script/statement.js";
import { limitSize, size } from "../words.js";
import { FileBudget } from "../writes/budget.js";
import { measuredFiles, type TargetWrite } from "../writes/ledger.js";
import type { Summary, Writing } from "../writes/measurement.js";
import type { Target, Writer, WriteStep } from "../writes/writer.js";
import { withoutIdleStatistics } from "./statistics.js";

export type MethodOptions = Omit<SamplerOptions, "budget"> & {
  forced?: "whole" | "sample";
  /** Such a script is run whole, since a twin's rows must match its sources'. */
  changesRows?: boolean;
  /** For a script whose statements read each other's output, these are settled before it starts. */
  blueprints?: Map<Statement, Blueprint>;
};

/** A whole run got the mappers that this queue has room for, and production's queue would give others. */
export class OtherMappers extends CheckError {
  constructor(refused: string[]) {
    super(
      "unprojectable",
      `A whole run cannot be given production's mappers in this queue. ${whitelistAdvice(refused)}`,
    );
  }
}

/** Runs each statement whole or on miniatures, by the size of its input. */
export class Method implements Writer {
  private readonly sampler: Sampler;
  private readonly engines = new Set<string>();
  /** The optimizer's row count for each production table that was read. */
  private readonly rowsRead = new Map<TableName, number>();
  private readonly budget = new FileBudget();
  /** The bytes of production's tables that the job reads. */
  scanned = 0;

  constructor(private readonly options: MethodOptions) {
    this.sampler = new Sampler({ ...options, budget: this.budget });
  }

  async write(step: WriteStep): Promise<Map<Target, TargetWrite>> {
    const { site, sample } = this.options;
    const session = await readSettings(step.hive);
    const engine = engineOf(session);
    this.engines.add(engine.name);
    const sql = await step.sql();
    const plan = await explain(step.hive, sql);
    const inputs = new Map<TableName, Stored>();
    let bytes = 0;
    for (const [table, paths] of inputsOf(plan)) {
      const production = !site.scratch.isOwnName(table) && (await site.describeProduction(step.hive, table));
      if (production && !isInFiles(production))
        throw unknownSize(`${table} does not keep its rows in its own directory`);
      const files = await site.inputFiles(paths);
      inputs.set(table, { files, inputFormat: paths[0]?.inputFormat ?? "" });
      if (!site.scratch.isOwnName(table)) bytes += totalBytes(files);
    }
    this.account(plan, bytes);
    const blueprint = await this.blueprintFor(step, bytes, session);
    const queue = engine.onProductionQueue(session, bytes, sample.slots);
    const saving = await withoutIdleStatistics(step, sql, plan, session);
    const overrides = { ...saving.session, ...queue };
    const run: WriteStep["run"] = (text) =>
      withSettings(step.hive, session, permitted(session, saving.statement), () => step.run(text));
    const results = await withSettings(step.hive, session, permitted(session, overrides), (applied) => {
      // Production's mappers are worked out from its queue's settings, even where the server refuses them.
      const settings = withOverrides(applied, queue);
      return blueprint
        ? this.sampler.write({ ...step, run }, blueprint, plan, settings)
        : this.runWhole({ ...step, run }, sql, plan, inputs, settings, refusedAmong(session, queue));
    });
    for (const [target, result] of results) result.writing = writingOf(step, writersOf(plan, target), session);
    return results;
  }

  summary(): Summary {
    const coverage = [...this.sampler.used].map(([design, miniature]) => coverageOf(design, miniature));
    const engine = `Hive on ${[...this.engines].join(" and ")}`;
    return { coverage, sampledShare: sampledShare(coverage, this.rowsRead), engine, notes: this.sampler.notes };
  }

  mayAnalyze(twin: TableName): boolean {
    return !this.sampler.projected.has(twin);
  }

  private account({ operators }: Plan, bytes: number): void {
    this.scanned += bytes;
    requireScannable(this.scanned, this.options);
    for (const operator of operators) {
      const table = tableOf(operator);
      if (table && !this.options.site.scratch.isOwnName(table)) this.rowsRead.set(table, estimateOf(operator).rows);
    }
  }

  private async blueprintFor(step: WriteStep, bytes: number, settings: Settings): Promise<Blueprint | undefined> {
    const { blueprints, site, sample, attempt } = this.options;
    if (this.options.changesRows) return void requireCopyable(bytes, this.options, "It changes rows");
    if (blueprints) return blueprints.get(step.statement);
    if (!wantsSample(bytes, this.options)) return undefined;
    const rehearsal = new Rehearsal(site);
    await rehearsal.study(step, settings);
    return rehearsal.blueprints(sample, !attempt.isPlain).get(step.statement);
  }

  private async runWhole(
    step: WriteStep,
    sql: string,
    plan: Plan,
    inputs: Map<TableName, Stored>,
    settings: Settings,
    refused: string[],
  ): Promise<Map<Target, TargetWrite>> {
    const stages = new Map(step.targets.map((target) => [target, writersOf(plan, target)]));
    const all = [...stages.values()].flat();
    const engine = engineOf(settings);
    const likely = all.map(({ task, table = "", shuffledBytes }) => {
      if (task.kind === "reduce") return reducersFor(shuffledBytes, settings);
      const input = inputs.get(table);
      return input ? engine.mappers(engine.piecesOf(input, settings), settings) : 0;
    });
    const writers = total(likely);
    const count = () => countOnHive(step, sql, { ...this.options, settings, stages: all, writers });
    const { tasks, written } = await this.budget.spend(step, sql, writers, settings, count);
    const hadOtherMappers = ({ task }: WriterStage, index: number): boolean =>
      task.kind === "map" && !!tasks[task.name] && !!likely[index] && areFarApart(tasks[task.name] ?? 0, likely[index]);
    if (refused.length > 0 && all.some(hadOtherMappers)) throw new OtherMappers(refused);
    const results = [...written].map(([target, { partitions }]): [Target, TargetWrite] => {
      const writers = (stages.get(target) ?? []).reduce((sum, { task }) => sum + (tasks[task.name] ?? 0), 0);
      return [target, { partitions: partitions.map(measuredFiles), writers: writers || undefined }];
    });
    return new Map(results);
  }
}

function writingOf(
  { statement, setByJob, isReadLater }: WriteStep,
  stages: WriterStage[],
  settings: Settings,
): Writing {
  return {
    statement,
    settings,
    setByJob,
    engine: engineOf(settings).name,
    hasShuffle: stages.some(({ task }) => task.kind === "reduce"),
    branches: stages.length,
    merges: stages.some(({ merges }) => merges),
    isTransactional: stages.some(({ isTransactional }) => isTransactional),
    isLastWrite: !isReadLater,
  };
}

export function unknownSize(cause: string): CheckError {
  const advice = "Have the job read a copy that is stored as files, or waive `not-checked` for it.";
  return new CheckError("unprojectable", `${cause}, so the size of the input is unknown. ${advice}`);
}

export function wantsSample(bytes: number, { forced, sample }: Pick<MethodOptions, "forced" | "sample">): boolean {
  return bytes > 0 && (forced ? forced === "sample" : bytes > sample.wholeUpToBytes);
}

export const isCopyable = (bytes: number, sample: MethodOptions["sample"]): boolean =>
  bytes <= Math.max(sample.maxSizeBytes, sample.wholeUpToBytes);

/** For input that no sample can stand for. `why` starts a sentence. */
export function requireCopyable(
  bytes: number,
  { sample, forced }: Pick<MethodOptions, "sample" | "forced">,
  why: string,
): void {
  if (forced === "whole" || isCopyable(bytes, sample)) return;
  const cause = `${why}, so it has to be run whole, and it reads ${size(bytes)}`;
  throw new CheckError("unprojectable", `${cause}. Give it less to read, or raise sample.maxSize on the base branch.`);
}

export function requireScannable(bytes: number, { sample }: Pick<MethodOptions, "sample">): void {
  if (bytes <= sample.maxScanBytes) return;
  const cause = `It reads ${size(bytes)}, and a check may scan ${limitSize(sample.maxScanBytes)}`;
  throw new CheckError(
    "unprojectable",
    `${cause}. Give it fewer partitions to read, or raise sample.maxScan on the base branch.`,
  );
}

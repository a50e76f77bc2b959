import type { Settings } from "../../../model/settings.js";
import type { Statement, TableName } from "../../../model/statement.js";
import type { SampleHints } from "../../../model/variant.js";
import type { TargetWrite } from "../../../model/writes.js";
import { quoteTable } from "../../../sql/quote.js";
import type { Cluster } from "../../live/connection/cluster.js";
import { columnList, propertyList } from "../../live/formats/ddl.js";
import type { Method, Target, WriteStep } from "../../live/method/method.js";
import { readSettings, withSettings } from "../../live/settings.js";
import { designsFor, largeAmong, type SampleDesign, withHintedKeys } from "../miniature/design.js";
import { type Source, sourcesOf } from "../plan/expression.js";
import { sourcesIn } from "../plan/flow.js";
import { flowsInto, type OutputFlow, PLAIN_PLAN } from "../plan/lineage.js";
import { explain, type HivePlan, sinksOf } from "../plan/plan.js";
import { inputsOf, sourceOf } from "../plan/source.js";
import { NO_MERGE } from "../tasks/index.js";

export type AnalysedWrite = {
  statement: Statement;
  targets: Target[];
  plan: HivePlan;
  sources: Map<TableName, Source>;
  settings: Settings;
};

/** How one statement is sampled. */
export type WriteSampling = {
  /** The designs for the production tables that this statement reads directly. */
  own: SampleDesign[];
  /** The designs for every source of the script. */
  designs: ReadonlyMap<Source, SampleDesign>;
  /** The flows into each of the statement's targets, by the target's name. */
  flows: Map<string, OutputFlow[]>;
};

/** Compiles a script without running its writes, so that each miniature also suits the statements that come later. */
export class ScriptAnalysis implements Method {
  readonly steps: AnalysedWrite[] = [];
  private sourceCount = 0;

  constructor(private readonly cluster: Cluster) {}

  get inputBytes(): number {
    return this.steps.flatMap(({ sources }) => [...sources.values()]).reduce((sum, { bytes }) => sum + bytes, 0);
  }

  async write(step: WriteStep): Promise<Map<Target, TargetWrite>> {
    const { created } = await this.analyseWrite(step, await readSettings(step.session));
    const [target] = step.targets;
    if (created && target) {
      const list = (columns: string[]): string =>
        columnList(columns.map((column) => ({ name: column.replace(/ \S+$/, ""), type: column.replace(/^.* /, "") })));
      const partitions =
        created.partitionColumns.length > 0 ? ` PARTITIONED BY (${list(created.partitionColumns)})` : "";
      const marks = propertyList(this.cluster.scratch.marks);
      await step.session.run(
        `CREATE EXTERNAL TABLE ${quoteTable(target.twin)} (${list(created.columns)})${partitions} STORED AS ORC TBLPROPERTIES (${marks})`,
      );
    }
    return new Map();
  }

  mayAnalyze(): boolean {
    return false;
  }

  async analyseWrite({ session, sql, statement, targets }: WriteStep, settings: Settings): Promise<HivePlan> {
    const text = await sql();
    // Merging is turned off, since a plan with a merge omits the static partition values from its file sink.
    const plan = await withSettings(session, settings, { ...PLAIN_PLAN, ...NO_MERGE }, () => explain(session, text));
    const sources = new Map<TableName, Source>();
    for (const [name, paths] of inputsOf(plan)) {
      const table = !this.cluster.scratch.isOwnName(name) && (await this.cluster.production.describe(session, name));
      if (!table) continue;
      const id = ++this.sourceCount;
      const files = await this.cluster.production.filesAt(paths);
      sources.set(name, sourceOf(plan, { id, table, files, settings }));
    }
    this.steps.push({ statement, targets, plan, sources, settings });
    return plan;
  }

  /** How to sample each statement. A statement whose rows come from no sampled source has no entry. */
  samplings(hints: SampleHints, withKeys: boolean): Map<Statement, WriteSampling> {
    const traced = this.flows(hints);
    const outputs = traced.flatMap((flows) => [...flows.values()]);
    const designs = designsFor(outputs, hints, withKeys);
    const samplings = new Map<Statement, WriteSampling>();
    for (const [index, { statement, sources }] of this.steps.entries()) {
      const flows = traced[index] ?? new Map<string, OutputFlow[]>();
      const own = [...sources.values()].flatMap((source) => designs.get(source) ?? []);
      const origins = [...flows.values()].flat().flatMap(sourcesIn);
      if (origins.some((source) => designs.has(source))) samplings.set(statement, { own, designs, flows });
    }
    return samplings;
  }

  /** For each statement, the flows into each of its targets. */
  flows(hints: SampleHints): Map<string, OutputFlow[]>[] {
    const bySize = this.trace(({ bytes }) => bytes, hints).flatMap((flows) => [...flows.values()].flat());
    // A large source that holds the partition key is made to drive its joins, so that it can be stratified by that key.
    const isLarge = largeAmong(bySize.flatMap(sourcesIn));
    const keyed = bySize
      .flatMap(({ partitionKeys }) => partitionKeys.flatMap((key) => (key ? sourcesOf(key) : [])))
      .filter(isLarge);
    return this.trace((source) => source.bytes * (keyed.includes(source) ? 1000 : 1), hints);
  }

  private trace(weight: (source: Source) => number, hints: SampleHints): Map<string, OutputFlow[]>[] {
    const twins = new Map<TableName, OutputFlow[]>();
    return this.steps.map(({ plan, sources, targets }) => {
      const written = targets.map((target) => {
        const flows = sinksOf(plan, target).flatMap((sink) => flowsInto(sink, { sources, twins, weight }));
        return [target, flows.map((flow) => withHintedKeys(flow, hints))] as const;
      });
      for (const [{ twin, replacesAll }, flows] of written)
        twins.set(twin, [...((!replacesAll && twins.get(twin)) || []), ...flows]);
      return new Map(written.map(([{ name }, flows]) => [name, flows]));
    });
  }
}

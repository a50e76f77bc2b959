import { digestOf } from "../../../digest.js";
import { isLargeEnough, rowsIn } from "../../../estimate/sampling-rates.js";
import type { SampleCoverage } from "../../../model/measurement.js";
import type { TableName } from "../../../model/statement.js";
import { total } from "../../../numbers.js";
import { isBookkeepingProperty } from "../../../sql/allow/properties.js";
import type { MethodOptions } from "../../live/method/method.js";
import { type Expression, render, type Source } from "../plan/expression.js";
import { needsUncombinedFiles } from "../sampler/task-counts.js";
import { reducersFor, type Slots } from "../tasks/engine.js";
import { executionEngine } from "../tasks/index.js";
import { type BuildContext, buildMiniature } from "./build.js";
import { type SampleDesign, stratumKeys } from "./design.js";
import { mayTakeFirstRows } from "./first-rows.js";
import { copySplits, keptAs } from "./mappers.js";
import { columnsRead, sourceRows } from "./rows.js";
import type { Miniature, MiniatureStore } from "./store.js";

export type MiniatureContext = BuildContext &
  Pick<MethodOptions, "parallelism" | "samples"> & { designs: ReadonlyMap<Source, SampleDesign> };

/** Where a trial's miniatures come from: they are copied from production, or made up from a profile. */
export type Miniatures = {
  of(design: SampleDesign, context: Omit<MiniatureContext, "store">): Promise<Miniature>;
  /** What the report says of one. */
  coverage(design: SampleDesign, miniature: Miniature): SampleCoverage;
};

export const copiedMiniatures = (store: MiniatureStore): Miniatures => ({
  of: (design, context) => miniatureOf(design, { ...context, store }),
  coverage: (design, miniature) => miniatureCoverage(design, miniature, store),
});

/** Returns a kept miniature of this design if its source is unchanged and it is large enough, or builds one. */
async function miniatureOf(design: SampleDesign, context: MiniatureContext): Promise<Miniature> {
  const { source } = design;
  const { session, store, sample, parallelism, attempt } = context;
  const leading = leaderOf(design, context.designs);
  const leader = leading && (await miniatureOf(leading, context));
  const splits = copySplits(source, parallelism);
  const demand = { writers: mostWriters(source, parallelism), boost: attempt.boost };
  const isUncombined = needsUncombinedFiles(source.settings);
  const fingerprintWith = (splitting: unknown): string =>
    fingerprintOf(design, [splitting, leader?.name, attempt.isUniform, isUncombined]);
  // A fix's shuffle only gathers rows into a set number of files, so the head's first rows do for it as well.
  const isHeads = ({ name }: Miniature): boolean => !!context.samples?.includes(name);
  const reading = readingOf(source);
  const suits = (one: Miniature): boolean =>
    (one.reading ?? reading) === reading &&
    isLargeEnough(one, demand) &&
    (!one.hasFirstRows || mayTakeFirstRows(design));
  for (const isWanted of [isHeads, suits]) {
    for (const { splitting, fits } of keptAs(source, splits, sample.slots)) {
      const suffices = (one: Miniature): boolean =>
        isWanted(one) && fits(one) && source.columns.every((name) => one.columns.includes(name));
      const kept = await store.find(session, fingerprintWith(splitting), sample.keepForSeconds, suffices);
      if (kept) return kept;
    }
  }

  return buildMiniature(design, { leader, splits, demand, isUncombined, reading, fingerprintWith }, context);
}

/** The design to build first: that of the table which this source is joined to, or of a full join's largest side. */
function leaderOf(design: SampleDesign, designs: MiniatureContext["designs"]): SampleDesign | undefined {
  if ("leader" in design) return design.leader;
  const [largest] = [design.source, ...design.peers].sort((a, b) => b.bytes - a.bytes || a.id - b.id);
  return largest && largest !== design.source ? designs.get(largest) : undefined;
}

/** The larger of the mapper and reducer counts, so that one miniature serves the base, the head and any fix. */
function mostWriters({ scan, estimate, settings }: Source, slots: Slots): number {
  const mappers = executionEngine(settings).countMappers(scan, settings, slots).likely;
  return Math.max(mappers, reducersFor(estimate.bytes, settings));
}

/** The same files give other rows after a change of their delimiter, their header lines or the session's time zone. */
function readingOf({ table, settings }: Source): string {
  const properties = Object.entries(table.properties).filter(([key]) => !isBookkeepingProperty(key));
  return digestOf(
    [table.serde, table.inputFormat, table.serdeProperties, properties, settings["hive.local.time.zone"]],
    16,
  );
}

function fingerprintOf(design: SampleDesign, more: unknown): string {
  const { source } = design;
  const lookups = "leader" in design ? [] : design.lookups;
  const rows = sourceRows(source, lookups, true);
  const selection =
    "leader" in design
      ? design.on.map(({ own, leader }) => [render(own), render(leader)])
      : [
          [design.keys, design.unit, design.groups].map((list) => list?.map(rows.sql)),
          design.maySkipKeys,
          design.isJoined,
          design.peers.length,
        ];
  const sources = [source, ...lookups.map(({ partner }) => partner.source)];
  const inputs = sources.map(({ table, files }) => [table.columns, table.viewQuery, files]);
  return digestOf([rows.from, selection, inputs, more], 16);
}

function miniatureCoverage(design: SampleDesign, miniature: Miniature, store: MiniatureStore): SampleCoverage {
  const { source } = design;
  const words = (expression: Expression): string => render(expression).replaceAll("`", "");
  const unit = "leader" in design ? design.on.map(({ own }) => own) : miniature.byGroup ? undefined : design.unit;
  const sampledDown = miniature.strata.filter(({ rate }) => rate > 0 && rate < 1);
  return {
    table: source.table.name,
    keys: "leader" in design ? [] : stratumKeys(design, miniature).map(words),
    unit: unit?.map(words).join(", ") || undefined,
    rows: Math.max(source.estimate.rows, rowsIn(miniature.strata), miniature.rows),
    sampledRows: miniature.rows,
    thinnedKeys: sampledDown.map(({ values, rows, rate }) => ({ key: values.join("/"), rows, rate })),
    wholeKeys: miniature.strata.filter(({ rate }) => rate === 1).length,
    firstRowsOnly: miniature.hasFirstRows,
    copiedColumns: columnsRead({ ...source, columns: miniature.columns }),
    keptUntil: store.keptUntil(miniature),
    scannedBytes: store.built.has(miniature.name) ? source.bytes : 0,
  };
}

/** The share of the job's input rows that the trial read. A table with no miniature was read in full. */
export function sampledShare(coverage: SampleCoverage[], rowsRead: ReadonlyMap<TableName, number>): number {
  if (coverage.length === 0) return 1;
  const whole = [...rowsRead].flatMap(([name, rows]) => (coverage.some(({ table }) => table === name) ? [] : rows));
  const sum = (figure: "rows" | "sampledRows"): number => total([...whole, ...coverage.map((one) => one[figure])]);
  return sum("sampledRows") / Math.max(1, sum("rows"));
}

// Gives a trial as many mappers and reducers as production has, and measures how far the two still differ.
import { TASK_COUNT } from "../../../estimate/constants.js";
import { isOn, type Overrides, type Settings } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import { total } from "../../../numbers.js";
import { describeTable } from "../../live/catalogue.js";
import type { Session } from "../../live/dialect.js";
import { isTransactional } from "../../live/formats/foreign.js";
import { isInsertOnly } from "../formats/acid.js";
import type { WriterStage } from "../plan/writers.js";
import { type InputTraits, reducersFor } from "../tasks/engine.js";
import { executionEngine } from "../tasks/index.js";
import { refusedAmong } from "../whitelist.js";

/** The files of a table that a statement reads: as production would have them, and as the trial does. */
export type TableInput = {
  /** What the trial reads. */
  name: TableName;
  production: number[];
  trial: number[];
  isMiniature: boolean;
  keepsMappers: boolean;
  /** A miniature's mappers for each of production's. */
  mapperShare: number;
};

export type TaskComparison = {
  /** One for each sink, in the same order. */
  production: WriterStage[];
  trial: WriterStage[];
  inputs: ReadonlyMap<TableName, TableInput>;
  rowShare: number;
  settings: Settings;
  knowsSlots: boolean;
};

/** Settings under which the reducers that write a trial's files are as many as production's. */
export function reducersAsInProduction({ production, trial, inputs, rowShare, settings }: TaskComparison): Overrides {
  const engine = executionEngine(settings);
  const largestShuffle = (stages: WriterStage[]): WriterStage | undefined =>
    stages.filter(({ task }) => task.kind === "reduce").sort((a, b) => b.shuffledBytes - a.shuffledBytes)[0];
  const [reducing, reducingTrial] = [production, trial].map(largestShuffle);
  const read = [...new Set(reducing?.task.paths.map(({ table }) => table))].map((table) => inputs.get(table ?? ""));
  const bytes = (side: "production" | "trial"): number => total(read.flatMap((input) => input?.[side] ?? []));
  const tableShare = read.length > 0 && !read.includes(undefined) ? bytes("trial") / bytes("production") : undefined;
  return reducing && reducingTrial
    ? engine.reducersAsInProduction({ production: reducing, trial: reducingTrial, rowShare, tableShare }, settings)
    : {};
}

/** Whether two counts of mappers differ by more than a prediction may. */
export const areFarApart = (a: number, b: number): boolean => Math.min(a, b) < TASK_COUNT.minAgreement * Math.max(a, b);

/**
 * The writers that a trial had, and how many production has for each: likeliest, least and most. MapReduce reports no
 * tasks, so they are worked out, and are at least `seen`: the most files that one partition got.
 */
export function compareWriters(
  { production, trial, inputs, settings, knowsSlots }: TaskComparison,
  trialSettings: Settings,
  tasks: Record<string, number>,
  seen = 1,
): { writers: number; writerRatio: [number, number, number] } {
  const engine = executionEngine(settings);
  const counts = production.map((stage, index) => {
    const input = stage.task.kind === "map" ? inputs.get(stage.table ?? "") : undefined;
    const reported = tasks[trial[index]?.task.name ?? ""];
    if (!input) {
      const had = reported ?? reducersFor(stage.shuffledBytes, settings);
      // A count that follows real bytes can land one step away from production's.
      const isSteady =
        engine.name === "Tez" && !(stage.mayShrink && isOn(settings, "hive.tez.auto.reducer.parallelism"));
      const isFixed = isSteady || Number(settings["mapreduce.job.reduces"]) > 0 || stage.sortsPartitions;
      const slack = isFixed ? 1 : TASK_COUNT.reducerError;
      return { had, central: had, low: had / slack, high: had * slack };
    }
    const had = reported ?? engine.mappers(input.trial, trialSettings);
    const most = engine.mappers(input.production, settings);
    const central = input.isMiniature ? had / input.mapperShare : most;
    const slack = input.isMiniature ? 1 : TASK_COUNT.mapperError;
    const fewest = knowsSlots ? 1 : engine.fewestMappers(input.production, settings) / most;
    const low = (central * Math.min(1, fewest)) / slack;
    return input.isMiniature
      ? { had, central, low: Math.min(low, had), high: Math.max(central, had) }
      : { had, central, low, high: central * slack };
  });
  const counted = Math.max(1, total(counts.map(({ had }) => had)));
  const writers = Object.keys(tasks).length > 0 ? counted : Math.max(counted, seen);
  const ratio = (which: "central" | "low" | "high"): number =>
    total(counts.map((count) => count[which])) / counted || 1;
  return { writers, writerRatio: [ratio("central"), ratio("low"), ratio("high")] };
}

export type SplitSettings = {
  overrides: Overrides;
  /** Where `overrides` only go round the whitelist, the settings whose effect they have. Mappers are counted by these. */
  asIf?: Overrides;
  /** The keys of the best way, if the server permits no way at all. */
  refused: string[];
};

/** Hive never combines the files of a transactional table, which gives a mapper for each with no size to set. */
export function needsUncombinedFiles(settings: Settings): boolean {
  const isRefused = refusedAmong(settings, executionEngine(settings).mapperForEachFile).length > 0;
  return isRefused && /DbTxnManager$/.test(settings["hive.txn.manager"] ?? "");
}

export async function mappersAsInProduction(
  session: Session,
  stages: WriterStage[],
  { inputs, rowShare, settings }: Pick<TaskComparison, "inputs" | "rowShare" | "settings">,
): Promise<SplitSettings> {
  const engine = executionEngine(settings);
  const mapping = stages.filter(({ task }) => task.kind === "map").map(({ table }) => inputs.get(table ?? ""));
  if (mapping.length === 0) return { overrides: {}, refused: [] };
  const [input] = mapping;
  const wanted = input ? engine.mappers(input.production, settings) : 0;
  const isOnePerFile = mapping.some((one) => one?.isMiniature || (one === input && one && wanted >= one.trial.length));
  const maxSplit = Number(settings["mapreduce.input.fileinputformat.split.maxsize"]);
  const bytesPerMapper = input ? total(input.trial) / (wanted - 0.5) : maxSplit * rowShare;
  const best = isOnePerFile ? engine.mapperForEachFile : engine.mapperForEach(bytesPerMapper);
  const refused = refusedAmong(settings, best);
  if (refused.length === 0) return { overrides: best, refused };

  const names = (list: ({ name: TableName } | undefined)[]): TableName[] => list.map((one) => one?.name ?? "");
  const ways = engine.otherWaysToSplit(await inputTraits(session, names([...inputs.values()]), names(mapping)));
  const overrides = ways.find((way) => refusedAmong(settings, way).length === 0);
  return overrides ? { overrides, asIf: engine.mapperForEachFile, refused: [] } : { overrides: {}, refused };
}

async function inputTraits(session: Session, all: TableName[], written: TableName[]): Promise<InputTraits> {
  const tables = [];
  for (const name of all) tables.push(...[(await describeTable(session, name)) ?? []].flat());
  const uncombined = tables.filter(isTransactional).map(({ name }) => name);
  return {
    isUncombined: written.every((name) => uncombined.includes(name)),
    hasFullAcid: tables.some((table) => isTransactional(table) && !isInsertOnly(table)),
  };
}

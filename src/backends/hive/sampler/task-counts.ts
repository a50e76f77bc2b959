// Gives a trial as many mappers and reducers as production has, and measures how far the two still differ.
import { TASK_COUNT } from "../../../estimate/constants.js";
import { numberOf, type Overrides, type Settings } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import { total } from "../../../numbers.js";
import { describeTable } from "../../live/catalogue.js";
import type { EngineSession } from "../../live/dialect.js";
import { isTransactional } from "../../live/formats/foreign.js";
import { isInsertOnly } from "../formats/acid.js";
import type { Scan } from "../plan/scan.js";
import type { WriterStage } from "../plan/writers.js";
import { BYTES_PER_REDUCER, type InputTraits, reducersFor, type Slots, scaled } from "../tasks/engine.js";
import { executionEngine } from "../tasks/index.js";
import { refusedAmong } from "../whitelist.js";

/** One input table of a statement, as it is read in production and in the trial. */
export type TableInput = {
  /** The table that the trial reads, which is the miniature if there is one. */
  name: TableName;
  production: Scan;
  trial: Scan;
  isMiniature: boolean;
  keepsMappers: boolean;
  /** The miniature's mappers divided by production's. */
  mapperShare: number;
};

export type TaskComparison = {
  /** The writing stages of production's query plan. `trial` has the matching stages, in the same order. */
  production: WriterStage[];
  trial: WriterStage[];
  inputs: ReadonlyMap<TableName, TableInput>;
  rowShare: number;
  settings: Settings;
  slots: Slots;
};

/** Settings that give the trial's writing stage as many reducers as production's would have. */
export function reducersAsInProduction({ production, trial, inputs, rowShare, settings }: TaskComparison): Overrides {
  const engine = executionEngine(settings);
  const largestShuffle = (stages: WriterStage[]): WriterStage | undefined =>
    stages.filter(({ task }) => task.kind === "reduce").sort((a, b) => b.shuffledBytes - a.shuffledBytes)[0];
  const [reducing, reducingTrial] = [production, trial].map(largestShuffle);
  const read = [...new Set(reducing?.task.paths.map(({ table }) => table))].map((table) => inputs.get(table ?? ""));
  const bytes = (side: "production" | "trial"): number => total(read.flatMap((input) => input?.[side].sizes ?? []));
  const tableShare = read.length > 0 && !read.includes(undefined) ? bytes("trial") / bytes("production") : undefined;
  return reducing && reducingTrial
    ? engine.reducersAsInProduction({ production: reducing, trial: reducingTrial, rowShare, tableShare }, settings)
    : {};
}

/**
 * Settings under which no stage has over `most` reducers, for an engine that runs one task at a time. The writing stage
 * then has `share` of production's.
 */
export function fewerReducers(
  stages: WriterStage[],
  settings: Settings,
  most?: number,
): { overrides: Overrides; share: number } {
  if (!most) return { overrides: {}, share: 1 };
  const wanted = stages.map(({ task, shuffledBytes }) =>
    task.kind === "reduce" ? reducersFor(shuffledBytes, settings) : 0,
  );
  const share = Math.min(1, most / Math.max(...wanted));
  const fixed = numberOf(settings, "mapreduce.job.reduces");
  const overrides = {
    ...scaled(settings, BYTES_PER_REDUCER, 1 / share),
    "hive.exec.reducers.max": Math.min(most, numberOf(settings, "hive.exec.reducers.max")),
    ...(fixed > most && { "mapreduce.job.reduces": most }),
  };
  return { overrides, share };
}

/** Whether two mapper counts differ too much for one to stand in for the other. */
export const areFarApart = (a: number, b: number): boolean => Math.min(a, b) < TASK_COUNT.minAgreement * Math.max(a, b);

/**
 * Returns the trial's writers, and production's divided by them: the likeliest ratio, the lowest and the highest.
 * MapReduce reports no task counts, so there they are calculated, and are at least `seen`, a partition's most files.
 */
export function compareWriters(
  { production, trial, inputs, settings, slots }: TaskComparison,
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
      const isFixed = Number(settings["mapreduce.job.reduces"]) > 0 || stage.sortsPartitions;
      const [low, high] = isFixed ? [had, had] : engine.reducerRange(stage, had, settings);
      return { had, central: had, low, high };
    }
    const had = reported ?? engine.countMappers(input.trial, trialSettings, {}).likely;
    const calculated = engine.countMappers(input.production, settings, slots);
    if (!input.isMiniature) {
      const { likely, fewest, most } = calculated;
      return { had, central: likely, low: fewest / TASK_COUNT.mapperError, high: most * TASK_COUNT.mapperError };
    }
    const central = had / input.mapperShare;
    const [low, high] = engine.rangeAround(central, calculated);
    return { had, central, low: Math.min(low, had), high: Math.max(high, had) };
  });
  const counted = Math.max(1, total(counts.map(({ had }) => had)));
  const writers = Object.keys(tasks).length > 0 ? counted : Math.max(counted, seen);
  const ratio = (which: "central" | "low" | "high"): number =>
    total(counts.map((count) => count[which])) / counted || 1;
  return { writers, writerRatio: [ratio("central"), ratio("low"), ratio("high")] };
}

export type SplitSettings = {
  overrides: Overrides;
  /** Set if `overrides` are a permitted substitute for refused settings. Mappers are calculated from these instead. */
  asIf?: Overrides;
  /** The preferred settings that the server refused, if it refused every substitute too. */
  refused: string[];
};

/** Whether a miniature must be transactional to get a mapper per file. Hive never combines such a table's files. */
export function needsUncombinedFiles(settings: Settings): boolean {
  const isRefused = refusedAmong(settings, executionEngine(settings).mapperForEachFile).length > 0;
  return isRefused && /DbTxnManager$/.test(settings["hive.txn.manager"] ?? "");
}

/** Settings that give the trial as many writing mappers as production. A miniature has one file for each of them. */
export async function mappersAsInProduction(
  session: EngineSession,
  stages: WriterStage[],
  { inputs, rowShare, settings, slots }: Omit<TaskComparison, "production" | "trial">,
): Promise<SplitSettings> {
  const engine = executionEngine(settings);
  const mapping = stages.filter(({ task }) => task.kind === "map").map(({ table }) => inputs.get(table ?? ""));
  if (mapping.length === 0) return { overrides: {}, refused: [] };
  const [input] = mapping;
  const wanted = input ? engine.countMappers(input.production, settings, slots).likely : 0;
  const isOnePerFile = mapping.some(
    (one) => one?.isMiniature || (one === input && one && wanted >= one.trial.sizes.length),
  );
  const maxSplit = Number(settings["mapreduce.input.fileinputformat.split.maxsize"]);
  const bytesPerMapper = input ? total(input.trial.sizes) / (wanted - 0.5) : maxSplit * rowShare;
  const best = isOnePerFile ? engine.mapperForEachFile : engine.mapperForEach(bytesPerMapper);
  const refused = refusedAmong(settings, best);
  if (refused.length === 0) return { overrides: best, refused };

  const names = (list: ({ name: TableName } | undefined)[]): TableName[] => list.map((one) => one?.name ?? "");
  const ways = engine.otherWaysToSplit(await inputTraits(session, names([...inputs.values()]), names(mapping)));
  const overrides = ways.find((way) => refusedAmong(settings, way).length === 0);
  return overrides ? { overrides, asIf: engine.mapperForEachFile, refused: [] } : { overrides: {}, refused };
}

async function inputTraits(session: EngineSession, all: TableName[], written: TableName[]): Promise<InputTraits> {
  const tables = [];
  for (const name of all) tables.push(...[(await describeTable(session, name)) ?? []].flat());
  const uncombined = tables.filter(isTransactional).map(({ name }) => name);
  return {
    isUncombined: written.every((name) => uncombined.includes(name)),
    hasFullAcid: tables.some((table) => isTransactional(table) && !isInsertOnly(table)),
  };
}

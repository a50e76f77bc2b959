import { isOn, type Overrides, type Settings } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import { total } from "../../../numbers.js";
import type { WriterStage } from "../plan/writers.js";
import { reducersFor } from "../tasks/engine.js";
import { engineOf } from "../tasks/index.js";

/** The files of a table that a statement reads: as production would have them, and as the trial does. */
export type Input = {
  /** What the trial reads. */
  name: TableName;
  production: number[];
  trial: number[];
  isMiniature: boolean;
  keepsMappers: boolean;
  /** A miniature's mappers for each of production's. */
  mapperShare: number;
};

export type Staging = {
  /** One for each sink, in the same order. */
  production: WriterStage[];
  trial: WriterStage[];
  inputs: ReadonlyMap<TableName, Input>;
  rowShare: number;
  settings: Settings;
  knowsSlots: boolean;
};

/** Settings under which the reducers that write a trial's files are as many as production's. */
export function reducersAsInProduction({ production, trial, inputs, rowShare, settings }: Staging): Overrides {
  const engine = engineOf(settings);
  const [reducing, reducingTrial] = [production, trial].map((stages) =>
    stages
      .filter(({ task }) => task.kind === "reduce")
      .sort((a, b) => b.shuffledBytes - a.shuffledBytes)
      .at(0),
  );
  const read = [...new Set(reducing?.task.paths.map(({ table }) => table))].map((table) => inputs.get(table ?? ""));
  const bytes = (side: "production" | "trial"): number => total(read.flatMap((input) => input?.[side] ?? []));
  const tableShare = read.length > 0 && !read.includes(undefined) ? bytes("trial") / bytes("production") : undefined;
  return reducing && reducingTrial
    ? engine.reducersAsInProduction({ production: reducing, trial: reducingTrial, rowShare, tableShare }, settings)
    : {};
}

/** Whether two counts of mappers differ by more than a prediction may. */
export const areFarApart = (a: number, b: number): boolean => Math.min(a, b) < 0.7 * Math.max(a, b);

/**
 * The writers that a trial had, and how many production has for each: likeliest, least and most. MapReduce reports no
 * tasks, so they are worked out, and are at least `seen`: the most files that one partition got.
 */
export function compareWriters(
  { production, trial, inputs, settings, knowsSlots }: Staging,
  trialSettings: Settings,
  tasks: Record<string, number>,
  seen = 1,
): { writers: number; writerRatio: [number, number, number] } {
  const engine = engineOf(settings);
  const counts = production.map((stage, index) => {
    const input = stage.task.kind === "map" ? inputs.get(stage.table ?? "") : undefined;
    const reported = tasks[trial[index]?.task.name ?? ""];
    if (!input) {
      const had = reported ?? reducersFor(stage.shuffledBytes, settings);
      // A count that follows real bytes can land one step away from production's.
      const isSteady =
        engine.name === "Tez" && !(stage.mayShrink && isOn(settings, "hive.tez.auto.reducer.parallelism"));
      const slack = isSteady || Number(settings["mapreduce.job.reduces"]) > 0 || stage.sortsPartitions ? 1 : 1.2;
      return { had, central: had, low: had / slack, high: had * slack };
    }
    const had = reported ?? engine.mappers(input.trial, trialSettings);
    const most = engine.mappers(input.production, settings);
    const central = input.isMiniature ? had / input.mapperShare : most;
    const slack = input.isMiniature ? 1 : 1.15;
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

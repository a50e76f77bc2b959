// How a trial's mappers are made to match production's.

import type { Overrides, Settings } from "../../../model/settings.js";
import type { TableName } from "../../../model/statement.js";
import { total } from "../../../numbers.js";
import { describeTable } from "../../live/catalogue.js";
import type { Session } from "../../live/dialect.js";
import { isTransactional } from "../../live/formats/foreign.js";
import { isInsertOnly } from "../formats/acid.js";
import type { WriterStage } from "../plan/writers.js";
import type { Reading } from "../tasks/engine.js";
import { engineOf } from "../tasks/index.js";
import { refusedAmong } from "../whitelist.js";
import type { Staging } from "./tasks.js";

export type Splitting = {
  overrides: Overrides;
  /** Where `overrides` only go round the whitelist, the settings whose effect they have. Mappers are counted by these. */
  asIf?: Overrides;
  /** The keys of the best way, if the server permits no way at all. */
  refused: string[];
};

/** Hive never combines the files of a transactional table, which gives a mapper for each with no size to set. */
export function needsUncombinedFiles(settings: Settings): boolean {
  const isRefused = refusedAmong(settings, engineOf(settings).mapperForEachFile).length > 0;
  return isRefused && /DbTxnManager$/.test(settings["hive.txn.manager"] ?? "");
}

export async function mappersAsInProduction(
  session: Session,
  stages: WriterStage[],
  { inputs, rowShare, settings }: Pick<Staging, "inputs" | "rowShare" | "settings">,
): Promise<Splitting> {
  const engine = engineOf(settings);
  const mapping = stages.filter(({ task }) => task.kind === "map").map(({ table }) => inputs.get(table ?? ""));
  if (mapping.length === 0) return { overrides: {}, refused: [] };
  const [input] = mapping;
  const wanted = input ? engine.mappers(input.production, settings) : 0;
  const best = mapping.some((one) => one?.isMiniature || (one === input && one && wanted >= one.trial.length))
    ? engine.mapperForEachFile
    : engine.mapperForEach(
        input
          ? total(input.trial) / (wanted - 0.5)
          : Number(settings["mapreduce.input.fileinputformat.split.maxsize"]) * rowShare,
      );
  const refused = refusedAmong(settings, best);
  if (refused.length === 0) return { overrides: best, refused };

  const names = (list: ({ name: TableName } | undefined)[]): TableName[] => list.map((one) => one?.name ?? "");
  const ways = engine.otherWaysToSplit(await readingOf(session, names([...inputs.values()]), names(mapping)));
  const overrides = ways.find((way) => refusedAmong(settings, way).length === 0);
  return overrides ? { overrides, asIf: engine.mapperForEachFile, refused: [] } : { overrides: {}, refused };
}

async function readingOf(session: Session, all: TableName[], written: TableName[]): Promise<Reading> {
  const tables = [];
  for (const name of all) tables.push(...[(await describeTable(session, name)) ?? []].flat());
  const uncombined = tables.filter(isTransactional).map(({ name }) => name);
  return {
    isUncombined: written.every((name) => uncombined.includes(name)),
    hasFullAcid: tables.some((table) => isTransactional(table) && !isInsertOnly(table)),
  };
}

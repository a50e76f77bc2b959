import { numberOf, type Overrides, type Settings } from "../../../model/settings.js";
import type { Substitutes, WriteStep } from "../../live/method/method.js";
import { withSettings } from "../../live/settings.js";
import { explain, type Plan } from "../plan/plan.js";
import { shapeOf, type WriterStage, writersOf } from "../plan/writers.js";
import { scaled } from "../tasks/engine.js";
import { sortingPartitions } from "../tasks/index.js";
import { unprojectable } from "./projectable.js";

const MAP_JOIN_SIZES = ["hive.auto.convert.join.noconditionaltask.size", "hive.mapjoin.smalltable.filesize"];

/**
 * Settings under which rows reach the writers as they do in production's plan. Hive chooses joins and sorted
 * partitions by statistics, and a miniature has only some of production's.
 */
export async function matchPlan(
  { session, targets }: WriteStep,
  sql: string,
  production: Plan,
  substitutes: Substitutes,
  settings: Settings,
  splitting: Overrides,
): Promise<{ overrides: Overrides; plan: Plan }> {
  const stagesOf = (plan: Plan): WriterStage[] => targets.flatMap((target) => writersOf(plan, target));
  const wanted = shapeOf(stagesOf(production));
  const fixed = {
    ...splitting,
    "hive.stats.fetch.column.stats": false,
    ...sortingPartitions(stagesOf(production).some(({ sortsPartitions }) => sortsPartitions)),
  };
  const joins = [1, 8, 1 / 8, 64, 1 / 64, 4096].map((times) =>
    Object.assign(
      {},
      ...MAP_JOIN_SIZES.filter((key) => numberOf(settings, key) > 0).map((key) => scaled(settings, key, times)),
    ),
  );
  let shape = "";
  for (const choice of [...joins, { "hive.auto.convert.join": false }]) {
    const overrides = { ...fixed, ...choice };
    const plan = await withSettings(session, settings, overrides, () => explain(session, sql));
    shape = shapeOf(stagesOf(plan), substitutes);
    if (shape === wanted) return { overrides, plan };
  }
  throw unprojectable(`In production its files are written by ${wanted}, but on a sample by ${shape}`);
}

import { isOn, type Overrides, type Settings } from "../../model/settings.js";
import type { WriteStep } from "../live/method/method.js";
import { withSettings } from "../live/settings.js";
import { ROW_BY_ROW } from "./own-query.js";
import { explain, type HivePlan } from "./plan/plan.js";
import { type WriterStage, writerShape, writerStages } from "./plan/writers.js";

const AUTOGATHER = "hive.stats.column.autogather";

/**
 * Turns off the gathering of column statistics, which costs a stage, if no later statement reads the output. It stays
 * on where Hive folds that stage's shuffle into the job's own, since the writers would then change. `wholeWrite`
 * applies to all statements that the write needs, and `statement` only to the job's own.
 */
export async function withoutIdleStatistics(
  { session, targets, isReadLater }: WriteStep,
  sql: string,
  production: HivePlan,
  settings: Settings,
): Promise<{ wholeWrite?: Overrides; statement?: Overrides }> {
  if (isReadLater || !isOn(settings, AUTOGATHER)) return {};
  const off = { [AUTOGATHER]: false };
  const stagesIn = (plan: HivePlan): WriterStage[] => targets.flatMap((target) => writerStages(plan, target));
  const writersIn = (plan: HivePlan): string =>
    JSON.stringify(stagesIn(plan).map((one) => [writerShape([one]), one.shuffledBytes, one.mayShrink, one.merges]));
  const vectorizedIn = (plan: HivePlan): number => stagesIn(plan).filter(({ task }) => task.isVectorized).length;
  const without = await withSettings(session, settings, off, () => explain(session, sql));
  if (writersIn(without) !== writersIn(production)) return {};
  // Without gathering, Hive 3 may vectorize the writers, and hit bugs that production's row-by-row plan avoids.
  return { wholeWrite: off, statement: vectorizedIn(without) > vectorizedIn(production) ? ROW_BY_ROW : {} };
}

import { isOn, type Overrides, type Settings } from "../../model/settings.js";
import type { WriteStep } from "../live/method/method.js";
import { withSettings } from "../live/settings.js";
import { ROW_BY_ROW } from "./own-query.js";
import { explain, type HivePlan } from "./plan/plan.js";
import { type WriterStage, writerShape, writerStages } from "./plan/writers.js";

const AUTOGATHER = "hive.stats.column.autogather";

/**
 * Column statistics of an output cost a stage, and matter only to a statement that reads it. But Hive may fold that
 * stage's shuffle into the job's own, which changes the writers, and then it has to stay.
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
  // Gathering keeps Hive 3's writers from being vectorized, and its vectorized code has bugs that production never meets.
  return { wholeWrite: off, statement: vectorizedIn(without) > vectorizedIn(production) ? ROW_BY_ROW : {} };
}

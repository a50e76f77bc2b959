import { isOn, type Overrides, type Settings } from "../../model/settings.js";
import type { WriteStep } from "../live/method/method.js";
import { withSettings } from "../live/settings.js";
import { ROW_BY_ROW } from "./own-query.js";
import { explain, type HivePlan } from "./plan/plan.js";
import { type WriterStage, writerShape, writerStages } from "./plan/writers.js";

const AUTOGATHER = "hive.stats.column.autogather";

/** Settings for all that a write needs, and for the job's own statement alone. */
type Saving = { wholeWrite: Overrides; statement: Overrides };

const NONE: Saving = { wholeWrite: {}, statement: {} };

/**
 * Column statistics of an output cost a stage, and matter only to a statement that reads it. But Hive may fold that
 * stage's shuffle into the job's own, which changes the writers, and then it has to stay.
 */
export async function withoutIdleStatistics(
  { session, targets, isReadLater }: WriteStep,
  sql: string,
  production: HivePlan,
  settings: Settings,
): Promise<Saving> {
  if (isReadLater || !isOn(settings, AUTOGATHER)) return NONE;
  const off = { [AUTOGATHER]: false };
  const stagesIn = (plan: HivePlan): WriterStage[] => targets.flatMap((target) => writerStages(plan, target));
  const writersIn = (plan: HivePlan): string =>
    JSON.stringify(
      stagesIn(plan).map((stage) => [writerShape([stage]), stage.shuffledBytes, stage.mayShrink, stage.merges]),
    );
  const vectorizedIn = (plan: HivePlan): number => stagesIn(plan).filter(({ task }) => task.isVectorized).length;
  const without = await withSettings(session, settings, off, () => explain(session, sql));
  if (writersIn(without) !== writersIn(production)) return NONE;
  // Gathering keeps Hive 3's writers from being vectorized, and its vectorized code has bugs that production never meets.
  return { wholeWrite: off, statement: vectorizedIn(without) > vectorizedIn(production) ? ROW_BY_ROW : {} };
}

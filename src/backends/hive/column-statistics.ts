import { isOn, type Overrides, type Settings } from "../../model/settings.js";
import type { WriteStep } from "../live/method/method.js";
import { withSettings } from "../live/settings.js";
import { ROW_BY_ROW } from "./own-query.js";
import { explain, type Plan } from "./plan/plan.js";
import { shapeOf, type WriterStage, writersOf } from "./plan/writers.js";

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
  production: Plan,
  settings: Settings,
): Promise<Saving> {
  if (isReadLater || !isOn(settings, AUTOGATHER)) return NONE;
  const off = { [AUTOGATHER]: false };
  const stagesIn = (plan: Plan): WriterStage[] => targets.flatMap((target) => writersOf(plan, target));
  const writersIn = (plan: Plan): string =>
    JSON.stringify(
      stagesIn(plan).map((stage) => [shapeOf([stage]), stage.shuffledBytes, stage.mayShrink, stage.merges]),
    );
  const vectorizedIn = (plan: Plan): number => stagesIn(plan).filter(({ task }) => task.isVectorized).length;
  const without = await withSettings(session, settings, off, () => explain(session, sql));
  if (writersIn(without) !== writersIn(production)) return NONE;
  // Gathering keeps Hive 3's writers from being vectorized, and its vectorized code has bugs that production never meets.
  return { wholeWrite: off, statement: vectorizedIn(without) > vectorizedIn(production) ? ROW_BY_ROW : {} };
}

import type { Writing } from "../../model/measurement.js";
import { isOn, numberOf, type Settings } from "../../model/settings.js";
import type { WriterStage } from "./plan/writers.js";
import { engineOf } from "./tasks/index.js";
import { tez } from "./tasks/tez.js";
export const MERGE_TRIGGER = "hive.merge.smallfiles.avgsize";
const MERGE_SWITCHES = ["mapfiles", "mapredfiles", "tezfiles", "sparkfiles"].map((name) => `hive.merge.${name}`);

/** The one switch that merges a statement's files. The others do nothing for it. */
export function mergeSwitchOf(settings: Settings, hasShuffle: boolean): string {
  if (engineOf(settings) === tez) return "hive.merge.tezfiles";
  return hasShuffle ? "hive.merge.mapredfiles" : "hive.merge.mapfiles";
}

/** What the rules need to tell why small files were not merged. `setByJob` are the keys that the job has set. */
export function mergeEvidence(
  stages: WriterStage[],
  hasShuffle: boolean,
  settings: Settings,
  setByJob: string[],
): Pick<Writing, "mergeTrigger" | "idleMergeSwitch"> {
  if (stages.some(({ merges }) => merges))
    return { mergeTrigger: { setting: MERGE_TRIGGER, bytes: numberOf(settings, MERGE_TRIGGER) } };
  const wanted = mergeSwitchOf(settings, hasShuffle);
  const setting = MERGE_SWITCHES.find((key) => setByJob.includes(key) && isOn(settings, key));
  if (!setting || setByJob.includes(wanted) || stages.some(({ isTransactional }) => isTransactional)) return {};
  return { idleMergeSwitch: { setting, wanted } };
}

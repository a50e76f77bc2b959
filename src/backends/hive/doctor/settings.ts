import { whitelistAdvice } from "../../../cluster/thrift/refusals.js";
import type { Settings } from "../../../model/settings.js";
import type { DoctorVerdict } from "../../live/dialect.js";
import { PLAIN_PLAN } from "../plan/lineage.js";
import { needsUncombinedFiles } from "../sampler/splitting.js";
import { BYTES_PER_REDUCER } from "../tasks/engine.js";
import { engineOf, NO_MERGE } from "../tasks/index.js";
import { maySet, refusedAmong } from "../whitelist.js";

const NEEDED = [
  ...Object.keys({ ...PLAIN_PLAN, ...NO_MERGE }),
  BYTES_PER_REDUCER,
  "hive.exec.reducers.max",
  "hive.exec.dynamic.partition.mode",
  "hive.exec.max.dynamic.partitions.pernode",
  "hive.stats.fetch.column.stats",
  "mapreduce.job.reduces",
];

/** Whether a session may change what a trial has to. */
export function examineSettings(settings: Settings): DoctorVerdict {
  const missing = NEEDED.filter((key) => key in settings && !maySet(settings, key));
  if (missing.length > 0)
    return { status: "fail", detail: `A trial has to set ${missing.join(", ")}. ${whitelistAdvice(missing)}` };
  const engine = engineOf(settings);
  const sizes = refusedAmong(settings, { ...engine.mapperForEachFile, ...engine.onProductionQueue(settings, 0) });
  if (sizes.length === 0) return { status: "ok", detail: "A session may set all that a trial needs." };
  const reading = { isUncombined: needsUncombinedFiles(settings), hasFullAcid: false };
  const hasOtherWay = engine.otherWaysToSplit(reading).some((way) => refusedAmong(settings, way).length === 0);
  const effect = hasOtherWay
    ? "Most jobs are checked all the same, but some whose mappers write their files are not."
    : "A large job whose mappers write its files cannot be checked.";
  return { status: "warn", detail: `No session may set split sizes. ${effect} ${whitelistAdvice(sizes)}` };
}

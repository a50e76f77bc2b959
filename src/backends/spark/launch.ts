// Settings that an application gets when it starts, and that no session can change.
import type { Settings } from "../../model/settings.js";
import { nameList } from "../../sql/allow/allowances.js";

export const AT_LAUNCH = /^spark\.(?:executor|driver|dynamicAllocation|yarn|app|speculation|default)\b/;

const PARALLELISM = "spark.default.parallelism";
const [INSTANCES, CORES, MOST_CORES] = ["spark.executor.instances", "spark.executor.cores", "spark.cores.max"];
const DYNAMIC = "spark.dynamicAllocation.enabled";
/** Launch settings that affect a job's files only through the default parallelism that they give it. */
const SIZES_APPLICATION = nameList(
  `${PARALLELISM} ${INSTANCES} ${CORES} ${MOST_CORES} spark.master spark.dynamicAllocation.*`,
);

/**
 * The default parallelism that these launch settings would give a Spark application, which a trial's session can
 * imitate. `derivedFrom` lists the launch settings that the number accounts for. Undefined if they do not determine it.
 */
export function parallelismOf(
  launch: Settings,
  server: Settings,
): { cores: number; derivedFrom: string[] } | undefined {
  const count = (text = ""): number | undefined => (/^[1-9]\d*$/.test(text) ? Number(text) : undefined);
  const all = { ...server, ...launch };
  const sizing = Object.keys(launch).filter((key) => SIZES_APPLICATION.test(key));
  const fixed = count(all[PARALLELISM]) ?? count(/^local\[(\d+)/.exec(launch["spark.master"] ?? "")?.[1]);
  if (fixed) return sizing.length > 0 ? { cores: fixed, derivedFrom: sizing } : undefined;
  if (all[DYNAMIC]?.toLowerCase() === "true") return undefined;
  const instances = count(launch[INSTANCES]) ?? (CORES in launch ? count(server[INSTANCES]) : undefined);
  const cores = count(launch[MOST_CORES]) ?? (instances && instances * (count(all[CORES] ?? "1") ?? 0));
  // On a cluster, Spark's default parallelism is never under 2.
  return cores ? { cores: Math.max(2, cores), derivedFrom: sizing } : undefined;
}

// Settings that an application gets when it starts, and that no session can change.
import type { Settings } from "../cluster/settings.js";
import { nameList } from "../script/allow/allowances.js";

export const AT_LAUNCH = /^spark\.(?:executor|driver|dynamicAllocation|yarn|app|speculation|default)\b/;

/** Memory, names, queues, logs, retries and signing in. Any other key is taken to decide how many files are written. */
const HARMLESS = nameList(`
  spark.app.* spark.*.memory spark.*.memoryOverhead* spark.memory.* spark.driver.cores spark.driver.maxResultSize
  spark.driver.host spark.driver.port spark.driver.bindAddress spark.speculation* spark.submit.deployMode
  spark.yarn.queue spark.yarn.tags spark.yarn.priority spark.yarn.maxAppAttempts spark.yarn.am.* spark.yarn.submit.*
  spark.yarn.max.executor.failures spark.yarn.stagingDir spark.yarn.keytab spark.yarn.principal spark.kerberos.*
  spark.ui.* spark.eventLog.* spark.history.* spark.metrics.* spark.log* spark.network.* spark.rpc.* spark.port.*
  spark.task.maxFailures spark.executor.heartbeatInterval spark.shuffle.io.* spark.shuffle.service.* spark.local.dir
  spark.serializer spark.kryo* spark.scheduler.pool spark.sql.broadcastTimeout --proxy-user --verbose
  *.queue.name *.queuename *.queue.names *.job.name *.job.priority hive.query.name hive.cli.* hive.resultset.*
  mapreduce.*.memory.mb *.java.opts`);
const SECRET = /secret|passw|token|credential|access\.?key|account\.key/i;

export const decidesFiles = (key: string): boolean => !HARMLESS.test(key) && !SECRET.test(key);

const PARALLELISM = "spark.default.parallelism";
const [INSTANCES, CORES, MOST_CORES] = ["spark.executor.instances", "spark.executor.cores", "spark.cores.max"];
const DYNAMIC = "spark.dynamicAllocation.enabled";
/** They reach a job's files only through its default parallelism. */
const SIZES_APPLICATION = nameList(
  `${PARALLELISM} ${INSTANCES} ${CORES} ${MOST_CORES} spark.master spark.dynamicAllocation.*`,
);

/**
 * The default parallelism that these launch settings give a Spark application, which a session can be given in their
 * place. `standsFor` are the keys that it accounts for. Undefined if they leave it open.
 */
export function parallelismOf(launch: Settings, server: Settings): { cores: number; standsFor: string[] } | undefined {
  const count = (text = ""): number | undefined => (/^[1-9]\d*$/.test(text) ? Number(text) : undefined);
  const all = { ...server, ...launch };
  const sizing = Object.keys(launch).filter((key) => SIZES_APPLICATION.test(key));
  const fixed = count(all[PARALLELISM]) ?? count(/^local\[(\d+)/.exec(launch["spark.master"] ?? "")?.[1]);
  if (fixed) return sizing.length > 0 ? { cores: fixed, standsFor: sizing } : undefined;
  if (all[DYNAMIC]?.toLowerCase() === "true") return undefined;
  const instances = count(launch[INSTANCES]) ?? (CORES in launch ? count(server[INSTANCES]) : undefined);
  const cores = count(launch[MOST_CORES]) ?? (instances && instances * (count(all[CORES] ?? "1") ?? 0));
  // On a cluster, Spark's default parallelism is never under 2.
  return cores ? { cores: Math.max(2, cores), standsFor: sizing } : undefined;
}

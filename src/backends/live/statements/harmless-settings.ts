import { nameList } from "../../../sql/allow/allowances.js";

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

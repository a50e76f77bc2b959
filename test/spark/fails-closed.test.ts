// Jobs on Spark whose files a trial could lose sight of: none of them may pass unseen.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { check, checkOnSpark, config, SPARK_SETTINGS } from "../support/checking.js";
import { dropPlainCopies, lake, useSpark } from "../support/lake.js";
import { Repository } from "../support/repository.js";
import { sql } from "../support/warehouse.js";

const folder = mkdtempSync(join(tmpdir(), "writegate-external-"));
const FEW = "SELECT id FROM ods.visits WHERE id < 5";
const UNKNOWN = { verdict: "not-checked", reason: expect.stringContaining("size of the input is unknown") };

beforeAll(async () => {
  await useSpark();
  await dropPlainCopies();
  await sql(`CREATE DATABASE plain;
    CREATE TABLE plain.remote USING jdbc OPTIONS (url 'jdbc:derby:memory:remote;create=true', dbtable 'SYS.SYSSCHEMAS');
    CREATE TABLE plain.parts (id bigint, c string) USING parquet PARTITIONED BY (c) LOCATION '${folder}/parts';
    CREATE TABLE plain.copy USING parquet LOCATION '${folder}/copy' AS SELECT * FROM ods.visits;
    CREATE VIEW plain.by_path AS SELECT * FROM parquet.\`${folder}/copy\`;
    CREATE TABLE plain.scattered (id bigint, c string) USING parquet PARTITIONED BY (c);
    ALTER TABLE plain.scattered ADD PARTITION (c = 'far') LOCATION '${folder}/copy'`);
}, 1_200_000);
afterAll(async () => {
  await dropPlainCopies();
  rmSync(folder, { recursive: true });
});

test("the files that a script's drops leave are judged", async () => {
  const { jobs } = await checkOnSpark({
    job: `CREATE TABLE plain.placed USING parquet LOCATION '${folder}/placed' AS ${FEW}; DROP TABLE plain.placed;
      CREATE TABLE plain.staging USING parquet AS ${FEW}; DROP TABLE plain.staging;
      CREATE TABLE ice.plain.unpurged USING iceberg AS ${FEW}; DROP TABLE ice.plain.unpurged;
      CREATE TABLE ice.plain.purged USING iceberg AS ${FEW}; DROP TABLE ice.plain.purged PURGE;
      INSERT INTO plain.parts PARTITION (c = 'a') ${FEW}; ALTER TABLE plain.parts DROP PARTITION (c = 'a');
      INSERT INTO plain.parts PARTITION (c = 'b') ${FEW}`,
  });
  expect(jobs.job.outputs.map(({ table, partitionCount }) => [table, partitionCount])).toEqual([
    ["plain.parts", 2],
    [`${folder}/placed`, 1],
    ["ice.plain.unpurged", 1],
  ]);
});

test("no input is taken for empty", async () => {
  const merge = (table) =>
    `MERGE INTO ${table} t USING (SELECT * FROM ods.visits) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *`;
  const copy = (source) => `CREATE TABLE plain.copied USING parquet AS SELECT * FROM ${source}`;
  const scripts = {
    delta: merge("prod.delta"),
    hudi: merge("prod.hudi"),
    path: copy("plain.by_path"),
    scattered: copy("plain.scattered"),
  };
  const { jobs } = await checkOnSpark(
    { ...scripts, remote: copy("plain.remote"), wrong: copy("ods.visits WHERE no_such_column") },
    { sample: { maxScan: "1MB" } },
  );
  for (const name of Object.keys(scripts))
    expect([name, jobs[name].reason]).toEqual([name, expect.stringContaining("sample.maxScan")]);
  expect(jobs.remote).toMatchObject(UNKNOWN);
  expect(jobs.wrong).toMatchObject({
    reasonCode: "engine",
    reason: expect.stringMatching(/no_such_column.*Correct the statement/),
  });
});

test("a job past the file budget is counted, not run, and fails unless its files go again", async () => {
  const rows = "SELECT id, visitor, page, cast(id % 1000 AS string) FROM ods.visits";
  const { jobs } = await checkOnSpark({
    writers: `WITH source AS (SELECT * FROM ods.visits) INSERT OVERWRITE prod.hive PARTITION (country)
      ${rows.replace("SELECT", "SELECT /*+ REPARTITION(60, visitor) */").replace("ods.visits", "source")}`,
    keys: "CREATE TABLE ice.plain.keys USING iceberg PARTITIONED BY (id) AS SELECT * FROM ods.visits",
    rolled: "CREATE TABLE plain.rolled USING parquet OPTIONS (maxRecordsPerFile 1) AS SELECT * FROM ods.visits",
    dropped:
      "CREATE TABLE plain.gone USING parquet PARTITIONED BY (id) AS SELECT * FROM ods.visits; DROP TABLE plain.gone",
  });
  const [[count]] = await sql("SELECT count(*) FROM ods.visits");
  for (const name of ["writers", "keys", "rolled"])
    expect(jobs[name]).toMatchObject({ verdict: "fail", lowerBound: true });
  expect([jobs.keys, jobs.rolled].map(({ outputs }) => outputs[0].files)).toEqual([count, count].map(Number));
  expect(jobs.writers.outputs[0].partitionCount).toBe(1000);
  expect(jobs.dropped).toMatchObject({ verdict: "not-checked", reason: expect.stringContaining("20,000 files") });
});

test("a launch setting is applied if a session has its equivalent, and otherwise may not change unseen", async () => {
  const job = (options) =>
    `spark-sql ${options} -e "CREATE TABLE plain.numbers USING parquet AS SELECT id FROM range(400)"`;
  const repository = Repository.with({
    "writegate.yml": config({ hive: { url: "sandbox-spark" }, settings: SPARK_SETTINGS, jobs: [{ files: "*.sh" }] }),
    ...Object.fromEntries(["parallelism", "executors", "dynamic", "memory"].map((name) => [`${name}.sh`, job("")])),
  });
  repository.write({
    "parallelism.sh": job("--conf spark.default.parallelism=20"),
    "executors.sh": job("--conf spark.executor.instances=6 --conf spark.executor.cores=4"),
    "dynamic.sh": job("--conf spark.dynamicAllocation.maxExecutors=500"),
    "memory.sh": job("--conf spark.executor.memory=8g"),
  });
  const { jobs } = await check(repository, ["--no-fix"], { witness: lake });
  expect(jobs.parallelism).toMatchObject({ verdict: "fail", outputs: [{ files: 20 }], baseOutputs: [{ files: 2 }] });
  expect(jobs.executors).toMatchObject({ verdict: "fail", outputs: [{ files: 24 }] });
  expect(jobs.dynamic).toMatchObject({ verdict: "not-checked", reason: expect.stringContaining("maxExecutors=500") });
  expect(jobs.memory).toMatchObject({
    verdict: "pass",
    notes: expect.arrayContaining([expect.stringContaining("memory=8g")]),
  });
});

// Jobs whose files a trial could lose sight of: none of them may pass unseen.
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { checkJobs, SETTINGS } from "../../support/checking.js";
import { entriesUnder, sql } from "../../support/warehouse.js";

const ROW = "SELECT 1";
const DROP_A = "DROP PARTITION (c = 'a')";
const PURGE = (value) => `TBLPROPERTIES ('external.table.purge' = '${value}')`;

/** Every table gets one file. `@` stands for a directory of the test's own. */
const DROPS = `USE plain; SET hive.stats.autogather=false; SET hive.stats.column.autogather=false;
  CREATE TEMPORARY EXTERNAL TABLE temporary_external (id int) LOCATION '@/temporary_external';
  INSERT INTO temporary_external ${ROW};
  CREATE TEMPORARY EXTERNAL TABLE temporary_unplaced (id int); INSERT INTO temporary_unplaced ${ROW};
  CREATE EXTERNAL TABLE unplaced (id int); INSERT INTO unplaced ${ROW};
  ALTER TABLE unplaced RENAME TO renamed; DROP TABLE renamed;
  CREATE TABLE staging AS ${ROW} AS id; DROP TABLE staging;
  CREATE TABLE unpurged AS ${ROW} AS id; ALTER TABLE unpurged SET ${PURGE(false)}; DROP TABLE unpurged;
  INSERT INTO standing ${ROW}; DROP TABLE standing;
  INSERT INTO standing_purged ${ROW}; DROP TABLE standing_purged;
  INSERT INTO parts PARTITION (c = 'a') ${ROW}; ALTER TABLE parts ${DROP_A};
  CREATE EXTERNAL TABLE adopted (id int) LOCATION '@/adopted'; INSERT INTO adopted ${ROW}; DROP TABLE adopted;
  CREATE EXTERNAL TABLE adopter (id int) LOCATION '@/adopted/' ${PURGE(true)}; DROP TABLE adopter`.replaceAll(
  "@",
  "/data/closed",
);

const SPREAD = "INSERT OVERWRITE TABLE prod.by_word PARTITION (word)";
const MANY_PARTITIONS =
  "SET hive.exec.max.dynamic.partitions=1000000; SET hive.exec.max.dynamic.partitions.pernode=1000000;";
const MANY_REDUCERS = `SET mapred.reduce.tasks=30000;
  INSERT OVERWRITE TABLE prod.outside SELECT product_id, category FROM ods.products DISTRIBUTE BY product_id`;

const SCATTER = `hive -e "SET mapred.reduce.tasks=4; ${SPREAD} SELECT product_id, category FROM ods.products DISTRIBUTE BY product_id"`;
const GATHER = `hive -e "${SPREAD} SELECT id, word FROM prod.by_word DISTRIBUTE BY word"`;
const WRAPPERS = {
  "rollback.sh": `${SCATTER} || hive -e "DROP TABLE prod.by_word"`,
  "optional_rewrite.sh": `${SCATTER}\nif [ -f /etc/compact ]; then ${GATHER}; fi`,
  "certain_rewrite.sh": `${SCATTER}\n${GATHER}`,
};

const WAREHOUSE = "/warehouse/external/plain.db";
const clear = () => sql(`DROP DATABASE IF EXISTS plain CASCADE; dfs -rm -r -f /data/closed ${WAREHOUSE}`);
let jobs;

beforeAll(async () => {
  await clear();
  await sql(`CREATE DATABASE plain; USE plain;
    CREATE EXTERNAL TABLE standing (id int); CREATE EXTERNAL TABLE standing_purged (id int) ${PURGE(true)};
    CREATE EXTERNAL TABLE parts (id int) PARTITIONED BY (c string);
    CREATE EXTERNAL TABLE listed (id int, word string) STORED AS
      INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'
      OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'`);
  ({ jobs } = await checkJobs(
    {
      drops: DROPS,
      defined: `INSERT INTO plain.defined ${ROW}; DROP TABLE plain.defined`,
      listed: `${SPREAD} SELECT * FROM plain.listed`,
      reducers: MANY_REDUCERS,
    },
    { schema: "ddl.sql", jobs: [{ files: "*.{hql,sh}" }] },
    ["--no-fix"],
    { "ddl.sql": "CREATE EXTERNAL TABLE plain.defined (id int)", ...WRAPPERS },
  ));
});
afterAll(clear);

test("the files that a script's drops leave are judged, and they are those that a plain run leaves", async () => {
  await sql(DROPS, SETTINGS);
  const entries = [...(await entriesUnder("/data/closed")), ...(await entriesUnder(WAREHOUSE))];
  const left = entries.filter(({ isFile }) => isFile).map(({ path }) => path.split("/")[0]);
  const judged = jobs.drops.outputs.filter(({ files }) => files === 1).map(({ table }) => table.replace(/^.*[./]/, ""));
  expect(left.sort()).toEqual(["parts", "standing", "temporary_external", "unplaced", "unpurged"]);
  expect([jobs.drops.verdict, judged.sort()]).toEqual(["pass", left]);
  expect(jobs.defined.outputs).toMatchObject([{ table: "plain.defined", files: 1 }]);
});

test("a wrapper's branch that may not run does not hide the files of its main path", () => {
  const outcomeOf = ({ verdict, outputs }) => [verdict, outputs[0]?.files];
  expect([jobs.rollback, jobs.optional_rewrite, jobs.certain_rewrite].map(outcomeOf)).toEqual([
    ["fail", 20],
    ["fail", 20],
    ["pass", 5],
  ]);
});

test("a source whose directory does not hold its rows is not taken for empty", () => {
  expect(jobs.listed).toMatchObject({
    verdict: "not-checked",
    reason: expect.stringContaining("size of the input is unknown"),
  });
});

test("a job with more writers than the file budget fails on a lower bound", () => {
  expect(jobs.reducers).toMatchObject({ verdict: "fail", lowerBound: true });
  expect(jobs.reducers.findings.map(({ rule }) => rule)).toEqual(["average-file-size", "files-per-partition"]);
});

test("a key past the budget fails on a lower bound, and a thin sample decides nothing", async () => {
  const from = "FROM ods.orders WHERE dt = '2026-03-01'";
  // No plan shows that this keeps so few rows, so the sample cannot allow for it.
  const rare = `SET mapred.reduce.tasks=16; INSERT OVERWRITE TABLE prod.outside
    SELECT order_id, note ${from} AND rand(7) < 0.0002 DISTRIBUTE BY length(note)`;
  const keys = `${MANY_PARTITIONS} ${SPREAD} SELECT 1, order_id ${from}`;
  const { jobs } = await checkJobs(
    { keys, rare, rare_and_large: rare },
    {
      jobs: [{ files: "*.hql" }, { files: "rare_and_large.hql", sample: { wholeUpTo: "1MB", maxSize: "4MB" } }],
    },
    ["--sample", "--no-fix"],
  );
  expect(jobs.keys).toMatchObject({ verdict: "fail", lowerBound: true, findings: [{ rule: "tiny-partitions" }] });
  expect(jobs.rare).toMatchObject({ verdict: "pass", method: "whole" });
  expect(jobs.rare_and_large).toMatchObject({
    verdict: "not-checked",
    reason: expect.stringContaining("Too few rows"),
  });
});

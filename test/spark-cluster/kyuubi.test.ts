import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import { KyuubiStandIn } from "../servers/kyuubi.js";
import { SparkCluster } from "../servers/spark-cluster.js";
import { check } from "../support/checking.js";
import { Repository, serverFolder } from "../support/repository.js";
import { sql, useWarehouse } from "../support/warehouse.js";

const MAX_ROWS = "kyuubi.operation.result.max.rows";
const LIMITED = { [MAX_ROWS]: 50 };
const SHARED = { "kyuubi.engine.single.spark.session": true };
const scatter = (files) => `INSERT OVERWRITE prod.numbers SELECT /*+ REPARTITION(${files}) */ id FROM range(1000)`;

const spark = new SparkCluster(serverFolder(), { "spark.master": "local[*]" });
let kyuubi;

beforeAll(async () => {
  useWarehouse(await spark.start());
  await sql(`CREATE DATABASE prod; CREATE TABLE prod.numbers (id bigint) USING parquet; ${scatter(60)}`);
}, 1_200_000);
afterEach(() => kyuubi.stop());
afterAll(() => spark.remove());

async function behind(options, script = scatter(60), { hive, ...more } = {}) {
  kyuubi = await new KyuubiStandIn(options).start();
  const config = JSON.stringify({ hive: { url: kyuubi.url, ...hive }, ...more });
  return Repository.with({ "writegate.yml": config, "job.hql": script });
}

const checked = (repository) => check(repository, ["--all", "--no-fix"], { witness: spark.witness });
const audited = async (repository) =>
  JSON.parse((await repository.writegate(["audit", "--format=json", "prod.numbers"])).stdout);

test("a limit on rows hides no file from a check or an audit, even if the job sets it again", async () => {
  const script = `SET ${MAX_ROWS}=2; ${scatter(60)}`;
  const repository = await behind({ settings: LIMITED }, script, { allow: { settings: ["kyuubi.*"] } });
  expect((await checked(repository)).jobs.job).toMatchObject({ verdict: "fail", outputs: [{ files: 60 }] });
  expect((await audited(repository)).tables).toMatchObject([{ files: 60 }]);
});

test.each([
  [MAX_ROWS, LIMITED],
  ["spark.sql.watchdog.forcedMaxOutputRows", { "sql.watchdog.forcedMaxOutputRows": 50 }],
])("if %s cannot be lifted, nothing is judged", async (restricted, settings) => {
  const repository = await behind({ settings, restricted });
  const refusal = {
    verdict: "not-checked",
    reason: expect.stringMatching(`${restricted}=50.*not allowed.*Have it set`),
  };
  expect((await checked(repository)).jobs.job).toMatchObject(refusal);
  expect(await audited(repository)).toMatchObject(refusal);
});

test.each([
  ["all users", SHARED, "single.spark.session=false"],
  ["all users, under a limit on rows", { ...SHARED, ...LIMITED }, "single.spark.session=false"],
  [
    "one user's connections",
    { "kyuubi.engine.share.level": "GROUP", "kyuubi.engine.user.isolated.spark.session": false },
    "isolated.spark.session=true",
  ],
])("a session that is shared by %s is refused before anything changes it", async (_, settings, advice) => {
  const { jobs } = await checked(await behind({ settings }));
  expect(jobs.job).toMatchObject({ verdict: "not-checked", reason: expect.stringContaining(advice) });
  expect(kyuubi.statements.filter((statement) => !/^SET[^=]*$/.test(statement))).toEqual([]);
});

test("an engine whose settings name no number of cores is asked for it", async () => {
  const script = "INSERT OVERWRITE prod.numbers SELECT id FROM range(1000)";
  const { parallelism, outputs } = (await checked(await behind({}, script))).jobs.job;
  expect(parallelism).toMatchObject({ source: "server", summary: expect.stringContaining("when the check began") });
  expect(outputs[0].files).toBe(parallelism.slots);
});

test("every session, the clean-up's too, waits for its engine for longer than a call may take", async () => {
  const { jobs } = await checked(await behind({ launchSeconds: 9 }, scatter(1), { hive: { callTimeout: "8s" } }));
  expect(jobs.job).toMatchObject({ verdict: "pass", outputs: [{ files: 1 }] });
});

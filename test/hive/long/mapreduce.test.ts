import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { checkJobs } from "../../support/checking.js";
import { COPY, expectLikeFullRun, INTO, TOTALS } from "../../support/projection.js";
import { sql } from "../../support/warehouse.js";

const MAPREDUCE = "SET hive.execution.engine=mr; SET mapred.max.split.size=800000;";
const JOINED = "FROM ods.orders o JOIN ods.products p ON o.product_id = p.product_id WHERE dt = '2026-03-01'";
const SCRIPTS = {
  map_only: `${MAPREDUCE} SET hive.merge.mapfiles=false; ${COPY}`,
  merged_by_default: `${MAPREDUCE} ${COPY}`,
  key_from_a_map_join: `${MAPREDUCE} ${INTO} SELECT order_id, customer_id, amount, note, category ${JOINED}`,
  grouped: `${MAPREDUCE} SET hive.exec.reducers.bytes.per.reducer=1200000; ${TOTALS}`,
};

let jobs;
beforeAll(async () => {
  ({ jobs } = await checkJobs(SCRIPTS, {}, ["--sample", "--no-fix"]));
}, 600_000);
afterAll(() => sql("DROP DATABASE IF EXISTS plain CASCADE"));

test.each(Object.keys(SCRIPTS))("a miniature gives the full run's verdict, files and bytes: %s", (name) =>
  expectLikeFullRun(jobs[name], SCRIPTS[name]),
);

test("the file that MapReduce writes for no rows is not a measurement", async () => {
  const job = `${MAPREDUCE} INSERT OVERWRITE TABLE sales.category_revenue PARTITION (dt = 'x') SELECT word, id FROM prod.words WHERE id < 0`;
  expect((await checkJobs({ job })).jobs.job).toMatchObject({ verdict: "not-checked", reasonCode: "empty" });
});

test("a join that MapReduce chooses while it runs is not projected", async () => {
  const job = `${MAPREDUCE} SET hive.auto.convert.join.noconditionaltask.size=1000;
    ${INTO} SELECT order_id, o.customer_id, spent, note, country FROM ods.orders o
    JOIN (SELECT customer_id, sum(amount) AS spent FROM ods.orders GROUP BY customer_id) t ON o.customer_id = t.customer_id`;
  const { jobs } = await checkJobs({ job }, {}, ["--sample"]);
  expect(jobs.job).toMatchObject({ reasonCode: "unprojectable", reason: expect.stringContaining("while it runs") });
});

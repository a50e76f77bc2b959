import { cpSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { asReported, check, SETTINGS } from "../../support/checking.js";
import { Repository } from "../../support/repository.js";
import { partitionsOf, sql } from "../../support/warehouse.js";

const DAY = "2026-03-01";
const asWritten = (path) => readFileSync(`examples/${path}`, "utf8").replaceAll("${dt}", DAY);

/** What each job sends when its scheduler runs it. */
const PLAIN_RUNS = [
  ["daily_orders", "orders", asWritten("jobs/daily_orders.hql")],
  [
    "category_revenue",
    "category_revenue",
    asWritten("jobs/category_revenue.sql")
      .replaceAll("{{ ds }}", DAY)
      .replace(/\{\{.*?\}\}/, "2026-02-23"),
  ],
  ["large_orders", "large_orders", asWritten("jobs/large_orders.sh").split('"')[1].replaceAll("$dt", DAY)],
  ["best_customers", "best_customers", asWritten("jobs/best_customers.hql")],
  ["country_totals", "country_totals", asWritten("ddl/country_tables.sql") + asWritten("jobs/country_totals.hql")],
  ["country_shares", "country_shares", asWritten("jobs/country_shares.hql")],
];

let jobs;
beforeAll(async () => {
  const repository = Repository.with({});
  cpSync("examples", repository.root, { recursive: true });
  ({ jobs } = await check(repository.write({ "jobs/daily_orders_scattered.hql": null }), ["--all", "--whole"]));
  await sql(
    `CREATE DATABASE IF NOT EXISTS plain; ${asWritten("warehouse/2-targets.sql").replace(/\bsales\b/g, "plain")}`,
  );
});
afterAll(() => sql("DROP DATABASE IF EXISTS plain CASCADE"));

test.each(PLAIN_RUNS)("%s passes, with the files of a plain run", async (name, table, script) => {
  await sql(script.replace(/\bsales\b/g, "plain"), SETTINGS);
  // Bytes vary a little between runs, with the order in which a shuffle delivers the rows.
  const partitions = asReported(await partitionsOf(`plain.${table}`)).map(({ spec, files }) => ({ spec, files }));
  expect(partitions).not.toEqual([]);
  expect(jobs[name]).toMatchObject({ verdict: "pass", outputs: [{ table: `sales.${table}`, partitions }] });
});

import { describe, expect, test } from "@jest/globals";
import { render } from "../../../src/backends/hive/plan/expression.js";
import { weightsOf } from "../../../src/backends/hive/sampler/weights.js";
import { extrapolateStratified } from "../../../src/estimate/stratified.js";
import { total } from "../../../src/numbers.js";
import { SCRIPTS, samplingOf } from "../../recording/hive.js";
import { columns, HIVES, replay } from "./replay.js";

const textOf = (expression) =>
  expression && render(expression, ({ table }) => table.name.replace("ods.", "")).replaceAll("`", "");
const textsOf = (expressions) => expressions?.map(textOf);

describe.each(HIVES)("%s on %s", (engine, executionEngine) => {
  async function sampled(script, hints?) {
    const { own, designs, flows } = await samplingOf(await replay(engine), executionEngine, script, hints);
    const byTable = Object.fromEntries([...designs].map(([{ table }, design]) => [table.name, design]));
    return { own, designs: byTable, orders: byTable["ods.orders"], flows: flows.get("sales.orders") };
  }

  test("a source has only the partitions, files and columns that the statement reads, with its filters", async () => {
    const { source } = (await sampled(SCRIPTS.filtered)).orders;
    expect(source).toMatchObject({
      partitions: [["2026-03-01"]],
      columns: ["id", "amount", "note", "country"],
      estimate: { rows: 6000 },
    });
    expect(source.files).toHaveLength(4);
    expect(source.filters.map((conditions) => textsOf(conditions).sort())).toEqual([
      ["(orders.amount > 10.0D)", "(orders.note like 'a%')"],
    ]);
  });

  test("a static partition is a constant, and a dynamic one is traced to its expression", async () => {
    const { flows, orders } = await sampled(SCRIPTS.filtered);
    expect(flows.map(({ partitionKeys }) => textsOf(partitionKeys))).toEqual([
      ["'2026-03-01'", "upper(orders.country)"],
    ]);
    expect(flows[0].limit).toBe(500);
    expect(textsOf(orders.keys)).toEqual(["upper(orders.country)"]);
    expect(orders.unit).toBeUndefined();
  });

  test("a GROUP BY is sampled by whole groups, or by some rows of each since it only sums", async () => {
    const { orders } = await sampled(SCRIPTS.grouped);
    expect([orders.keys, orders.unit, orders.groups].map(textsOf)).toEqual([
      ["orders.country"],
      ["orders.country", "orders.customer"],
      ["orders.country", "orders.customer"],
    ]);
  });

  test("a filter on a window's result needs all rows of each window", async () => {
    const { orders } = await sampled(SCRIPTS.latest);
    expect([orders.keys, orders.unit, orders.groups].map(textsOf)).toEqual([
      ["orders.country"],
      ["orders.customer"],
      undefined,
    ]);
  });

  test("a small table that supplies the partition key is looked up, and read whole", async () => {
    const { designs, orders } = await sampled(SCRIPTS.lookup);
    expect(Object.keys(designs)).toEqual(["ods.orders"]);
    expect(textsOf(orders.keys)).toEqual(["countries.continent"]);
    expect(
      orders.lookups.map(({ isInner, on }) => [isInner, on.map(({ own, partner }) => textsOf([own, partner]))]),
    ).toEqual([[false, [["orders.country", "countries.code"]]]]);
  });

  test("of two large tables, the one with the partition key is stratified, and the other keeps the matching rows", async () => {
    const { designs, orders } = await sampled(SCRIPTS.join);
    expect(textsOf(designs["ods.customers"].keys)).toEqual(["customers.region"]);
    expect(orders.leader).toBe(designs["ods.customers"]);
    expect(orders.on.map(({ own, leader }) => textsOf([own, leader]))).toEqual([["orders.customer", "customers.id"]]);
  });

  test("each branch of a UNION ALL has its own partition keys and its own sample", async () => {
    const { designs, flows } = await sampled(SCRIPTS.union);
    const keys = flows.map(({ source, partitionKeys }) => [source.table.name, textOf(partitionKeys[1])]);
    expect(Object.fromEntries(keys)).toEqual({ "ods.orders": "orders.country", "ods.customers": "'none'" });
    expect([designs["ods.orders"].keys, designs["ods.customers"].keys].map(textsOf)).toEqual([["orders.country"], []]);
  });

  test("a key and a grouping are traced through a table that an earlier statement fills", async () => {
    const { own, orders } = await sampled(SCRIPTS.twoSteps);
    expect(own).toEqual([]);
    expect(orders.source.partitions).toEqual([["2026-03-01"], ["2026-03-02"]]);
    expect(orders.source.files).toHaveLength(8);
    expect(textsOf(orders.keys)).toEqual([expect.stringMatching(/^(?:cast|string)\(.*orders\.customer % 7/i)]);
    expect(textsOf(orders.unit)).toEqual(["orders.customer"]);
  });

  test("the config's unit wins over the plan's, and has to be a column", async () => {
    expect(textsOf((await sampled(SCRIPTS.grouped, { unit: "ID" })).orders.unit)).toEqual(["orders.id"]);
    await expect(sampled(SCRIPTS.grouped, { table: "ods.orders", unit: "shop" })).rejects.toThrow(
      "the column shop, which ods.orders does not have",
    );
  });

  /** The miniature kept a hundredth of a hot key and all of a rare one, and left a third key out. */
  async function projected(script) {
    const { flows, orders } = await sampled(script);
    const stratum = (key, rows, rate) => ({ values: [key], rows, units: rows, rate });
    const strata = [stratum("hot", 40_000, 0.01), stratum("skipped", 20_000, 0), stratum("rare", 40, 1)];
    const written = (key, rows) => ({
      values: ["2026-03-01", key],
      paths: [],
      rows,
      sizes: rows.map((count) => 10 * count),
    });
    const { partitions } = extrapolateStratified({
      columns: columns("dt string, country string"),
      observed: [written("hot", [100, 100, 100, 100]), written("rare", [20, 20])],
      weights: weightsOf([{ flow: flows[0], design: orders, miniature: { strata, rows: 440, byGroup: false } }]),
      curve: [0, 100].map((rows) => ({ rows, bytes: 10 * rows })),
      writers: 4,
      writerRatio: [1, 1, 1],
      isPlainText: true,
    });
    return partitions;
  }

  test("the projection scales each partition by the rate of the key that the plan traces it to", async () => {
    expect(await projected(SCRIPTS.lookup)).toMatchObject([
      { spec: "dt=2026-03-01/country=hot", rows: 40_000, sizes: Array(4).fill(100_000) },
      { spec: "dt=2026-03-01/country=rare", rows: 40, sizes: [200, 200] },
      { spec: "dt=2026-03-01/country=skipped", rows: 20_000, sizes: Array(4).fill(50_000), estimated: true },
    ]);
  });

  test("the plan's LIMIT caps the projection, which never falls below the rows that the trial wrote", async () => {
    const rows = total((await projected(SCRIPTS.filtered)).map((partition) => partition.rows));
    expect(rows).toBeGreaterThanOrEqual(440);
    expect(rows).toBeLessThanOrEqual(500 + 440);
  });
});

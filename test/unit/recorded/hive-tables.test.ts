import { describe, expect, test } from "@jest/globals";
import { databaseLocations, describeTable, listPartitions, listTables } from "../../../src/backends/live/catalogue.js";
import { ARCHIVED } from "../../recording/hive.js";
import { NAME_NODE } from "../../recording/normalise.js";
import { columns, replay } from "./replay.js";

describe.each(["hive4", "hive3"])("%s", (engine) => {
  const described = async (name, partition?) => describeTable((await replay(engine)).session, name, partition);

  test("a partitioned table has its partition columns apart from the others", async () => {
    expect(await described("sales.orders")).toMatchObject({
      name: "sales.orders",
      columns: columns("id bigint, amount double"),
      partitionColumns: columns("dt string, country string"),
      location: expect.stringMatching(/^hdfs:\S+\/sales\.db\/orders$/),
      properties: { "orc.compress": "SNAPPY" },
      serde: "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
      inputFormat: "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
      outputFormat: "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat",
      buckets: undefined,
      viewQuery: undefined,
      hasSkewDirectories: false,
    });
  });

  test("a bucketed table has its count, its columns and its order, and nested types stay whole", async () => {
    expect(await described("sales.bucketed")).toMatchObject({
      columns: columns("id bigint, customer int, price decimal(12,2), tags map<string,array<int>>"),
      partitionColumns: [],
      buckets: {
        count: 8,
        columns: ["customer", "id"],
        order: [
          { name: "id", ascending: false },
          { name: "customer", ascending: true },
        ],
      },
    });
  });

  test("both kinds of transactional table are managed, and have a format of their own", async () => {
    const { dialect } = (await replay(engine)).session;
    const [acid, insertOnly, plain] = await Promise.all(
      ["sales.acid", "sales.insert_only", "sales.orders"].map((name) => described(name)),
    );
    expect(acid).toMatchObject({ isExternal: false, properties: { transactional: "true" } });
    expect(insertOnly).toMatchObject({ isExternal: false, properties: { transactional_properties: "insert_only" } });
    expect(dialect.formatOf(insertOnly)).toBe(dialect.formatOf(acid));
    expect(dialect.formatOf(plain).whyUnchangeable(plain, {})).toBe("It is not transactional.");
  });

  test("an external text table has its location, and delimiters that are a tab and a space", async () => {
    const table = await described("sales.logs");
    expect(table).toMatchObject({ isExternal: true, location: `${NAME_NODE}/landing/logs` });
    expect(table.serdeProperties).toMatchObject({ "field.delim": "\t", "collection.delim": " " });
  });

  test("partitions are listed unescaped, and found outside the table's directory too", async () => {
    const { session } = await replay(engine);
    const table = await described("sales.logs");
    expect(await listPartitions(session, table)).toEqual([["2026-03-01"], ["a/b"]]);
    expect((await described("sales.logs", ARCHIVED)).location).toBe(`${NAME_NODE}/archive/logs`);
    expect((await session.dialect.partitionLocations(session, table)).sort()).toEqual([
      `${NAME_NODE}/archive/logs`,
      `${NAME_NODE}/landing/logs/dt=2026-03-01`,
    ]);
  });

  test("a table that stores skewed values in directories says so", async () => {
    expect((await described("sales.skewed")).hasSkewDirectories).toBe(true);
  });

  test("a view has all lines of its query, and no location", async () => {
    const view = await described("sales.large_orders");
    expect(view).toMatchObject({ columns: columns("id bigint, country string"), location: "" });
    // Hive indents each later line, and quotes and qualifies every name.
    expect(view.viewQuery.replaceAll("`", "").split(/\n */)).toEqual([
      "SELECT orders.id, orders.country",
      "FROM ods.orders",
      "WHERE orders.amount > 90",
    ]);
  });

  test("a database lists its tables, and a missing table or database is no error", async () => {
    const { session } = await replay(engine);
    expect(await listTables(session, "ods")).toEqual(["ods.countries", "ods.customers", "ods.orders"]);
    expect(await described("sales.missing")).toBeUndefined();
    expect(await databaseLocations(session, "missing")).toBeUndefined();
  });
});
